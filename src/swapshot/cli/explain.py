"""swapshot explain"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from swapshot.records.errors import Kind

if TYPE_CHECKING:
    from swapshot.records.errors import Finding
    from swapshot.traces.index import TraceSummary

_LISTED_SWAPS = 8
_API_NAMES = {"gl": "OpenGL", "gles": "OpenGL ES", "vulkan": "Vulkan"}

_FILE = "Read this log, crash report, result file, trace or archive."
_PACKAGE = "In a logcat, look at the app with this Android package name."
_MEMBER = "Read this file in the archive, if the archive holds several traces."


def explain(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=_FILE)],
    as_json: Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")] = False,
    package: Annotated[str, typer.Option(metavar="NAME", help=_PACKAGE)] = "",
    trace_file: Annotated[str, typer.Option(metavar="MEMBER", help=_MEMBER)] = "",
) -> None:
    """Read a log and say why the replay failed, or read a trace and list its swaps and likely problems."""
    import json

    from msgspec import to_builtins

    from swapshot.traces.formats import format_of
    from swapshot.triage import explain as triage
    from swapshot.triage.results import healthy

    if file.is_file() and format_of(file, trace_file):
        facts, problems = _read_trace(file, trace_file)
        finding = problems[0] if problems else healthy("The trace is complete, and no problem was found in it.")
        document = to_builtins(finding) | {"trace": facts, "problems": to_builtins(problems)}
        tables = [_trace_rows(facts), *map(_finding_rows, problems or [finding])]
    else:
        finding = triage.explain(file, package=package)
        document, tables = to_builtins(finding), [_finding_rows(finding)]
    print(json.dumps(document, indent=2) if as_json else "\n\n".join(filter(None, map(_table, tables))))


def _read_trace(file: Path, member: str) -> "tuple[dict[str, Any], list[Finding]]":
    from tempfile import TemporaryDirectory

    from swapshot.records.errors import StepError, UsageError
    from swapshot.records.files import sha256_of
    from swapshot.records.specs import Limits, TraceSource
    from swapshot.traces.index import summarise
    from swapshot.traces.unpack import unpacked_trace

    try:
        source = TraceSource(path=str(file), sha256=sha256_of(file), member=member)
        with TemporaryDirectory(prefix="swapshot-") as cache:
            trace = unpacked_trace(source, Limits(), Path(cache))
            summary = summarise(trace.path, trace.name)
    except StepError as error:
        finding = error.failure.finding
        if finding.blame == "trace":  # that is the answer
            return {}, [finding]
        remedy = finding.remedy_with({"trace_file": "--trace-file"})
        raise UsageError(f"{error} {remedy}") from None
    except OSError as error:
        raise UsageError(f"{file}: {error.strerror}. Check its permissions and the free space in TMPDIR.") from None
    facts = summary.facts
    return {
        "format": facts.format,
        "api": facts.api,
        "window_system": facts.window_system,
        "size": facts.size,
        "sha256": facts.sha256,
        "calls": summary.calls,
        "frames": len(summary.swaps),
        "swaps": summary.swaps,
    }, _predictions(summary)


def _predictions(summary: "TraceSummary") -> "list[Finding]":
    from swapshot.records.errors import Finding
    from swapshot.replayers.registry import all_replayers

    suited = (one.TRAITS for one in all_replayers().values() if one.TRAITS.format == summary.facts.format)
    foreseen = [finding for traits in suited if traits.foresee for finding in traits.foresee(summary.facts)]
    damage = [problem for problem in summary.problems if problem.kind == Kind.TRACE_DAMAGED]
    problems = {problem.kind: problem for problem in (*damage, *foreseen, *summary.problems)}
    if not summary.swaps and not damage:
        problems["no-frame"] = Finding(
            kind="no-frame",
            blame="config",
            evidence="The trace has no swap, so it has no finished frame to take a picture of or to capture.",
            remedy="For a picture, give the case a `target_call`. Otherwise it passes if the replay reaches the end.",
        )
    return list(problems.values())


def _trace_rows(facts: dict[str, Any]) -> dict[str, str]:
    if not facts:
        return {}
    swaps = list(map(str, facts["swaps"]))
    if len(swaps) > _LISTED_SWAPS:
        swaps[_LISTED_SWAPS - 2 : -1] = ["..."]
    return {
        "format": facts["format"],
        "API": " through ".join(filter(None, [_API_NAMES[facts["api"]], facts["window_system"].upper()])),
        "size": f"{facts['size']:,} bytes",
        "sha256": facts["sha256"],
        "calls": str(facts["calls"] or ""),
        "frames": str(facts["frames"]),
        "swaps": "" if facts["calls"] is None else f"at calls {', '.join(swaps)}" if swaps else "none",
    }


def _finding_rows(finding: "Finding") -> dict[str, str]:
    from swapshot.triage.owners import crash_site

    return {
        "kind": finding.kind,
        "blame": "" if finding.kind == Kind.HEALTHY else finding.blame,
        "evidence": finding.evidence,
        "remedy": finding.remedy,
        "module": crash_site(finding),
        "entry call": finding.entry_call,
        "caller": finding.caller,
        **finding.facts,
        "stack": "\n".join(finding.stack),
    }


def _table(rows: dict[str, str]) -> str:
    """Plain text, in which nothing that a file holds can steer the terminal."""
    lines = [
        f"{'' if index else label:<11} {line}"
        for label, text in rows.items()
        for index, line in enumerate(text.splitlines())
    ]
    return "\n".join("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)
