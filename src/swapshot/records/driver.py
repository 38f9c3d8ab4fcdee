"""What drew a picture on this machine, as seen in the replay's own process."""

from msgspec import Struct


class Driver(Struct, frozen=True, kw_only=True):
    version: str = ""  # GL_VERSION, or the Vulkan driver's name and version
    library: str = ""  # the file name of the library that drew

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.version, self.library)))
