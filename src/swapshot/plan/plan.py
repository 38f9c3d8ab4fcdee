"""Every pair of a workspace, with the specs that its present settings and files give."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from swapshot.corpus.case import CaptureMode, Case
from swapshot.corpus.load import Corpus, load_corpus
from swapshot.corpus.settings import BackendSettings
from swapshot.plan.backends import Build, resolve_backends
from swapshot.plan.downloads import Downloads
from swapshot.plan.names import backend_folder, case_folders
from swapshot.plan.pairs import Pair, plan_pair
from swapshot.records import layout
from swapshot.records.hashes import FileHashes
from swapshot.replayers.registry import replayer_named


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    builds: dict[str, Build]  # of the backends that have a pair to run
    pairs: list[Pair]  # sorted by case and backend
    hashes: FileHashes

    def build_for(self, pair: Pair) -> Build:
        return self.builds[pair.backend].with_env(pair.env)


def make_plan(overrides: Mapping[str, Any] | None = None, required: Container[str] = ()) -> Plan:
    corpus = load_corpus(overrides, required)
    settings, hashes = corpus.settings, FileHashes()
    builds = resolve_backends(settings, {entry.backend for entry in corpus.entries if not entry.skipped}, hashes)
    return plan_with(corpus, builds, hashes)


def plan_with(corpus: Corpus, builds: dict[str, Build], hashes: FileHashes, shards: Sequence[Path] = ()) -> Plan:
    """`shards` are results folders that are to be merged."""
    settings = corpus.settings
    limits = settings.limits.for_steps()
    downloads = Downloads((entry.case for entry in corpus.entries if not entry.skipped), settings, limits, hashes)
    folders = case_folders({entry.case.name for entry in corpus.entries}, shards)
    pairs = [
        plan_pair(
            entry,
            layout.PAIRS / folders[entry.case.name] / backend_folder(entry.backend),
            builds.get(entry.backend),
            _capture_mode(entry.case, settings.backends[entry.backend]),
            limits,
            hashes,
            downloads,
        )
        for entry in corpus.entries
    ]
    return Plan(corpus, builds, pairs, hashes)


def _capture_mode(case: Case, own: BackendSettings) -> CaptureMode:
    return "never" if replayer_named(own.replayer).TRAITS.trace_is_capture else case.capture or own.capture


def discard_disturbed(plan: Plan) -> list[str]:
    """After a run, name the traces, goldens and drivers that changed during it, and discard what rests on them.

    A step may have read the new content under the old one's digest, and would be believed once that is back.
    """
    if changed := plan.hashes.changed_inputs():
        builds = resolve_backends(plan.corpus.settings, set(plan.builds), plan.hashes)
        now = plan_with(plan.corpus, builds, plan.hashes)
        for record, _ in _records(plan) - _records(now):
            for path in (record, layout.status_of(record)):
                Path(path).unlink(missing_ok=True)
    return changed


def _records(plan: Plan) -> set[tuple[str, str]]:
    return {(spec.record, spec.digest) for pair in plan.pairs if pair.steps for spec in pair.steps.all()}
