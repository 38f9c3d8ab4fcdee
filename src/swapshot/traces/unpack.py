"""The unpack step, and the way from a case's file to a trace that a replayer can read."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from swapshot.records.errors import Kind, StepError, changed_meanwhile, step_error
from swapshot.records.layout import UNPACKED
from swapshot.records.outputs import UnpackRecord
from swapshot.records.specs import Limits, TraceSource, UnpackSpec
from swapshot.traces.faults import damaged, unreadable
from swapshot.traces.kinds import BARE_TRACES, kind_of_file

if TYPE_CHECKING:
    from swapshot.traces.extraction import Contents


class UnpackedTrace(NamedTuple):
    path: Path
    sha256: str
    name: str  # as the user knows it


def unpack(spec: UnpackSpec) -> UnpackRecord:
    _refuse_other_content(spec.source, spec.expected_sha256)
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
        path = Path(source.path)
        # Tools would read `-x.trace` as an option, and a Path drops a leading `./`.
        return UnpackedTrace(path.absolute() if str(path).startswith("-") else path, source.sha256, source.path)
    from swapshot.traces.cache import chosen_member

    member_name = chosen_member(source, contents.members) if contents.is_archive else next(iter(contents.members))
    member = contents.members[member_name]
    if member.failure:
        raise StepError(member.failure)
    name = f"{member_name} in {source.path}" if contents.is_archive else source.path
    path = cache / source.sha256 / member.file
    _refuse_placeholder(path, name)
    return UnpackedTrace(path, member.sha256, name)


def _contents(source: TraceSource, limits: Limits, cache: Path) -> "Contents | None":
    """None for a bare trace."""
    if not source.sha256 or not (cache / source.sha256).is_dir():
        path = Path(source.path)
        _refuse_unreadable(source)
        _refuse_placeholder(path, source.path)
        if kind_of_file(path) in BARE_TRACES:  # importing the archive readers takes longer than the step
            return None
    from swapshot.traces.cache import contents_of

    return contents_of(source, limits, cache)


def _refuse_other_content(source: TraceSource, expected: str) -> None:
    if expected and source.sha256 not in ("", expected):
        _refuse_placeholder(Path(source.path), source.path)
        cause = f"{source.path} has the SHA-256 {source.sha256}, but `trace_sha256` says {expected}."
        raise unreadable(cause, "Put the right file there, or correct {}.", "trace_sha256")


def _refuse_unreadable(source: TraceSource) -> None:
    path = Path(source.path)
    remedy = "Correct {}, which is relative to the workspace, or the file's permissions."
    try:
        if not path.is_file():
            raise unreadable(
                f"{source.path} {'is not a file' if path.exists() else 'does not exist'}.", remedy, "trace"
            )
        path.open("rb").close()
    except OSError as error:
        raise unreadable(f"{source.path} cannot be read: {error.strerror}.", remedy, "trace") from error
    if not source.sha256:
        raise changed_meanwhile(source.path)


def _refuse_placeholder(path: Path, name: str) -> None:
    kind = kind_of_file(path)
    if kind == "empty":
        raise damaged(name, "is empty")
    if kind == "lfs":
        cause = f"{name} is a Git LFS pointer, not the file itself."
        remedy = "Fetch it with `git lfs pull`, or set `mirror` in config.yaml."
        raise step_error(cause, kind=Kind.TRACE_DAMAGED, blame="trace", remedy=remedy)
