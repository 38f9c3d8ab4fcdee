"""The cache of unpacked traces, which any step refills if it has been cleared."""

import shutil
from pathlib import Path

from swapshot.host.files import move_over
from swapshot.records.errors import changed_meanwhile
from swapshot.records.files import read_json_if_whole, sha256_of, write_json
from swapshot.records.specs import Limits, TraceSource
from swapshot.traces.archives import reporting_damage, tidy_name
from swapshot.traces.extraction import Contents, Extraction, Member, is_archive, is_wrapped
from swapshot.traces.faults import unreadable

_INDEX = "contents.json"
_NAMES_SHOWN = 5


def contents_of(source: TraceSource, limits: Limits, cache: Path) -> Contents | None:
    """What the source holds, unpacked if need be, or None if it is a bare trace."""
    path, folder = Path(source.path), cache / source.sha256
    if contents := _cached(folder):
        return contents
    with reporting_damage(path):
        if not is_archive(path) and not is_wrapped(path):
            return None
    # These are slow to import, and most steps find the cache filled.
    from swapshot.host.bounded_cache import lock_of, remove_abandoned, scratch_of
    from swapshot.host.locks import locked

    cache.mkdir(parents=True, exist_ok=True)
    remove_abandoned(cache)
    with locked(lock_of(folder)):
        return _cached(folder) or _fill(folder, scratch_of(folder), source, limits)


def _cached(folder: Path) -> Contents | None:
    contents = read_json_if_whole(folder / _INDEX, Contents)
    if contents and all((folder / member.file).exists() for member in contents.members.values()):
        return contents
    return None


def _fill(folder: Path, scratch: Path, source: TraceSource, limits: Limits) -> Contents:
    for leftover in (scratch, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    scratch.mkdir()
    try:
        contents = Extraction(Path(source.path), scratch, limits).run()
        # Other content filed under this hash would be replayed in its place from now on.
        if sha256_of(Path(source.path)) != source.sha256:
            raise changed_meanwhile(source.path)
        write_json(scratch / _INDEX, contents)
        move_over(scratch, folder)
        return contents
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def chosen_member(source: TraceSource, members: dict[str, Member]) -> str:
    traces = [name for name, member in members.items() if member.is_trace]
    listing = ", ".join(traces[:_NAMES_SHOWN]) + (", ..." if len(traces) > _NAMES_SHOWN else "")
    remedy = "Set {} to the member that it should replay."
    if source.member:
        wanted = tidy_name(source.member)
        if wanted in members:
            return wanted
        hint = (
            f"did you mean {near}?" if (near := _nearest(wanted, traces)) else f"its traces are: {listing or 'none'}."
        )
        raise unreadable(f"{source.path} has no member {source.member}; {hint}", remedy, "trace_file")
    if not traces:
        raise unreadable(f"{source.path} holds no .trace or .pat file.", remedy, "trace_file")
    if len({members[name].file for name in traces}) > 1:  # a link is no second trace
        raise unreadable(
            f"{source.path} holds several traces ({listing}), and the case names none.", remedy, "trace_file"
        )
    return traces[0]


def _nearest(wanted: str, names: list[str]) -> str:
    from difflib import get_close_matches

    in_a_folder = [name for name in names if name.endswith(f"/{wanted}")]
    return next(iter(in_a_folder or get_close_matches(wanted, names)), "")
