"""The shader and GL errors of a replay that came to its end. They often tell why its picture is wrong."""

import re
from pathlib import Path

from swapshot.triage.lines import lines_with, shape_of

_MOST = 8
_MOST_READ = 2000
_LONGEST = 240
_KEYWORDS = (b"error", b"fail", b"incomplete", b"gl_invalid", b"gl_out_of_memory")
# The most telling first: a shader that did not build causes the GL errors that follow it.
_KINDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(compil|link|shader|glsl|spir-?v).*\b(fail|error)|\b(fail|error).*(compil|link|shader|glsl|spir-?v)"
        r"|\d+:\d+(\(\d+\))?: (preprocessor )?error|error: \d+:\d+|\(\d+\) : error",
        r"GL_INVALID_|GL_OUT_OF_MEMORY|glGetError\(\w+\) =|incomplete framebuffer|VK_ERROR_",
        r"\b(error|failed)\b",
    )
]
_HARMLESS = re.compile(
    r"XDG_RUNTIME_DIR|drawable failed to resize|libEGL warning|avc: +denied|Open function \S+ failed|audit interface"
    r"|^HWCPipe"
    r"|^LIBGL: (Log|Show|Error logging)|performance issue|shader compiler issue \d+: (Shader Stats|\w+ shader:)"
)


def gl_errors(log: Path) -> tuple[str, ...]:
    """The first few different ones."""
    found: dict[bytes, tuple[int, str]] = {}
    with log.open("rb") as stream:
        for line in lines_with(stream, _KEYWORDS, ()):
            rank = next((rank for rank, kind in enumerate(_KINDS) if kind.search(line.whole)), None)
            if rank is not None and not _HARMLESS.search(line.message):
                found.setdefault(shape_of(line.message.encode()), (rank, line.message.strip()[:_LONGEST]))
            if len(found) == _MOST_READ:
                break
    return tuple(text for _, text in sorted(found.values(), key=lambda error: error[0])[:_MOST])
