"""What a run does about downloads outside the rule `fetch`."""

import dataclasses
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from swapshot.escapes import printable
from swapshot.host.bounded_cache import using
from swapshot.plan.downloads import is_fetched
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import plan_with
from swapshot.records.errors import StepError
from swapshot.records.specs import FetchSpec
from swapshot.records.step import run_step
from swapshot.run.agenda import Agenda

_AT_ONCE = 4


def with_hashes_learnt(agenda: Agenda) -> Agenda:
    """Digests rest on content, so a file with no known hash is fetched before the job graph is built.

    A pair whose file does not come is not updated. The fetch's status makes it an error.
    """
    if not (unknown := {spec.digest: spec for pair in agenda.updating for spec in _unknown(pair)}):
        return agenda
    from multiprocessing.pool import ThreadPool  # unlike an executor's, its threads do not hold up Ctrl-C

    with ThreadPool(_AT_ONCE) as pool:
        pool.map(_fetch_now, unknown.values(), chunksize=1)
    plan = plan_with(agenda.plan.corpus, agenda.plan.builds, agenda.plan.hashes)
    pairs = {(pair.case, pair.backend): pair for pair in plan.pairs}
    selected, updating = (
        [pairs[pair.case, pair.backend] for pair in old] for old in (agenda.selected, agenda.updating)
    )
    updating = [pair for pair in updating if not _unknown(pair)]
    return dataclasses.replace(agenda, plan=plan, selected=selected, updating=updating)


def fetch_all(agenda: Agenda) -> Agenda:
    """For a command that replays without the rules."""
    agenda = with_hashes_learnt(agenda)
    for spec in {spec.digest: spec for pair in agenda.updating for spec in _fetches(pair)}.values():
        if not is_fetched(spec, agenda.plan.hashes):
            _fetch_now(spec)
    return agenda


def keeping_downloads(agenda: Agenda) -> AbstractContextManager[None]:
    """No other run and no `clean` takes the selected pairs' files away. Afterwards the cache is cut to its size."""
    specs = [spec for pair in agenda.selected for spec in _fetches(pair)]
    if not specs:
        return nullcontext()
    entries = {spec.sha256 for spec in specs if spec.sha256}
    return using(Path(specs[0].cache), entries, agenda.plan.corpus.settings.downloads.cache_gb * 2**30)


def _fetches(pair: Pair) -> tuple[FetchSpec, ...]:
    return pair.steps.fetches.all() if pair.steps else ()


def _unknown(pair: Pair) -> list[FetchSpec]:
    return [spec for spec in _fetches(pair) if not spec.sha256]


def _fetch_now(spec: FetchSpec) -> None:
    from swapshot.downloads.fetch import fetch
    from swapshot.host.terminal import say

    try:
        run_step(spec, fetch)
    except StepError as error:
        say(printable(str(error)))
