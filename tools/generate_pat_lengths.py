"""Write the table of `.pat` record lengths from the Khronos registry.

A `.pat` file does not say how long each function's record is, but the length follows from the function's prototype.
"""

import argparse
import re
from pathlib import Path
from xml.etree import ElementTree

TABLE = Path(__file__).parent.parent / "src/swapshot/traces/pat_lengths.csv"
# Debian's khronos-api has no egl.xml. python3-glad has a newer copy of the registry, with it.
REGISTRY = Path("/usr/lib/python3/dist-packages/glad/files")

VARIABLE = 0
_HEADER_BYTES = 4
_CALLBACK = re.compile(r"\w*DEBUGPROC\w*|EGL[GS]etBlobFuncANDROID|__eglMustCastToProperFunctionPointerType")
_WIDE = re.compile(r"GLsync|E?GLu?int64[A-Z]*|EGLTime[A-Z]*|EGLnsecsANDROID")

# patrace's own functions, those that the registry lacks, and one that patrace declares differently.
_BEYOND_THE_REGISTRY = {
    "eglCreateWindowSurface2": VARIABLE,
    "eglGetSyncValuesCHROMIUM": VARIABLE,
    "glAssertBuffer_ARM": VARIABLE,
    "glBufferStorageExternalEXT": VARIABLE,
    "glClientSideBufferData": VARIABLE,
    "glClientSideBufferSubData": VARIABLE,
    "glCopyClientSideBuffer": 12,
    "glCreateClientSideBuffer": 8,
    "glDeleteClientSideBuffer": 8,
    "glDeleteGraphicBuffer_ARM": 8,
    "glFramebufferShadingRateARM": 32,
    "glGenGraphicBuffer_ARM": 24,
    "glGraphicBufferData_ARM": VARIABLE,
    "glLinkProgram2": 12,
    "glPatchClientSideBuffer": VARIABLE,
    "glShadingRateARM": 8,
    "glShadingRateCombinerOpsARM": 12,
    "glStateDump_ARM": 4,
    "paMandatoryExtensions": VARIABLE,
    "paTimestamp": 12,
}


def table(registry: Path) -> str:
    lengths = _lengths(registry / "gl.xml") | _lengths(registry / "egl.xml") | _BEYOND_THE_REGISTRY
    heading = f"# Function, record bytes ({VARIABLE}: variable). Written by tools/{Path(__file__).name}.\n"
    return heading + "".join(f"{name},{length}\n" for name, length in sorted(lengths.items()))


def _lengths(file: Path) -> dict[str, int]:
    """The lengths of the functions of EGL and OpenGL ES. patrace records no desktop OpenGL."""
    root = ElementTree.parse(file).getroot()
    groups = [*root.iterfind("feature"), *root.iterfind("extensions/extension")]
    embedded = {
        command.get("name")
        for group in groups
        if re.search("egl|gles", group.get("api") or group.get("supported", ""))
        for command in group.iterfind("require/command")
    }
    commands = {command.findtext("proto/name", ""): command for command in root.iterfind("commands/command")}
    return {name: _record_bytes(command) for name, command in commands.items() if name in embedded}


def _record_bytes(command: ElementTree.Element) -> int:
    size = _HEADER_BYTES
    for declaration in (*command.iterfind("proto"), *command.iterfind("param")):
        text = "".join(declaration.itertext())
        type_name = declaration.findtext("ptype") or text.split()[0]
        if "*" in text or "[" in text or _CALLBACK.fullmatch(type_name):
            return VARIABLE
        if type_name != "void":
            size += 8 if _WIDE.fullmatch(type_name) else 4
    return size


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", nargs="?", type=Path, default=REGISTRY, help="the folder of gl.xml and egl.xml")
    TABLE.write_text(table(parser.parse_args().registry))
