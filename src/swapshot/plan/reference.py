"""The backend that a pair is held against, set up for that pair's case."""

import os
from typing import NamedTuple

from swapshot.plan.backends import Build, resolve_backends
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.records.diagnosis import Reference
from swapshot.records.specs import ScoreSpec, Steps
from swapshot.replayers.registry import replayer_named


class PlannedReference(NamedTuple):
    setup: Reference | None
    obstacle: str  # why there is none
    identity: object  # for digests


def plan_reference(plan: Plan, pair: Pair, steps: Steps, asked: str, *, for_timing: bool = False) -> PlannedReference:
    """For timing, it may be the pair's own backend, and with no row of its own it gets the pair's settings."""
    name = asked or plan.corpus.settings.reference
    if obstacle := _obstacle(plan, steps, name, may_be_itself=for_timing):
        return PlannedReference(None, obstacle, obstacle)
    setup = _reference(plan, pair, steps, name, for_timing)
    return PlannedReference(setup, "", [name, build_of(plan, name).with_env(setup.env).replay_digest, setup.options])


def build_of(plan: Plan, backend: str) -> Build:
    """A reference may have no row, and is then resolved only for those who ask."""
    if backend not in plan.builds:
        plan.builds.update(resolve_backends(plan.corpus.settings, {backend}, plan.hashes))
    return plan.builds[backend]


def _obstacle(plan: Plan, steps: Steps, name: str, may_be_itself: bool) -> str:
    backends, own = plan.corpus.settings.backends, steps.replay.backend
    if name not in backends:
        return "none is named. Give --reference, or set `reference` in config.yaml."
    if name == own.name and not may_be_itself:
        return f"{name} is the reference itself. Give --reference another backend."
    if replayer_named(backends[name].replayer).TRAITS.format != replayer_named(own.replayer).TRAITS.format:
        return f"{name} replays another trace format. Give --reference another backend."
    return " ".join(build_of(plan, name).absent)  # without its build, it would replay on some other driver


def _reference(plan: Plan, pair: Pair, steps: Steps, name: str, like_the_pair: bool) -> Reference:
    """A failing row's `options` or `env` may be the fault, so they are not passed on unless that is asked for."""
    own_rows = (entry.case for entry in plan.corpus.entries if (entry.case.name, entry.backend) == (pair.case, name))
    row = next(own_rows, None)
    cells = row or plan.corpus.settings.defaults
    env, options = (pair.env, steps.replay.options) if like_the_pair and not row else (cells.env, cells.options)
    return Reference(
        backend=build_of(plan, name).with_env(env).backend,
        options=options,
        env=env,
        timeout=row.timeout if row else steps.replay.timeout,
        score=_other_judgement(plan, pair, steps, name),
    )


def _other_judgement(plan: Plan, pair: Pair, steps: Steps, name: str) -> ScoreSpec | None:
    theirs = next((one.steps for one in plan.pairs if (one.case, one.backend) == (pair.case, name)), None)
    if not theirs or theirs.map_swap.digest != steps.map_swap.digest:
        return None
    own, other = ((one.goldens, one.checksum, one.criteria) for one in (steps.score, theirs.score))
    is_usable = (theirs.score.goldens or theirs.score.checksum) and all(map(os.path.isfile, theirs.score.goldens))
    return theirs.score if is_usable and own != other else None
