"""`doctor --capture`: take a small trace through the pipeline's steps on each backend and phone."""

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
from swapshot.host.display import display
from swapshot.plan.backends import resolve_backends
from swapshot.plan.pairs import file_name, plan_steps, plan_trace
from swapshot.records import layout
from swapshot.records.errors import StepError
from swapshot.records.hashes import FileHashes
from swapshot.records.outputs import PairRecords
from swapshot.records.specs import Limits
from swapshot.replayers.registry import replayer_named, replayers_by_mode
from swapshot.steps.chain import run_steps

_SWAP, _WIDTH, _HEIGHT = 8, 320, 240  # of the demo's goldens
_SECONDS = 120


def trials(examples: Path, folder: Path) -> Iterator[Check]:
    """Without a workspace, on the backends that `swapshot capture` knows. Each trial's files stay in `folder`."""
    corpus = load_corpus() if layout.CONFIG.exists() else None
    usual = {mode: BackendSettings(replayer=name, devices=("any",)) for mode, name in replayers_by_mode().items()}
    settings = corpus.settings if corpus else Settings(backends=usual)
    for name, own in settings.backends.items():
        cases = (
            [entry.case for entry in corpus.entries if entry.backend == name and not entry.skipped] if corpus else []
        )
        if not (case := _sample(own, examples, cases)):
            yield Check("warning", name, "It has no trace to try a capture with.", "Add a case for this backend.")
            continue
        try:
            serials = reachable(phones) if (phones := own.phones()) else [""]
        except StepError as error:
            yield Check("problem", name, f"No capture was tried. {error}", error.failure.finding.remedy)
            continue
        for serial in serials:
            subject, one = f"{serial} for {name}" if serial else name, own.model_copy(update={"devices": (serial,)})
            alone = settings.model_copy(update={"backends": {name: one if serial else own}})
            with display():
                yield from _trial(subject, alone, case, folder / file_name(f"{name}-{serial}".rstrip("-")))


def _sample(own: BackendSettings, examples: Path, cases: list[Case]) -> Case | None:
    """A scene of the demo. There is none in patrace's format, so that takes the smallest of the backend's traces."""
    traits = replayer_named(own.replayer).TRAITS
    if traits.format != "apitrace":
        present = (case for case in cases if Path(case.trace).is_file())
        return min(present, key=lambda case: Path(case.trace).stat().st_size, default=None)
    # A translation layer offers desktop GL.
    name, file, member = ("bloom", "scenes.tar.gz", "bloom.trace") if traits.has_layer else ("cube", "cube.trace", "")
    return Case.model_construct(
        name=name,
        trace=str(examples / "traces" / file),
        trace_file=member,
        target_swap=_SWAP,
        golden=(str(examples / f"goldens/{name}.png"),),
        timeout=_SECONDS,
        width=_WIDTH if traits.sets_size else None,
        height=_HEIGHT if traits.sets_size else None,
    )


def _trial(subject: str, settings: Settings, case: Case, folder: Path) -> Iterator[Check]:
    hashes, found, failure = FileHashes(), PairRecords(), None
    (build,) = resolve_backends(settings, set(settings.backends), hashes).values()
    if absent := build.absent + build.absent_here:
        yield Check("problem", subject, f"No capture was tried. {' '.join(absent)}")
        return
    trace = plan_trace(case, Limits(**settings.limits.model_dump()), hashes, folder / "trace")
    steps = plan_steps(case, trace, build, "auto", hashes, folder)
    assert steps.capturing
    capture, pull, validate = steps.capturing
    try:
        run_steps(found, *trace, steps.replay, steps.score, replace(capture, offsets=""), pull, validate)
    except StepError as error:
        failure = error.failure
    yield from assumptions(subject, build.backend, found, failure)
    if (phones := build.backend.phones) and not failure:
        left = ", ".join(dict.fromkeys(undo.what for undo in pending(Phone(phones.serials[0], phones))))
        why = left and f"swapshot could not {left}."
        yield verdict_on(subject, "the phone is left as it was found", why, "swapshot devices --restore")
