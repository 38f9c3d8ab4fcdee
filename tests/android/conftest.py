from tests.rig.fixtures import phone, rig

__all__ = ["phone", "rig"]
