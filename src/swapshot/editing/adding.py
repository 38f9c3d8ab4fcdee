"""Make a case of a trace. The workspace changes only once the trace has replayed."""

import filecmp
import gzip
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path

from msgspec.structs import replace
from pydantic import ValidationError

from swapshot.corpus.case import Case
from swapshot.corpus.load import Corpus
from swapshot.corpus.mistakes import sentences, unknown
from swapshot.corpus.settings import Settings
from swapshot.editing.blank import better_target, why_blank
from swapshot.editing.golden import write_golden
from swapshot.editing.naming import GOLDENS, TRACES, free_path, from_workspace
from swapshot.editing.staging import staged_table
from swapshot.editing.table_edit import Cells, TableEdit
from swapshot.plan import pools
from swapshot.plan.backends import resolve_backends
from swapshot.plan.pairs import file_name, plan_steps, plan_trace
from swapshot.records import layout
from swapshot.records.errors import Failure, StepError, UsageError, step_error
from swapshot.records.files import is_scratch, replacing
from swapshot.records.hashes import FileHashes
from swapshot.records.outputs import PairRecords, ReplayRecord
from swapshot.records.specs import Limits, ReplaySpec
from swapshot.replayers.registry import replayer_named
from swapshot.steps.chain import run_steps
from swapshot.traces.formats import format_of
from swapshot.traces.kinds import COMPRESSIONS, kind_of_file
from swapshot.traces.omissions import omissions
from swapshot.traces.unpack import unpacked
from swapshot.verdicts.log_rules import breach_in

_SCRATCH = layout.STATE / "add"
_SUFFIXES = re.compile(r"(\.(trace|pat|tar|tgz|zip|gz|bz2|xz|zst|br))*$", re.IGNORECASE)
_FLAGS = {"trace_file": "--trace-file", "target_call": "--target-call", "target_swap": "--target-swap"}


def add_case(corpus: Corpus, trace: Path, asked: Cells, backend: str, force: bool) -> list[str]:
    """`asked` holds the cells that the user chose. Gives the lines that tell what was done."""
    trace = from_workspace(trace)
    if not trace.is_file():
        raise UsageError(f"{trace}: no such file. Give the path of a trace or an archive, from the workspace.")
    cells = {"name": _split(Path(str(asked.get("trace_file", trace))).name)[0], "trace": str(trace), **asked}
    case = _new_case(corpus, cells)
    backend = _golden_backend(corpus.settings, case, backend)
    record = _replay_once(corpus.settings, case, backend, force)
    if record.actual and not force and (reason := why_blank(record, case, corpus.settings.limits.image_pixels)):
        remedy = better_target(record, "--target-swap", "--target-call")
        raise step_error(f"{reason} Nothing was added.", kind="blank-picture", blame="config", remedy=remedy)
    if record.target.mapping == "last-swap" and record.target.swap is not None:
        cells["target_swap"] = record.target.swap

    _sweep_scratch(corpus)
    with ExitStack() as table, ExitStack() as files:  # the row comes last
        cells["trace"] = str(_stage_trace(files, corpus, trace))
        if record.actual:
            golden = free_path(GOLDENS, file_name(case.name), ".png", _named_files(corpus))
            write_golden(files.enter_context(replacing(golden)), record, case, corpus.settings.limits.image_pixels)
            cells["golden"] = str(golden)
        if case.backends and backend not in case.backends:  # those of `defaults`
            cells["backends"] = "|".join([*case.backends, backend])
        edit = TableEdit(corpus.table)
        edit.append(cells)
        table.enter_context(staged_table(corpus, edit, {(case.name, backend)}))
    shutil.rmtree(_SCRATCH)
    return [f"Added {case.name} to {corpus.table.path}.", *_facts(cells, record, backend)]


def _split(name: str) -> tuple[str, str]:
    """`a.1.trace.gz` is `a.1` and `.trace.gz`."""
    stem = _SUFFIXES.sub("", name)
    return stem, name[len(stem) :]


def _new_case(corpus: Corpus, cells: Cells) -> Case:
    defaults = corpus.settings.defaults
    try:
        case = Case.model_validate({key: getattr(defaults, key) for key in defaults.model_fields_set} | dict(cells))
    except ValidationError as error:
        raise UsageError(*(f"{keys[0]}: {sentence}" for keys, sentence in sentences(error, Case))) from error
    if not case.name or case.name != case.name.strip() or case.name.lstrip('"').startswith("#"):
        raise UsageError(f"{case.name!r} cannot name a case. Give a --name with no # first, and no space around it.")
    if listed := [entry.listing.place for entry in corpus.entries if entry.case.name == case.name]:
        raise UsageError(f"{listed[0]}: there is already a case {case.name!r}. Give this one another --name.")
    return case


def _golden_backend(settings: Settings, case: Case, asked: str) -> str:
    name = asked or settings.reference or (next(iter(settings.backends)) if len(settings.backends) == 1 else "")
    if not name:
        choices = ", ".join(settings.backends)
        raise UsageError(f"Which backend makes the golden? Give --backend ({choices}), or set `reference`.")
    if name not in settings.backends:
        raise UsageError(f"--backend: {unknown('backend', name, settings.backends)}")
    trace_format = format_of(Path(case.trace), case.trace_file)
    if trace_format and trace_format != replayer_named(settings.backends[name].replayer).TRAITS.format:
        raise UsageError(f"{name} cannot replay {case.trace}, a trace of {trace_format}. Give a --backend that can.")
    return name


def _replay_once(settings: Settings, case: Case, backend: str, force: bool) -> ReplayRecord:
    """Outside results/ and without RenderDoc. The first run then shows whether the picture can be reproduced."""
    hashes = FileHashes()
    build = resolve_backends(settings, {backend}, hashes)[backend]
    if absent := build.absent + build.absent_here:
        raise UsageError(*absent)
    if build.backend.phones:
        pools.restore(build.backend.phones)
    trace = plan_trace(case, Limits(**settings.limits.model_dump()), hashes, _SCRATCH)
    steps, found = plan_steps(case, trace, build, "never", hashes, _SCRATCH / "replay"), PairRecords()
    shutil.rmtree(_SCRATCH, ignore_errors=True)
    try:
        run_steps(found, *trace, steps.replay)
        own = settings.backends[backend]
        if breach := breach_in(Path(steps.replay.log), own.forbid_log, own.require_log):
            raise StepError(breach)
        assert found.replay
        if not force:
            _refuse_omissions(steps.replay, found.replay)
    except StepError as error:
        log, finding = steps.replay.log, error.failure.finding
        outcome = f"Nothing was added; see {log}." if Path(log).exists() else "Nothing was added."
        finding = replace(finding, remedy=finding.remedy_with(_FLAGS))
        raise StepError(replace(error.failure, cause=f"{error.failure.cause} {outcome}", finding=finding)) from error
    return found.replay


def _refuse_omissions(spec: ReplaySpec, record: ReplayRecord) -> None:
    """The golden would lack what the trace lacks, and so would never test it."""
    if record.actual and record.trace.format == "apitrace":
        for lack in omissions(unpacked(spec.source, spec.limits), spec.source.path, spec.timeout, record.target.call):
            finding = replace(lack, remedy=f"{lack.remedy} To add it as it is, give --force.")
            raise StepError(Failure(cause=lack.evidence, finding=finding))


def _named_files(corpus: Corpus) -> set[Path]:
    return {Path(path).resolve() for entry in corpus.entries for path in (entry.case.trace, *entry.case.golden)}


def _sweep_scratch(corpus: Corpus) -> None:
    """Remove what a killed command left, unless a row has come to name it."""
    for path in filter(is_scratch, [*TRACES.glob(".*"), *GOLDENS.glob(".*")]):
        if path.resolve() not in _named_files(corpus):
            with suppress(OSError):
                path.unlink()


def _stage_trace(files: ExitStack, corpus: Corpus, trace: Path) -> Path:
    """Where the row finds the trace. One that is listed, or packed and in the workspace, stays where it is."""
    named = _named_files(corpus)
    is_packed = kind_of_file(trace) in (*COMPRESSIONS, "zip")
    if trace.resolve() in named or (is_packed and trace.resolve().is_relative_to(Path.cwd())):
        return trace
    packed = trace
    if not is_packed:
        packed = _SCRATCH / f"{trace.name}.gz"
        # With no time in its header, the same trace always packs to the same bytes.
        with trace.open("rb") as bare, gzip.GzipFile(packed, "wb", compresslevel=6, mtime=0) as stream:
            shutil.copyfileobj(bare, stream)
    if same := next((path for path in sorted(TRACES.glob("*")) if _can_stand_for(path, packed)), None):
        return same
    stem, suffix = _split(packed.name)
    path = free_path(TRACES, file_name(stem), suffix, named)
    shutil.copyfile(packed, files.enter_context(replacing(path)))
    return path


def _can_stand_for(path: Path, packed: Path) -> bool:
    """Whether a new row may name this file in place of a copy of `packed`."""
    fits_a_cell = path.name.isprintable() and path.name == path.name.strip() and "\\" not in path.name
    try:
        return fits_a_cell and not is_scratch(path) and filecmp.cmp(path, packed, shallow=False)
    except OSError:  # a dangling link, or another user's file
        return False


def _facts(cells: Cells, record: ReplayRecord, backend: str) -> Iterator[str]:
    target = record.target
    yield f"  trace   {cells['trace']}"
    if target.call is None:
        yield "  It has no swap, so it passes by replaying to its end. For a picture, give --target-call."
        return
    yield f"  target  call {target.call}" + ("" if target.swap is None else f", swap {target.swap}")
    yield f"  golden  {cells['golden']}, from {backend} ({record.renderer or 'unknown renderer'}). Look at it."
    yield from (f"  warning {warning}" for warning in record.warnings)
