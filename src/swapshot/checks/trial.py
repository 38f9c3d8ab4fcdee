"""`doctor --capture`: take a small trace through the pipeline's steps on each backend and phone."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from swapshot.android.adb import Phone
from swapshot.android.journal import pending
from swapshot.android.lease import reachable
from swapshot.checks.assumptions import assumptions, verdict_on
from swapshot.checks.check import Check
from swapshot.corpus.case import Case
from swapshot.corpus.load import load_corpus
from swapshot.corpus.settings import BackendSettings, Settings
from swapshot.host.display import shared_display
from swapshot.host.user_cache import unpacked_cache
from swapshot.plan.backends import Build, resolve_backends
from swapshot.plan.names import file_name
from swapshot.plan.pairs import plan_steps, plan_trace
from swapshot.records import layout
from swapshot.records.errors import Failure, StepError
from swapshot.records.hashes import FileHashes
from swapshot.records.outputs import PairRecords
from swapshot.records.specs import Limits, TraceSource
from swapshot.replayers.registry import replayer_named, replayers_by_mode
from swapshot.steps.chain import run_steps
from swapshot.traces.unpack import unpacked

_SWAP, _WIDTH, _HEIGHT = 8, 320, 240  # of the demo's goldens
_SECONDS = 120


def trials(examples: Path, folder: Path) -> Iterator[Check]:
    """Without a workspace, on the backends that `swapshot capture` knows. Each trial's files stay in `folder`."""
    corpus = load_corpus() if layout.CONFIG.exists() else None
    usual = {mode: BackendSettings(replayer=name, devices=("any",)) for mode, name in replayers_by_mode().items()}
    settings = corpus.settings if corpus else Settings(backends=usual)
    settings.downloads.unset_tokens()
    entries = [entry for entry in corpus.entries if not entry.skipped] if corpus else []
    for name, own in settings.backends.items():
        cases = _samples(own, examples, [entry.case for entry in entries if entry.backend == name])
        try:
            serials = reachable(phones) if (phones := own.phones()) else [""]
        except StepError as error:
            yield Check("problem", name, f"No capture was tried. {error}", error.failure.finding.remedy)
            continue
        for serial in serials:
            alone = own.model_copy(update={"devices": (serial,)}) if serial else own
            subject = f"{serial} for {name}" if serial else name
            with shared_display():
                yield from _trial(subject, settings.model_copy(update={"backends": {name: alone}}), cases, folder)


def _samples(own: BackendSettings, examples: Path, cases: list[Case]) -> list[Case]:
    """A scene of the demo, and for a backend that cannot replay it, the smallest of its own traces."""
    traits = replayer_named(own.replayer).TRAITS
    present = (case for case in cases if Path(case.trace).is_file())
    smallest = sorted(present, key=lambda case: Path(case.trace).stat().st_size)[:1]
    # A translation layer offers desktop GL.
    name, file, member = ("bloom", "scenes.tar.gz", "bloom.trace") if traits.has_layer else ("cube", "cube.trace", "")
    demo = Case.model_construct(
        name=f"the demo's {name}",
        trace=str(examples / "traces" / file),
        trace_file=member,
        target_swap=_SWAP,
        golden=(str(examples / f"goldens/{name}.png"),),
        timeout=_SECONDS,
        width=_WIDTH if traits.sets_size else None,
        height=_HEIGHT if traits.sets_size else None,
    )
    return [demo, *smallest] if traits.format == "apitrace" else smallest


def _trial(subject: str, settings: Settings, cases: list[Case], folder: Path) -> Iterator[Check]:
    (build,) = resolve_backends(settings, set(settings.backends), FileHashes()).values()
    if absent := build.absent + build.absent_here + (() if cases else ("The table has no trace for this backend.",)):
        yield Check("problem", subject, f"No capture was tried. {' '.join(absent)}")
        return
    build = dataclasses.replace(build, backend=replace(build.backend, homes=""))
    for case in cases:
        own = folder / file_name(subject) / file_name(case.name)
        found, failure = _take_steps(case, build, settings.limits.for_steps(), own)
        if found.replay:
            break
    yield from assumptions(subject, case.name, build.backend, found, failure)
    if (phones := build.backend.phones) and not failure:
        left = ", ".join(dict.fromkeys(undo.what for undo in pending(Phone(phones.serials[0], phones))))
        why = left and f"swapshot could not {left}."
        yield verdict_on(subject, "the phone is left as it was found", why, "swapshot devices --restore")


def _take_steps(case: Case, build: Build, limits: Limits, folder: Path) -> tuple[PairRecords, Failure | None]:
    hashes, found = FileHashes(), PairRecords()
    try:
        packed = TraceSource(path=case.trace, sha256=hashes.of(case.trace), member=case.trace_file)
        bare = {"trace": str(unpacked(packed, limits, unpacked_cache())), "trace_file": ""}
        case = case.model_copy(update=bare)  # so that nothing is unpacked into the working directory
        steps = plan_steps(case, plan_trace(case, limits, hashes, folder), build, "auto", hashes, folder)
        assert steps.capturing
        capture, pull, validate = steps.capturing
        run_steps(found, steps.unpack, steps.map_swap, steps.replay, steps.score)
        run_steps(found, replace(capture, offsets=""), pull, validate)
    except StepError as error:
        return found, error.failure
    return found, None
