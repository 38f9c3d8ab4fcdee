"""RenderDoc's capture options, as text for RENDERDOC_CAPOPTS or the property debug.rdoc.RENDERDOC_CAPOPTS."""

import struct

_LETTERS = str.maketrans("0123456789abcdef", "abcdefghijklmnop")


def capture_options(soft_memory_limit: int = 0) -> str:
    """The default options, with a memory limit in MiB (0: none) that RenderDoc heeds from 1.28 on.

    The text is the bytes of RenderDoc's struct, a letter for each half. It always has the newer length of 48 letters:
    older releases ignore the rest, while newer ones read past the end of a shorter text.
    """
    allow_vsync = allow_fullscreen = mute_debug_output = True
    fields = struct.pack("<??14x?3xI", allow_vsync, allow_fullscreen, mute_debug_output, soft_memory_limit)
    return fields.hex().translate(_LETTERS)
