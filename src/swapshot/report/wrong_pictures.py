"""A bug report for a pair whose picture is wrong."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from swapshot.escapes import markdown_code, markdown_sentence, markdown_table, markdown_text
from swapshot.plan.names import file_name
from swapshot.records import layout
from swapshot.records.files import digest_of
from swapshot.report.bug_parts import pair_facts, to_reproduce
from swapshot.verdicts.row import Verdict


def report_of(verdict: Verdict) -> Path | None:
    row = verdict.row
    if row.image != "mismatch":
        return None
    return layout.BUGS / f"wrong-picture-{file_name(row.case)}-{digest_of(row.case, row.backend)[:8]}.md"


def wrong_picture_report(verdict: Verdict) -> str:
    return "\n\n".join(_paragraphs(verdict)) + "\n"


def _paragraphs(verdict: Verdict) -> Iterator[str]:
    row, score, diagnosis = verdict.row, verdict.current.score, verdict.current.diagnosis
    assert score
    yield f"# {markdown_text(row.backend)} draws {markdown_text(row.case)} wrongly"
    yield markdown_sentence(score.cause)
    pictures = {
        title: path
        for title, path in (("Actual", row.actual), ("Golden", row.golden), ("Difference", row.diff))
        if path
    }
    links = (f"![]({quote(os.fsencode(_from_the_report(path)))})" for path in pictures.values())
    yield "\n".join(f"| {' | '.join(cells)} |" for cells in (pictures, ["---"] * len(pictures), links))
    attachments = [("To attach", path) for path in (*pictures.values(), row.log) if path]
    yield markdown_table(["Fact", "Value"], [fact for fact in (*pair_facts(verdict), *attachments) if fact[1]])
    if row.gl_errors:
        yield from ("## GL errors", markdown_code(row.gl_errors.split(" | ")))
    if diagnosis:
        yield from (
            "## Diagnosis",
            markdown_sentence(diagnosis.text),
            markdown_table(["Fact", "Value"], diagnosis.facts.items()),
        )
    yield from to_reproduce(verdict)


def _from_the_report(path: str) -> str:
    """On Windows no relative path leads to another drive."""
    return Path(path if Path(path).drive else os.path.relpath(path, layout.BUGS)).as_posix()
