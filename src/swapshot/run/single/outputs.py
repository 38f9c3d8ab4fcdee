"""The files that a single capture leaves, and the folder in which it works."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.run.single.flags import Flags


class Outputs:
    def __init__(self, rdc: Path) -> None:
        self.rdc = rdc
        self.manifest = layout.manifest_of(rdc)
        self.log, self.actual, self.diff, self.work = (
            rdc.with_name(f"{rdc.name}.{ending}") for ending in ("log", layout.ACTUAL, layout.DIFF, "swapshot-work")
        )
        self.pair = self.work / "pair"  # as a pair's folder in a workspace; the replay step empties it
        # By their names in that folder.
        self.companions = {layout.REPLAY_LOG: self.log, layout.ACTUAL: self.actual, layout.DIFF: self.diff}

    def remove_companions(self) -> None:
        for path in self.companions.values():
            path.unlink(missing_ok=True)

    def deliver_companions(self) -> None:
        for name, path in self.companions.items():
            if (self.pair / name).exists():
                (self.pair / name).replace(path)


@contextmanager
def claimed(flags: Flags) -> Iterator[Outputs]:
    """The outputs are ours, and their work folder is empty, for the length of the block. Raises UsageError."""
    if flags.output.is_dir():
        raise UsageError(f"--output: {flags.output} is a folder: name a file, such as frame.rdc.")
    outputs = Outputs(flags.output)
    written = {path.resolve() for path in (outputs.rdc, outputs.manifest, *outputs.companions.values())}
    for source in (flags.trace, flags.golden):
        if source and source.resolve() in written:
            raise UsageError(f"--output: this capture would replace its own input {source}: choose another name.")
    if outputs.rdc.exists() and not flags.overwrite:
        raise UsageError(f"--output: {outputs.rdc} exists: pass --overwrite to replace it.")
    with _emptied_and_locked(outputs.work):
        yield outputs


@contextmanager
def _emptied_and_locked(work: Path) -> Iterator[None]:
    """Its name is always the same, so the next capture clears what a killed one left."""
    work.mkdir(parents=True, exist_ok=True)
    lock = os.open(work, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        os.close(lock)
        raise UsageError(f"--output: another capture is at work in {work}: wait, or choose another name.") from error
    try:
        for left in work.iterdir():
            shutil.rmtree(left) if left.is_dir() else left.unlink()
        yield
    finally:
        shutil.rmtree(work, ignore_errors=True)
        os.close(lock)
