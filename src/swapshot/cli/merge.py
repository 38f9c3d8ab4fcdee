"""`swapshot merge`."""

from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.options import Backends, Baseline, Cases, Tags, selection_of
from swapshot.host.shell import expand_patterns
from swapshot.records import layout
from swapshot.records.errors import UsageError

_FOLDERS = "Take the results from these folders. Each is the results/ of a shard, or the workspace around it."


def merge(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR", help=_FOLDERS)],
    cases: Cases = [],
    backends: Backends = [],
    tags: Tags = [],
    baseline: Baseline = None,
) -> None:
    """Merge the results of several shards into this workspace, and write the summary and the report.

    A pair that no shard ran is shown as pending. The exit code is the same as for `run`.
    """
    from swapshot.editing.wording import counted
    from swapshot.plan.lock import workspace_lock
    from swapshot.plan.merging import adopt, adopt_downloads, backends_at, builds_at
    from swapshot.plan.plan import make_plan, plan_with
    from swapshot.plan.selection import select
    from swapshot.plan.withdrawal import came_to_its_end
    from swapshot.report.summary import summarise
    from swapshot.verdicts.reading import read_rows

    folders = expand_patterns(folders)
    sources = [folder / layout.RESULTS if (folder / layout.RESULTS).is_dir() else folder for folder in folders]
    for source in sources:
        if not came_to_its_end(source):
            raise UsageError(
                f"{source} has no {layout.SUMMARY.name} from its latest run. "
                "Give the results of a run that finished, or run that shard again."
            )
    earlier = read_rows(baseline) if baseline else None
    here = make_plan(required=backends_at(sources))  # a shard's verdict counts, even if its replayer is absent here
    with workspace_lock():
        builds = builds_at(sources, here.corpus.settings, here.builds)
        adopt_downloads(sources)
        plan = plan_with(here.corpus, builds, here.hashes, sources)
        pairs = select(plan, selection_of(cases, backends, tags))
        taken = sum(adopt(plan, pair, pair.steps, sources) for pair in pairs if pair.steps)
        print(f"Merged {counted(taken, 'pair')} from {counted(len(sources), 'folder')}.")
        raise typer.Exit(summarise(plan, pairs, baseline=earlier))
