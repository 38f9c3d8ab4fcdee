"""The summary as JUnit XML: a suite for each backend, a test for each case."""

from collections import Counter, defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from swapshot.escapes import printable, printable_lines
from swapshot.records import layout
from swapshot.records.files import write_text
from swapshot.report.commands import accept_command, rerun_command
from swapshot.verdicts.gate import Gate
from swapshot.verdicts.row import PairStatus, Row, Verdict

_TAGS: dict[PairStatus, str] = {
    "error": "error",
    "pending": "error",
    "fail": "failure",
    "new": "failure",
    "xpass": "failure",
    "xfail": "skipped",
    "skipped": "skipped",
}


def write_junit(gate: Gate) -> None:
    selected = {id(verdict) for verdict in gate.selected}
    suites: dict[str, list[Element]] = defaultdict(list)
    for verdict in gate.verdicts:
        suites[printable(verdict.row.backend)].append(_test(verdict, id(verdict) in selected))
    for doubt in map(printable, gate.doubts):
        test = Element("testcase", classname="swapshot", name=doubt, time="0")
        SubElement(test, "error", type="unknown-build", message=doubt).text = doubt
        suites["swapshot"].append(test)

    root = Element("testsuites", _totals([test for tests in suites.values() for test in tests]), name="swapshot")
    for name, tests in sorted(suites.items()):
        SubElement(root, "testsuite", _totals(tests), name=name).extend(tests)
    indent(root)
    write_text(layout.JUNIT, f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n')


def _totals(tests: list[Element]) -> dict[str, str]:
    tags = Counter(child.tag for test in tests for child in test)
    counts = {"tests": len(tests), "failures": tags["failure"], "errors": tags["error"], "skipped": tags["skipped"]}
    seconds = sum(float(test.attrib["time"]) for test in tests)
    return {name: str(count) for name, count in counts.items()} | {"time": f"{seconds:.3f}"}


def _test(verdict: Verdict, selected: bool) -> Element:
    row = verdict.row
    test = Element("testcase", classname=printable(row.backend), name=printable(row.case))
    test.set("time", f"{row.replay_seconds or 0:.3f}")
    tag = "skipped" if row.status == "pending" and not selected else _TAGS.get(row.status)
    if not tag:
        return test
    result = SubElement(test, tag, message=printable(f"{row.status}: {row.cause}"))
    if tag != "skipped":
        result.set("type", printable(row.kind or row.status))
        result.text = _explanation(row, verdict.failure.finding.stack if verdict.failure else ())
        if picture := row.diff or row.actual:
            SubElement(test, "system-out").text = f"[[ATTACHMENT|{picture}]]"
    return test


def _explanation(row: Row, stack: tuple[str, ...]) -> str:
    """GitLab shows this text in place of the message, so it starts with the cause."""
    labelled = {
        "Blame": row.blame,
        "Evidence": row.evidence,
        "Remedy": row.remedy,
        "Diagnosis": row.diagnosis,
        "Device": row.device,
        "Renderer": row.renderer,
        "Driver": row.driver,
        "GL errors": row.gl_errors,
        "Log": row.log,
        "Reproduce": rerun_command(row),
        "Accept": accept_command([row]),
    }
    lines = [row.cause, *(f"{label}: {text}" for label, text in labelled.items() if text), *stack]
    return printable_lines("\n".join(lines))
