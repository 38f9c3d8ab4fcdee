"""A command that is to write new verdicts first takes the old ones away, lest a gate read them if it ends early.

This comes before all slow imports, and must need none itself.
"""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from swapshot.records import layout

_SUMMARY_START = b"case,backend,status,"
# A key in builds.json, which a run writes anew at its end. `status` brings back the summary, but leaves this mark.
_UNFINISHED = "unfinished"


def withdraw_verdicts(*, for_a_run: bool) -> None:
    """Only while no other run is at work. Raises UsageError if a file stays, after doing all that can be done."""
    if not _are_ours():
        return
    if for_a_run:
        with suppress(OSError, ValueError, TypeError):  # `merge` refuses one that is absent or damaged, too
            builds = json.loads(layout.BUILDS.read_bytes()) | {_UNFINISHED: True}
            layout.BUILDS.write_text(json.dumps(builds, indent=2))
    stuck = [path for path in layout.VERDICTS if not _remove(path)]
    stale = [path for path in stuck if not _empty(path)]
    if stuck:
        from swapshot.records.errors import UsageError

        left = f"Do not rely on {', '.join(map(str, stale))}" if stale else "They were emptied"
        raise UsageError(
            f"{stuck[0].parent}: the verdicts of an earlier run cannot be deleted. {left}. "
            "Close them, make the folder and its files writable, and run again."
        )


def withdraw_unless_at_work(*, for_a_run: bool) -> None:
    """For a command that does not hold the lock. A run at work has done it, and what is there now is that run's."""
    from swapshot.plan.lock import run_in_progress

    with suppress(OSError):  # a lock that cannot be opened is no reason to keep old verdicts
        if run_in_progress():
            return
    withdraw_verdicts(for_a_run=for_a_run)


def withdraw_timing() -> None:
    from swapshot.plan.lock import run_in_progress

    if _are_ours() and not run_in_progress():
        layout.TIMING.unlink(missing_ok=True)


def baseline_at(path: Path) -> Path:
    """The workspace's own summary serves as a baseline until a new one is written."""
    is_withdrawn = not _has_content(path) and path.resolve() == layout.SUMMARY.resolve()
    return layout.WITHDRAWN_SUMMARY if is_withdrawn and layout.WITHDRAWN_SUMMARY.exists() else path


def came_to_its_end(results: Path) -> bool:
    """Whether the latest run into that folder did. If not, it may hold a cache's results for an earlier build."""
    with suppress(OSError, ValueError, TypeError):
        if _UNFINISHED in json.loads((results / layout.BUILDS.name).read_bytes()):
            return False
    summary = results / layout.SUMMARY.name
    if results.resolve() == layout.RESULTS.resolve():  # the command that asks has withdrawn it
        return _has_content(baseline_at(summary))
    # Where nothing in results/ could be changed, only the copy beside it tells.
    is_copied = results.name == layout.RESULTS.name and (results.parent / layout.WITHDRAWN_SUMMARY).exists()
    return _has_content(summary) and not is_copied


def _are_ours() -> bool:
    """Many other workflows have a config/config.yaml and a results/summary.csv."""
    with suppress(OSError):
        if layout.PAIRS.is_dir() or layout.BUILDS.exists():
            return True
        with layout.SUMMARY.open("rb") as summary:
            return summary.read(len(_SUMMARY_START)) == _SUMMARY_START
    return False


def _remove(path: Path) -> bool:
    if path == layout.SUMMARY and _has_content(path):
        with suppress(OSError):
            layout.STATE.mkdir(exist_ok=True)
            shutil.move(path, layout.WITHDRAWN_SUMMARY, shutil.copyfile)
    with suppress(OSError):
        path.unlink()
    return not path.is_file()


def _empty(path: Path) -> bool:
    with suppress(OSError):
        path.write_bytes(b"")
    return not _has_content(path)


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
