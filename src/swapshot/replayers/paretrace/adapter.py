"""patrace's replayer: `paretrace` on this machine, and its Android app."""

import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from swapshot.records.errors import Kind, finding_of, step_error
from swapshot.records.files import write_json
from swapshot.replayers.app import Launch, Places
from swapshot.replayers.logs import logged
from swapshot.replayers.paretrace.margins import blacken_margins
from swapshot.replayers.paretrace.options import OPTIONS
from swapshot.replayers.paretrace.parameters import choose_options, parameters
from swapshot.replayers.paretrace.preflight import beyond_the_driver, preflight
from swapshot.replayers.paretrace.shots import pictures_in, snapshots_of
from swapshot.replayers.protocol import Command, Output, Request, Traits

TRAITS = Traits(
    title="paretrace",
    format="patrace",
    programs=("paretrace",),
    foresee=lambda facts: preflight(facts.header, {}).findings,
)
check_options = OPTIONS.check

PACKAGE = "com.arm.pa.paretrace"
ACTIVITY = "com.arm.pa.paretrace.Activities.RetraceActivity"
ACTION = ""
APP_OPS: tuple[str, ...] = ("READ_EXTERNAL_STORAGE", "WRITE_EXTERNAL_STORAGE")
TRACE_SUFFIX = ".pat"
RESULT = "results.json"

_PARAMETERS = "parameters.json"
_RENDERER = rb"\.cpp,\d+: Renderer: ([^\r\n]*)"
_ERROR = re.compile(r"\[c(?P<call>\d+),f\d+\] (?P<text>.*)", re.DOTALL)
_NO_CONFIG = "No suitable EGL configuration found"
_WHY_NO_PICTURE = "paretrace did not play that call, or cannot read its framebuffer, such as one with only depth."
_OTHER_TARGET = "Choose a swap as the target, or a draw into a colour attachment."
_BEFORE_ANY_CALL = 2**32 - 1


class _ParetraceResult(Struct):
    result: list[dict[str, Any]] = []
    error: list[str] = []
    error_description: list[str] = []


def command(request: Request) -> Command:
    """With parameters in a file, as no flag can move the result file out of the folder that all replays share."""
    folder = request.folder
    write_json(folder / _PARAMETERS, parameters(request, str(request.trace), str(folder)))
    files = ("-jsonParameters", str(folder / _PARAMETERS), str(folder / RESULT), ".")
    return Command((request.backend.program or TRAITS.programs[0], *files, *request.backend.args))


def launch(request: Request, places: Places) -> Launch:
    backend = request.backend
    if backend.args or backend.env:
        cause = f"paretrace's app takes no `args` and no `env`, but {backend.name} has some."
        raise step_error(
            cause,
            kind="bad-option",
            blame="config",
            remedy="Remove them from the backend, and use the case's `options` instead.",
        )
    return Launch(
        extras={
            "jsonData": f"{places.inputs}/{_PARAMETERS}",
            "traceFilePath": places.inputs,
            "resultFile": f"{places.output}/{RESULT}",
        },
        files={_PARAMETERS: msgspec.json.encode(parameters(request, places.trace, places.output)).decode()},
    )


def read(request: Request, exit_code: int | None) -> Output:
    choice = choose_options(request)
    pictures = pictures_in(request.folder, snapshots_of(request))
    result, problem = _read_result(request.folder / RESULT, exit_code)
    finding = beyond_the_driver(request.facts.header, request.options) if _NO_CONFIG in problem else None
    if not problem and request.shots and (last := request.shots[-1].call) not in pictures:
        problem = f"No picture at call {last}: {_WHY_NO_PICTURE}"
        finding = finding_of(problem, kind=Kind.NO_PICTURE, blame="config", remedy=_OTHER_TARGET)
    parts = blacken_margins(request.trace, pictures) if pictures else {}
    return Output(
        problem=problem,
        finding=finding,
        pictures=pictures,
        surface_parts=parts,
        result=result,
        renderer=logged(request.log, _RENDERER),
        chosen_options=choice.added,
        warnings=choice.warnings,
    )


def device_fault(request: Request) -> str:
    """The app writes nothing that tells a lost surface from a fault of the driver."""
    return ""


def _read_result(path: Path, exit_code: int | None) -> tuple[Any, str]:
    """The file's content and the problem. Only this file proves a complete replay: exit code 0 does not."""
    if not path.is_file():
        return None, "paretrace wrote no result file" + (f", and exited with code {exit_code}." if exit_code else ".")
    try:
        content = msgspec.json.decode(path.read_text(encoding="utf-8", errors="replace"))
        result = msgspec.convert(content, _ParetraceResult | None)
    except msgspec.DecodeError:
        return None, "paretrace left a damaged result file."
    if result and (errors := result.error_description or result.error):
        return content, _in_words(errors[0])
    if result and not result.result:  # `null`, though, is a complete replay with no frame
        return content, "paretrace's result file holds neither a result nor an error."
    return content, f"paretrace exited with code {exit_code} after writing its result." if exit_code else ""


def _in_words(error: str) -> str:
    place, text = "", error
    if parts := _ERROR.fullmatch(error):
        place = " before the first call" if int(parts["call"]) == _BEFORE_ANY_CALL else f" at call {parts['call']}"
        text = parts["text"]
    return f"paretrace stopped{place}: {' '.join(text.split()).removesuffix('.')}."
