"""Errors grouped by their cause: failures.csv, and a bug report for each group and each wrong picture."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from swapshot.escapes import markdown_code, markdown_sentence, markdown_table, printable
from swapshot.plan.names import file_name
from swapshot.records import layout
from swapshot.records.errors import Failure
from swapshot.records.files import digest_of
from swapshot.report.bug_parts import pair_facts, to_reproduce, trace_hash
from swapshot.report.csv_files import write_csv
from swapshot.report.folder import Folder
from swapshot.report.wrong_pictures import report_of, wrong_picture_report
from swapshot.triage.signature import signature
from swapshot.verdicts.row import Verdict

_MOST_PAIRS = 50  # in a bug report; failures.csv names them all
_COLUMNS = (
    "signature",
    "count",
    "kind",
    "blame",
    "module",
    "entry_call",
    "cause",
    "remedy",
    "evidence",
    "cases",
    "backends",
    "devices",
    "report",
)


@dataclass(frozen=True)
class Group:
    signature: str
    failure: Failure  # of the first verdict, which stands for all
    verdicts: list[Verdict]

    @property
    def title(self) -> str:
        """The first failure with its real values, which the signature leaves out."""
        first, *others = dict.fromkeys(_described(verdict.failure) for verdict in self.verdicts if verdict.failure)
        return f"{first} (and {len(others):,} more like it)" if others else first

    @property
    def report(self) -> Path:
        return layout.BUGS / f"{file_name(self.failure.finding.kind)}-{digest_of(self.signature)[:8]}.md"


def _described(failure: Failure) -> str:
    finding = failure.finding
    what = finding.evidence or failure.cause
    if finding.module and finding.entry_call:
        what = f"{finding.module} in {finding.entry_call}"
    return f"{finding.kind} ({finding.blame}): {what}"


def group_failures(verdicts: Iterable[Verdict]) -> list[Group]:
    """The largest group first."""
    failures: dict[str, Failure] = {}
    members: dict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.failure:
            key = signature(verdict.failure.finding)
            failures.setdefault(key, verdict.failure)
            members[key].append(verdict)
    groups = [Group(key, failure, members[key]) for key, failure in failures.items()]
    return sorted(groups, key=lambda group: (-len(group.verdicts), group.signature))


def write_failures(groups: Sequence[Group], verdicts: Iterable[Verdict]) -> None:
    write_csv(
        layout.FAILURES,
        pd.DataFrame(map(_csv_row, groups), columns=_COLUMNS, dtype=object).map(lambda cell: printable(str(cell))),
    )
    folder = Folder(layout.BUGS)
    for group in groups:
        folder.write(group.report.name, bug_report(group).encode())
    for verdict in verdicts:
        if path := report_of(verdict):
            folder.write(path.name, wrong_picture_report(verdict).encode())
    folder.sweep()


def _csv_row(group: Group) -> list[object]:
    finding, rows = group.failure.finding, [verdict.row for verdict in group.verdicts]
    return [
        *(group.signature, len(rows), finding.kind, finding.blame, finding.module, finding.entry_call),
        *(group.failure.cause, finding.remedy, finding.evidence),
        *("|".join(sorted({getattr(row, name) for row in rows} - {""})) for name in ("case", "backend", "device")),
        group.report.as_posix(),
    ]


def bug_report(group: Group) -> str:
    return "\n\n".join(_paragraphs(group)) + "\n"


def _paragraphs(group: Group) -> Iterator[str]:
    first, finding = group.verdicts[0], group.failure.finding
    yield f"# {markdown_sentence(group.title)}"
    yield f"**Cause:** {markdown_sentence(group.failure.cause)}"
    yield markdown_table(["Fact", "Value"], [(label, value) for label, value in _facts(first, group.failure) if value])
    if finding.evidence:
        yield from ("## Evidence", markdown_code([finding.evidence]))
    if finding.stack:
        yield from ("## Stack", markdown_code(finding.stack))
    yield from to_reproduce(first)
    if finding.remedy:
        yield f"**Remedy:** {markdown_sentence(finding.remedy)}"
    if len(group.verdicts) > 1:
        yield f"## Seen in {len(group.verdicts):,} replays"
        yield markdown_table(
            ["Case", "Backend", "Device", "Driver", "Trace SHA-256", "Cause"],
            (
                (v.row.case, v.row.backend, v.row.device, v.row.renderer, trace_hash(v), v.row.cause)
                for v in group.verdicts[:_MOST_PAIRS]
            ),
            sentences=["Cause"],
        )
        if len(group.verdicts) > _MOST_PAIRS:
            yield f"And {len(group.verdicts) - _MOST_PAIRS:,} more."


def _facts(verdict: Verdict, failure: Failure) -> list[tuple[str, str]]:
    row, finding = verdict.row, failure.finding
    return [
        *pair_facts(verdict),
        *finding.facts.items(),
        ("Failed step", row.failed_step),
        ("Blame", finding.blame),
        ("Module", finding.module),
        ("Offset", finding.offset),
        ("Entered through", finding.entry_call),
        ("Called by", finding.caller),
        *(("To attach", path) for path in _attachments(verdict)),
    ]


def _attachments(verdict: Verdict) -> list[str]:
    """The log, and the replayer's parameters and result: paretrace's command line says nothing without them."""
    if not verdict.row.log:
        return []
    return [verdict.row.log, *map(Path.as_posix, sorted(Path(verdict.row.log).with_suffix("").glob("*.json")))]
