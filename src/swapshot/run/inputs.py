"""The corpus as the rules see it: their input functions, and patterns for their wildcards.

Content decides what is redone. Snakemake learns of it through each job's spec, a file that is new if the job's record
is outdated, and ancient if it is current.
"""

import os
import re
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from snakemake.io import ancient, report

from swapshot.plan.current import read_current
from swapshot.plan.pairs import Pair
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.inquiries import BenchSpec
from swapshot.records.specs import FetchSpec, Spec, Steps
from swapshot.report.console import explained
from swapshot.run import internals, placement
from swapshot.run.inquiries import steps_of
from swapshot.run.invocation import Invocation
from swapshot.run.options import SAVED
from swapshot.steps.optional import MAKERS

InputFunction = Callable[[Any], str | list[str]]

_COMMANDS = {"repeat": "diagnose", "diagnose": "diagnose", "minimize": "minimize", "bench": "bench"}  # by step

_opened: dict[int, "RuleInputs"] = {}


def open_corpus(workflow: Any, config: Mapping[str, Any]) -> "RuleInputs":
    """A module's Snakefile is parsed anew for each `use rule`, and all must share one plan."""
    if id(workflow) not in _opened:
        _opened[id(workflow)] = RuleInputs(Invocation(workflow, config))
    return _opened[id(workflow)]


class RuleInputs:
    def __init__(self, invocation: Invocation) -> None:
        self._invocation, self._agenda = invocation, invocation.agenda
        self._written: set[str] = set()

    @property
    def pairs(self) -> list[dict[str, str]]:
        """For a user's rules: the wildcards of each selected pair that is not skipped."""
        return [_wildcards_of(pair) for pair in self._agenda.selected if pair.steps]

    @property
    def has_custom_keys(self) -> bool:
        return bool(self._agenda.plan.corpus.settings.custom)

    def spec(self, step: str) -> InputFunction:
        def path_of(wildcards: Any) -> str:
            stock, (spec, subject) = self._invocation.stock, self._job(step, wildcards)
            # Snakemake lists a folder once, and would miss a second spec that is written into it later.
            path = (stock.folder / spec.record.removesuffix(".json") / "spec.json").as_posix()
            if self._invocation.is_scheduler and path not in self._written:
                self._written.add(path)
                with explained():
                    self._write(Path(path), spec, subject)
            return path if spec.record in stock.outdated else ancient(path)

        return path_of

    def _write(self, path: Path, spec: Spec, subject: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        told = msgspec.to_builtins(spec) | {"subject": subject, "asked": self._agenda.asked}
        path.write_bytes(msgspec.json.encode(told))
        now = path.stat().st_mtime
        for result in Path(spec.record).parent.glob("*.*") if self._invocation.stock.runs_jobs else ():
            if result.stat().st_mtime >= now:
                os.utime(result, (now - 1, now - 1))  # it is from a clock that ran ahead, and would seem current

    def archive(self, wildcards: Any) -> list[str]:
        return _present(self._traces[wildcards.archive].unpack.source.path)

    def trace(self, wildcards: Any) -> list[str]:
        return _present(self._steps(wildcards).replay.source.path)

    def goldens(self, wildcards: Any) -> list[str]:
        return _present(*self._steps(wildcards).score.goldens)

    def fetched(self, step: str) -> InputFunction:
        """The records of `fetch` for those of the step's files that are downloaded."""

        def records(wildcards: Any) -> list[str]:
            digest = wildcards.get("target") or wildcards.get("archive")
            steps = self._traces[digest] if digest else self._steps(wildcards)
            fetches, reads_both = (
                steps.fetches,
                step in ("diagnose", "bench") or (step == "replay" and steps.replay.wanted),
            )
            read = fetches.all() if reads_both else fetches.goldens if step == "score" else fetches.trace
            return [record for spec in read for record in self._after(step, wildcards, spec)]

        return records

    def swap(self, step: str) -> InputFunction:
        """The record of `map_swap`, which all rows with one trace and target share."""
        return lambda wildcards: self._after(step, wildcards, self._steps(wildcards).map_swap)

    def plain_replay(self, wildcards: Any) -> list[str]:
        """Its picture shows a capture which frame is the target's."""
        return self._after("capture", wildcards, self._steps(wildcards).replay)

    def deciding_score(self, wildcards: Any) -> list[str]:
        """Only under `capture: on-failure`."""
        pair = self._pair(wildcards)
        return self._after("capture", wildcards, self._steps(wildcards).score) if pair.capture == "on-failure" else []

    def _after(self, step: str, wildcards: Any, before: Spec) -> list[str]:
        """A current replay stands even if the step before is redone.

        It gets no edge at all, because Snakemake skips every job below an ancient input that is made anew.
        """
        stock = self._invocation.stock
        if self._job(step, wildcards)[0].record in stock.outdated:
            return [before.record]
        return [ancient(before.record)] if stock.whole_graph and before.record not in stock.outdated else []

    def if_certain(self, file: str) -> InputFunction:
        return lambda wildcards: [f"{pair.place}/{file}"] if _is_certain(pair := self._pair(wildcards), file) else []

    def may_lack(self, *files: str) -> str:
        """A pattern for `case`. It looks ahead in the path, and fits the pairs whose steps may not make these files."""
        choices = []
        for file in files:
            folders: dict[bool, list[str]] = {True: [], False: []}
            for pair, path in zip(self._agenda.plan.pairs, self._patterns, strict=True):
                folders[_is_certain(pair, file)].append(path)
            certain, others = ("|".join(folders[side]) or "/" for side in (True, False))
            ahead = f"(?!(?:{certain})/)" if len(certain) < len(others) else f"(?=(?:{others})/)"
            choices.append(ahead if len(files) == 1 else f"{ahead}(?=.*/{re.escape(file)}$)")
        return f"(?:{'|'.join(choices)})[^/]+"

    def maker(self, wildcards: Any) -> str:
        return self._job(MAKERS[wildcards.file], wildcards)[0].record

    def places(self, *rules: str) -> list[placement.Place]:
        return [place for rule in rules for place in placement.places(self._agenda, rule)]

    def prefer(self, place: placement.Place) -> None:
        """To its original. A pair that may lack its picture must still get the variant that allows for that."""
        order = [place.name, place.original]
        if place.original == "replay":
            order = ["optional_file", f"replay_if_any_on_{place.backend}", "replay_if_any", *order]
        internals.prefer(self._invocation.workflow, *order)

    def threads(self, wildcards: Any) -> int:
        """Waiting for a phone takes no core."""
        return 0 if self._steps(wildcards).replay.backend.phones else 1

    @property
    def phones(self) -> dict[str, Callable[[Any], int]]:
        """Resources that give a job one of its backend's phones, if it has any."""
        pools = {name: placement.pool_of(self._agenda.plan, name) for name in self._agenda.plan.builds}

        def taken_from(pool: str) -> Callable[[Any], int]:
            return lambda wildcards: int(pool in pools[self._pair(wildcards).backend])

        return {pool: taken_from(pool) for own in pools.values() for pool in own}

    def agenda(self, _wildcards: Any) -> str:
        return (self._invocation.stock.folder / SAVED.name).as_posix()

    def records(self, _wildcards: Any) -> list[str]:
        """The outdated ones. The summary reads the current ones too, but Snakemake need not be told of those."""
        stock = self._invocation.stock
        records = [record for record in stock.needed if stock.whole_graph or record in stock.outdated]
        return records + ([layout.TIMING.as_posix()] if self._agenda.asking(BenchSpec) else [])

    def timings(self, _wildcards: Any) -> list[str]:
        if not (specs := self._agenda.asking(BenchSpec)):
            with explained():
                raise UsageError(f"{layout.TIMING} cannot be made: use `swapshot bench`.")
        return [spec.record for spec in specs]

    def pictures(self, _wildcards: Any) -> list[str]:
        """For `snakemake --report`: those of each pair whose picture is wrong."""
        stock, plan = self._invocation.stock, self._agenda.plan
        shown = self._agenda.selected if stock.whole_graph and not stock.runs_jobs else []
        scores = ((pair, read_current(plan, pair, pair.steps).score) for pair in shown if pair.steps)
        return [
            report(f"{pair.place}/{file}", category="Wrong pictures", labels=_wildcards_of(pair) | {"picture": file})
            for pair, score in scores
            if score and score.image == "mismatch"
            for file in (layout.ACTUAL, layout.DIFF)[: 1 + bool(score.diff)]
        ]

    @cached_property
    def _patterns(self) -> list[str]:
        return [re.escape("/".join(_wildcards_of(pair).values())) for pair in self._agenda.plan.pairs]

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], Pair]:
        """Not for use while the Snakefile is parsed: their specs are final only once stock is taken."""
        pairs = self._invocation.stock.agenda.plan.pairs
        return {(pair.folder.parent.name, pair.folder.name): pair for pair in pairs}

    @cached_property
    def _fetches(self) -> dict[str, FetchSpec]:
        """By the wildcard `download`, which is a digest."""
        return {spec.digest: spec for pair in self._pairs.values() if pair.steps for spec in pair.steps.fetches.all()}

    @cached_property
    def _traces(self) -> dict[str, Steps]:
        """By the wildcards `archive` and `target`, which are digests. A selected pair's file speaks for its copies."""
        pairs = (*self._pairs.values(), *self._invocation.stock.agenda.updating)
        planned = [pair.steps for pair in pairs if pair.steps]
        return {spec.digest: steps for steps in planned for spec in (steps.unpack, steps.map_swap)}

    @cached_property
    def _inquiries(self) -> dict[tuple[str, str], Spec]:
        """By the record of the pair's replay, and the step."""
        specs = self._agenda.inquiries or ()
        return {(spec.replay.record, one.step): one for spec in specs for one in steps_of(spec)}

    def _job(self, step: str, wildcards: Any) -> tuple[Spec, str]:
        """Its spec, and what progress lines call it."""
        if step == "fetch":
            return (fetch := self._fetches[wildcards.download]), Path(fetch.link).name
        if step == "unpack":
            unpack = self._traces[wildcards.archive].unpack
            return unpack, unpack.source.path
        if step == "map_swap":
            return self._traces[wildcards.target].map_swap, self._traces[wildcards.target].replay.case
        pair, steps = self._pair(wildcards), self._steps(wildcards)
        subject = f"{pair.case} on {pair.backend}"
        if step in _COMMANDS:
            found = self._inquiries.get((steps.replay.record, step))
            return found or _refuse(wildcards, f"use `swapshot {_COMMANDS[step]}`."), subject
        spec = next((spec for spec in steps.all() if spec.step == step), None)
        return spec or _refuse(wildcards, "it has `capture: never`. Set that to auto."), subject

    def _pair(self, wildcards: Any) -> Pair:
        pair = self._pairs.get((wildcards.case, wildcards.backend))
        return pair or _refuse(wildcards, f"{self._agenda.plan.corpus.table.path} has no such pair.")

    def _steps(self, wildcards: Any) -> Steps:
        pair = self._pair(wildcards)
        return pair.steps or _refuse(wildcards, f"it is skipped. {pair.reason}")


def _wildcards_of(pair: Pair) -> dict[str, str]:
    return {"case": pair.folder.parent.name, "backend": pair.folder.name}


def _is_certain(pair: Pair, file: str) -> bool:
    """Whether the step makes this file unless it fails."""
    if not pair.steps or file == layout.RDC:
        return pair.capture == "always"
    has_target = (pair.steps.map_swap.target_call, pair.steps.map_swap.target_swap) != (None, None)
    return has_target and (file == layout.ACTUAL or bool(pair.steps.score.goldens))


def _present(*paths: str) -> list[str]:
    """A user's files. They are ancient: their content is in the spec, and their dates mean nothing."""
    # Snakemake would stop at one that is missing, dated in the future, or has braces in its name. Left out, it is still
    # in the digest, and a missing one fails only this step, with a cause.
    found = (path for path in paths if Path(path).is_file() and "{" not in path)
    return [ancient(path) for path in found if Path(path).stat().st_mtime < time.time()]


def _refuse(wildcards: Any, reason: str) -> NoReturn:
    with explained():
        raise UsageError(f"A file in {layout.PAIRS}/{wildcards.case}/{wildcards.backend} cannot be made: {reason}")
