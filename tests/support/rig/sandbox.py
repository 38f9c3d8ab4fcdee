"""The walls around the rig. Debian's adbd asks for no key and listens everywhere, so it never runs outside them."""

import ctypes
import errno
import os
import platform
import socket
import struct
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from swapshot.records.files import digest_of, replacing
from tests.support.compiling import shared_library

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[2]
UNPACKED = Path(sys.prefix, "adbd")

_CLONE_NEWNET = 0x40000000
_SOCKET_SYSCALL = {"x86_64": 41, "aarch64": 198}


@contextmanager
def private_network():
    """Move this thread, and all that it starts, into a network with nothing but loopback."""
    libc = ctypes.CDLL(None, use_errno=True)
    with Path("/proc/thread-self/ns/net").open() as outside:
        if libc.unshare(_CLONE_NEWNET):
            raise PermissionError("The rig needs a network namespace: run this as root or under `unshare -Urn`.")
        try:
            subprocess.run(["/bin/ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            assert libc.setns(outside.fileno(), _CLONE_NEWNET) == 0


def vsock_filter():
    """A descriptor with a seccomp program that fails socket(AF_VSOCK), which a network namespace may not confine."""
    load, jump_if_equal, answer = 0x20, 0x15, 0x06
    program = [
        (load, 0, 0, 0),  # the system call's number
        (jump_if_equal, 0, 3, _SOCKET_SYSCALL[platform.machine()]),
        (load, 0, 0, 16),  # its first argument
        (jump_if_equal, 0, 1, socket.AF_VSOCK),
        (answer, 0, 0, 0x00050000 | errno.EAFNOSUPPORT),
        (answer, 0, 0, 0x7FFF0000),  # allow
    ]
    reader, writer = os.pipe()
    os.write(writer, b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    os.close(writer)
    return reader


def phone_command(folder, seccomp, small):
    """bubblewrap's command line for a phone whose files lie in `folder`. `small` gives sizes to folders."""
    libraries = next(UNPACKED.glob("usr/lib/*/android")).relative_to(UNPACKED)
    options = [
        ["--unshare-user", "--unshare-all", "--die-with-parent", "--new-session", "--seccomp", seccomp],
        ["--uid", 2000, "--gid", 2000, "--cap-drop", "ALL"],
        ["--ro-bind", "/usr", "/usr", "--ro-bind", "/etc", "/etc", "--proc", "/proc", "--dev", "/dev"],
        ["--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64", "--tmpfs", "/tmp"],
        ["--ro-bind", "/sys/devices/system/cpu", "/sys/devices/system/cpu"],
        ["--ro-bind-try", Path(sys.prefix, "lavapipe"), "/opt/lavapipe"],
        ["--ro-bind", UNPACKED, "/opt/adbd", "--ro-bind", CHECKOUT / "tests", "/opt/tests"],
        ["--ro-bind", _toolbox(), "/system/bin", "--symlink", "system/bin", "/bin"],
        ["--ro-bind", _layer_library(), "/system/lib/layer.so"],
        *(["--bind", folder / name, f"/{name}"] for name in ("data", "sdcard", "rig")),
        ["--perms", "0000", "--tmpfs", "/data/user"],
        *(["--size", size, "--tmpfs", path] for path, size in small.items()),
        ["--remount-ro", "/", "--chdir", "/", "--clearenv"],
        ["--setenv", "PATH", "/opt/tests/support/rig/bin:/system/bin", "--setenv", "HOME", "/tmp"],
        ["--setenv", "LD_LIBRARY_PATH", f"/opt/adbd/{libraries}:/opt/adbd/{libraries.parent}"],
    ]
    return ["bwrap", *(str(word) for group in options for word in group)]


@cache
def fetch():
    subprocess.run([CHECKOUT / "tools/fetch-adbd", UNPACKED], check=True)


@cache
def _toolbox():
    """A phone's /system/bin: mksh and toybox, as on Android."""
    folder = UNPACKED / "toolbox"
    folder.mkdir(exist_ok=True)
    programs = "bin" if (UNPACKED / "bin/toybox").exists() else "usr/bin"  # Debian 12, or 13
    names = subprocess.check_output([UNPACKED / programs / "toybox"], text=True).split()
    for name, program in {**dict.fromkeys(names, "toybox"), "sh": "mksh"}.items():
        if not (folder / name).is_symlink():
            with replacing(folder / name) as link:
                link.symlink_to(f"/opt/adbd/{programs}/{program}")
    return folder


@cache
def _layer_library():
    source = HERE / "apps/layer.c"
    library = UNPACKED / f"layer-{digest_of(source.read_text())}.so"
    if not library.exists():
        with replacing(library) as scratch:
            shared_library(scratch, source, "-ldl", "-l:libX11.so.6")
    return library
