"""The files that a single capture leaves, and the folder in which it works."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from swapshot.host.files import move_over
from swapshot.host.locks import locked
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.outputs import PairRecords
from swapshot.run.single.flags import Flags

_LOCK = "lock"


class Outputs:
    def __init__(self, rdc: Path) -> None:
        self.rdc = rdc
        self.manifest = layout.manifest_of(rdc)
        self.log, self.actual, self.diff, self.work = (
            rdc.with_name(f"{rdc.name}.{ending}") for ending in ("log", layout.ACTUAL, layout.DIFF, "swapshot-work")
        )
        self.pair = self.work / "pair"  # as a pair's folder in a workspace

    def remove_companions(self) -> None:
        for path in (self.log, self.actual, self.diff):
            path.unlink(missing_ok=True)

    def deliver(self, found: PairRecords) -> None:
        """Without a plain replay, the picture is the one that was drawn under RenderDoc."""
        drawn = found.replay or found.capture
        made = {
            self.rdc: found.pull_capture and found.pull_capture.rdc,
            self.actual: drawn and drawn.actual,
            self.diff: found.score and found.score.diff,
        }
        for path, source in made.items():
            if source:
                move_over(Path(source), path)
        for part in filter(Path.exists, (self.pair / layout.REPLAY_LOG, self.pair / layout.CAPTURE_LOG)):
            with part.open("rb") as source_log, self.log.open("ab") as log:
                shutil.copyfileobj(source_log, log)


@contextmanager
def claimed(flags: Flags) -> Iterator[Outputs]:
    """The outputs are ours, and their work folder is empty, for the length of the block. Raises UsageError."""
    if flags.output.is_dir():
        raise UsageError(f"--output: {flags.output} is a folder: name a file, such as frame.rdc.")
    outputs = Outputs(flags.output)
    written = {path.resolve() for path in (outputs.rdc, outputs.manifest, outputs.log, outputs.actual, outputs.diff)}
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
    if work.is_symlink():  # emptying it would reach into another folder
        raise UsageError(f"--output: {work} is a link: remove it, or choose another name.")
    with locked(work / _LOCK, patience=0) as ours:
        if not ours:
            raise UsageError(f"--output: another capture is at work in {work}: wait, or choose another name.")
        try:
            for left in (path for path in work.iterdir() if path.name != _LOCK):
                shutil.rmtree(left) if left.is_dir() else left.unlink()
            yield
        finally:
            shutil.rmtree(work, ignore_errors=True)
    with suppress(OSError):
        work.rmdir()  # Windows spared the lock while it was held
