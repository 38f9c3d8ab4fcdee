"""The two questions that triage answers: what does this file say, and why did this replay fail."""

from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from swapshot.records.errors import Finding, Kind, UsageError
from swapshot.triage.clues import gather
from swapshot.triage.own_build import OwnBuild
from swapshot.triage.results import healthy, read_result
from swapshot.triage.rules import Rules, load_rules
from swapshot.triage.weighing import facts_of, judge

_LARGEST_RESULT_FILE = 4 << 20
_UNKNOWN_REMEDY = "Read the end of the log. If a line there explains the failure, add a rule to config/triage.yaml."


def explain(path: Path, *, package: str = "") -> Finding:
    """Triage of a log, result file or crash report. `package` picks our process out of a logcat."""
    rules = load_rules()
    try:
        with path.open("rb") as stream:
            if path.is_file() and path.stat().st_size <= _LARGEST_RESULT_FILE:
                if result := read_result(stream.read()):
                    return _explain_result(result, rules)
                stream.seek(0)
            return _explain_log(stream, rules, package)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. Give a log, a result file or a trace.") from None


def explain_failure(
    log: Path, problem: str, *, package: str = "", layer: bool = False, own: OwnBuild | None = None
) -> Finding:
    """Why a replay failed. `problem` is what the runner saw; with no `package`, the replay ran on this machine."""
    rules = load_rules()
    with log.open("rb") if log.is_file() else BytesIO() as stream:
        clues = gather(stream, rules, package)
    clues.append(gather(_stream_of(problem), rules, package))
    finding = judge(clues, rules, layer=layer, on_host=not package, failed=True, own=own)
    return _with_facts(finding or _unknown(problem or "The replay failed."), facts_of(clues, rules))


def _explain_log(stream: BinaryIO, rules: Rules, package: str) -> Finding:
    clues = gather(stream, rules, package)
    finding = judge(clues, rules, layer=False)
    if not finding and (finished := clues.all(rules.finished)):
        finding = healthy(finished[0].text)
    finding = finding or _unknown("No line shows a known failure or a finished replay.")
    return _with_facts(finding, facts_of(clues, rules))


def _explain_result(result: Finding, rules: Rules) -> Finding:
    if result.kind != Kind.UNKNOWN:
        return result
    return judge(gather(_stream_of(result.evidence), rules, ""), rules, layer=False) or result


def _stream_of(text: str) -> BinaryIO:
    return BytesIO(text.encode(errors="replace"))


def _unknown(evidence: str) -> Finding:
    return Finding(kind=Kind.UNKNOWN, blame="unknown", evidence=evidence, remedy=_UNKNOWN_REMEDY)


def _with_facts(finding: Finding, facts: dict[str, str]) -> Finding:
    return replace(finding, facts=facts | finding.facts)
