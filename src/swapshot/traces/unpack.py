"""The unpack step, and the cache of unpacked traces that later steps draw on."""

import contextlib
import fcntl
import shutil
from pathlib import Path
from typing import NamedTuple

from swapshot.records.errors import StepError, step_error
from swapshot.records.files import read_json_if_whole, sha256_of, write_json
from swapshot.records.layout import UNPACKED
from swapshot.records.outputs import UnpackRecord
from swapshot.records.specs import Limits, TraceSource, UnpackSpec
from swapshot.traces.archives import reporting_damage, tidy_name
from swapshot.traces.extraction import Contents, Extraction, Member, is_archive, is_wrapped
from swapshot.traces.faults import damaged, unreadable
from swapshot.traces.kinds import kind_of_file

_INDEX = "contents.json"
_NAMES_SHOWN = 5


class UnpackedTrace(NamedTuple):
    path: Path
    sha256: str
    name: str  # as the user knows it


def unpack(spec: UnpackSpec) -> UnpackRecord:
    contents = _contents(spec.source, spec.limits, UNPACKED)
    if contents is None:
        return UnpackRecord(members=(Path(spec.source.path).name,))
    return UnpackRecord(members=tuple(name for name, member in contents.members.items() if member.is_trace))


def unpacked(source: TraceSource, limits: Limits, cache: Path = UNPACKED) -> Path:
    """The file to hand to a replayer. A bare trace is used where it lies."""
    return unpacked_trace(source, limits, cache).path


def unpacked_trace(source: TraceSource, limits: Limits, cache: Path = UNPACKED) -> UnpackedTrace:
    contents = _contents(source, limits, cache)
    if contents is None:
        return UnpackedTrace(Path(source.path), source.sha256, source.path)
    member_name = _chosen(source, contents.members) if contents.is_archive else next(iter(contents.members))
    member = contents.members[member_name]
    if member.failure:
        raise StepError(member.failure)
    name = f"{member_name} in {source.path}" if contents.is_archive else source.path
    path = cache / source.sha256 / member.file
    _refuse_placeholder(path, name)
    return UnpackedTrace(path, member.sha256, name)


def _contents(source: TraceSource, limits: Limits, cache: Path) -> Contents | None:
    """What the source holds, unpacked if need be, or None if it is a bare trace."""
    folder = cache / source.sha256
    if source.sha256 and (contents := _cached(folder)):
        return contents
    path = Path(source.path)
    _refuse_unreadable(source)
    _refuse_placeholder(path, source.path)
    with reporting_damage(path):
        if not is_archive(path) and not is_wrapped(path):
            return None
    cache.mkdir(parents=True, exist_ok=True)
    _sweep(cache)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return _cached(folder) or _fill(folder, source, limits)


def _cached(folder: Path) -> Contents | None:
    contents = read_json_if_whole(folder / _INDEX, Contents)
    if contents and all((folder / member.file).exists() for member in contents.members.values()):
        return contents
    return None


def _fill(folder: Path, source: TraceSource, limits: Limits) -> Contents:
    scratch = folder.with_suffix(".partial")
    for leftover in (scratch, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    scratch.mkdir()
    try:
        contents = Extraction(Path(source.path), scratch, limits).run()
        # Other content filed under this hash would be replayed in its place from now on.
        if sha256_of(Path(source.path)) != source.sha256:
            raise _changed(source)
        write_json(scratch / _INDEX, contents)
        scratch.rename(folder)
        return contents
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _sweep(cache: Path) -> None:
    """Remove what killed steps left half unpacked. A live step holds its lock."""
    for scratch in cache.glob("*.partial"):
        with scratch.with_suffix(".lock").open("w") as lock, contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(scratch, ignore_errors=True)


def _refuse_unreadable(source: TraceSource) -> None:
    path = Path(source.path)
    remedy = "Correct the case's `trace`, which is relative to the workspace, or the file's permissions."
    try:
        if not path.is_file():
            raise unreadable(f"{path} {'is not a file' if path.exists() else 'does not exist'}.", remedy)
        path.open("rb").close()
    except OSError as error:
        raise unreadable(f"{path} cannot be read: {error.strerror}.", remedy) from error
    if not source.sha256:
        raise _changed(source)


def _changed(source: TraceSource) -> StepError:
    return unreadable(f"{source.path} changed after the run began.", "Run again.")


def _refuse_placeholder(path: Path, name: str) -> None:
    kind = kind_of_file(path)
    if kind == "empty":
        raise damaged(name, "is empty")
    if kind == "lfs":
        cause = f"{name} is a Git LFS pointer, not the file itself."
        raise step_error(cause, kind="trace-damaged", blame="trace", remedy="Fetch it with `git lfs pull`.")


def _chosen(source: TraceSource, members: dict[str, Member]) -> str:
    traces = [name for name, member in members.items() if member.is_trace]
    listing = ", ".join(traces[:_NAMES_SHOWN]) + (", ..." if len(traces) > _NAMES_SHOWN else "")
    remedy = "Set the case's `trace_file` to the member that it should replay."
    if source.member:
        wanted = tidy_name(source.member)
        if wanted in members:
            return wanted
        hint = (
            f"did you mean {near}?" if (near := _nearest(wanted, traces)) else f"its traces are: {listing or 'none'}."
        )
        raise unreadable(f"{source.path} has no member {source.member}; {hint}", remedy)
    if not traces:
        raise unreadable(f"{source.path} holds no .trace or .pat file.", remedy)
    if len({members[name].file for name in traces}) > 1:  # a link is no second trace
        raise unreadable(f"{source.path} holds several traces ({listing}), and the case names none.", remedy)
    return traces[0]


def _nearest(wanted: str, names: list[str]) -> str:
    from difflib import get_close_matches

    in_a_folder = [name for name in names if name.endswith(f"/{wanted}")]
    return next(iter(in_a_folder or get_close_matches(wanted, names)), "")
