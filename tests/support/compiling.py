"""The tests' own C code."""

import subprocess


def shared_library(library, source, *flags):
    """`source` is a file's path, or C text. As a linker does, it replaces the library."""
    is_text = isinstance(source, str)
    argv = ["cc", "-shared", "-fPIC", "-o", library, *(["-xc", "-"] if is_text else [source]), *flags]
    subprocess.run(argv, input=source if is_text else "", text=True, check=True)
    return library
