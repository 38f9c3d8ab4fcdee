"""Import these into a conftest.py or a test module, and mark its tests `android`."""

import pytest

from tests.rig.rig import Rig


@pytest.fixture
def rig(tmp_path_factory, x_display):
    with Rig(tmp_path_factory.mktemp("rig")) as rig:
        yield rig


@pytest.fixture
def phone(rig):
    return rig.add_phone()
