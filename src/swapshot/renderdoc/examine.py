"""What RenderDoc makes of a capture file."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from swapshot.renderdoc.install import Install
from swapshot.renderdoc.launch import run_program


class Replay(Struct, frozen=True, kw_only=True):
    frame: int
    events: int  # API calls, as RenderDoc's event browser numbers them
    draws: int
    passes: int  # runs of draws into the same targets
    does_work: bool  # it has a draw, a clear, a blit or a dispatch
    messages: tuple[str, ...]  # those of high severity
    picture: str  # what it presents; empty if that cannot be saved


class Examination(Struct, frozen=True, kw_only=True):
    """As much as was learnt before RenderDoc finished, refused, crashed or ran out of time."""

    version: str = ""  # empty if RenderDoc did not start
    api: str = ""  # empty if the file did not open
    thumbnail: str = ""
    replay: Replay | None = None
    refusal: str = ""  # in RenderDoc's words
    blames_file: bool = False  # the refusal is about the file, not about the machine
    fate: str = ""  # of a process that did not finish, such as "was killed by SIGSEGV"
    timed_out: bool = False


def examine(
    install: Install, rdc: Path, folder: Path, *, replay: bool, remote: str, env: Mapping[str, str], timeout: float
) -> Examination:
    """Pictures go into `folder`. `remote` is the host:port of a server that replays in place of this machine."""
    arguments = {"rdc": str(rdc.absolute()), "folder": str(folder), "replay": replay, "remote": remote}
    facts = run_program(install, "examine", arguments, env, timeout)
    if facts.keys() & {"replay", "refusal"}:  # what happens to it after its answer does not matter
        facts |= {"fate": "", "timed_out": False}
    return msgspec.convert(facts, Examination)
