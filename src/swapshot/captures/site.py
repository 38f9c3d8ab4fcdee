"""Where a capture is replayed."""

import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from msgspec import Struct

from swapshot.host.display import display
from swapshot.host.user_cache import own_cache
from swapshot.records.files import digest_of
from swapshot.records.outputs import CaptureRecord
from swapshot.records.specs import Backend
from swapshot.renderdoc.install import Install

_NO_LAVAPIPE = (
    "Some builds of lavapipe, such as Debian 12's, cannot replay a capture. "
    "Install conda-forge's mesalib package, and set renderdoc.vulkan_icd to its lvp_icd JSON file."
)


class Site(Struct, frozen=True, kw_only=True):
    name: str = ""
    remote: str = ""  # host:port of a remote server; empty for this machine
    env: dict[str, str] = {}  # for RenderDoc on this machine
    made_it: bool = False  # its GPU and driver made the capture, so failing there counts against the file
    obstacle: str = ""  # why nothing at hand can replay it
    advice: str = ""  # if replaying there fails


@contextmanager
def replay_site(backend: Backend, made: CaptureRecord, install: Install) -> Iterator[Site]:
    """The site is ours for the length of the block."""
    with display():  # even the client of a remote server needs a GL context
        if remote := backend.renderdoc.remote:
            with _turn_at(remote):
                yield Site(name=remote, remote=remote)
        elif made.device and made.capture.api == "Vulkan":
            yield Site(obstacle="A Vulkan capture needs the GPU of the phone that made it.")
        else:
            yield _this_machine(backend, made, install)


def _this_machine(backend: Backend, made: CaptureRecord, install: Install) -> Site:
    name = socket.gethostname()
    env = {} if made.device else backend.env
    on_lavapipe = "llvmpipe" in made.renderer  # the name that lavapipe gives its device
    if made.capture.api != "Vulkan" or not (on_lavapipe or backend.renderdoc.vulkan_icd):
        return Site(name=name, env=env, made_it=not made.device)
    if not install.vulkan_icd:
        return Site(name=name, env=env, advice=_NO_LAVAPIPE)
    icd = str(install.vulkan_icd)
    return Site(name=name, env=env | {"VK_ICD_FILENAMES": icd, "VK_DRIVER_FILES": icd})


def _turn_at(server: str) -> AbstractContextManager[bool]:
    """A server takes one client at a time, whichever workspace it comes from."""
    from swapshot.host.locks import locked

    return locked(own_cache() / f"remote-{digest_of(server)}.lock")
