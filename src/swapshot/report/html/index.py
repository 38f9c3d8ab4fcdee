"""Write index.html, which holds the style, the scripts and one short entry for each pair."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from swapshot.plan.plan import Plan
from swapshot.records import layout
from swapshot.records.files import write_text
from swapshot.records.inquiries import TimingRecord
from swapshot.report.commands import accept_option
from swapshot.report.failures import Group
from swapshot.report.html.details import breaches_in, details_of
from swapshot.report.html.marks import baseline_marks
from swapshot.report.html.store import Store
from swapshot.verdicts.changes import KINDS, STOPS_RUN, Change, score_of
from swapshot.verdicts.gate import Gate
from swapshot.verdicts.row import STATUSES, Verdict

_PAGE = Path(__file__).with_name("page")
_INCLUDE = re.compile(r"/\* include (\S+) \*/")
_PAIRS_PER_FILE = 50  # of details
_TIMING_SHOWN = ("verdict", "ratio", "low", "high", "reference", "note")


def write_html(plan: Plan, gate: Gate, groups: Sequence[Group]) -> None:
    store = Store(layout.REPORT.with_name("files"), plan.hashes, plan.corpus.settings.limits.image_pixels)
    marks = baseline_marks(gate)
    report = {
        "result": gate.result,
        "headline": gate.headline,
        "doubts": gate.doubts,
        "rememberedBaseline": marks is not None and gate.changes is None and layout.LAST_BASELINE.as_posix(),
        "statuses": STATUSES,
        "changeKinds": KINDS,
        "stoppingKinds": STOPS_RUN,
        "removed": [(row.case, row.backend) for kind, row, _ in marks or () if kind == "removed"],
        "groups": [_group(group, store) for group in groups],
        "pairs": _entries(gate.verdicts, marks or [], groups, store),
    }
    data = msgspec.json.encode(report).decode().replace("<", r"\u003c")  # no text can end the script element

    def included(match: re.Match[str]) -> str:
        return data if match[1] == "data" else (_PAGE / match[1]).read_text("utf-8")

    write_text(layout.REPORT, _INCLUDE.sub(included, (_PAGE / "index.html").read_text("utf-8")))
    store.sweep()


def _group(group: Group, store: Store) -> dict[str, object]:
    return {
        "id": group.report.stem,
        "title": group.title,
        "remedy": group.failure.finding.remedy,
        "count": len(group.verdicts),
        "report": store.text(group.report.as_posix()),
    }


def _entries(
    verdicts: Sequence[Verdict], marks: Sequence[Change], groups: Sequence[Group], store: Store
) -> list[dict[str, object]]:
    group_of = {id(verdict): group for group in groups for verdict in group.verdicts}
    changes: dict[int, dict[str, str]] = defaultdict(dict)
    for kind, row, detail in marks:
        changes[id(row)][kind] = detail
    replays = [replay for verdict in verdicts if (replay := verdict.current.replay) and replay.actual]
    thumbnails = store.thumbnails({replay.actual_sha256: replay.actual for replay in replays})

    entries: list[dict[str, object]] = []
    for start in range(0, len(verdicts), _PAIRS_PER_FILE):
        batch = verdicts[start : start + _PAIRS_PER_FILE]
        details = store.value([details_of(verdict, store) for verdict in batch])
        for place, verdict in enumerate(batch):
            row, replay, group = verdict.row, verdict.current.replay, group_of.get(id(verdict))
            entries.append(
                {
                    "case": row.case,
                    "backend": row.backend,
                    "status": row.status,
                    "cause": row.cause,
                    "kind": row.kind,
                    "diagnosis": row.diagnosis,
                    "firstBadCall": row.first_bad_call,
                    "tags": verdict.pair.tags,
                    "flaky": row.expect == "flaky" and row.attempts,
                    "image": row.image,
                    "capture": row.capture,
                    "score": score_of(row),
                    "threshold": row.threshold,
                    "gates": [breach.gate for breach in breaches_in(verdict)],
                    "checksumDiffers": _checksum_differs(verdict),
                    "keywords": _keywords(verdict),
                    "thumbnail": replay and thumbnails.get(replay.actual_sha256),
                    "group": group and group.report.stem,
                    "changes": changes.get(id(row), {}),
                    "accept": accept_option(row),
                    "timing": _timing(verdict.current.timing),
                    "details": (details, place),
                }
            )
    return entries


def _checksum_differs(verdict: Verdict) -> bool:
    score, steps = verdict.current.score, verdict.pair.steps
    return bool(score and steps and score.checksum != steps.score.checksum.lower())


def _keywords(verdict: Verdict) -> str:
    """What the search finds a pair by, beside the other texts of its entry."""
    row, finding = verdict.row, verdict.failure and verdict.failure.finding
    crash = (finding.module, finding.entry_call, finding.caller) if finding else ()
    return " ".join(filter(None, (*crash, row.blame, row.evidence, row.remedy, row.device)))


def _timing(record: TimingRecord | None) -> dict[str, object] | None:
    return {key: getattr(record, key) for key in _TIMING_SHOWN} if record else None
