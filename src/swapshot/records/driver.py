"""What drew a picture as seen in the replay's own process or on its phone."""

from msgspec import Struct


class Driver(Struct, frozen=True, kw_only=True):
    version: str = ""  # GL_VERSION, Vulkan's version, or a phone's OS build
    library: str = ""  # the file that drew, or a phone's app and the start of its hash

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.version, self.library)))
