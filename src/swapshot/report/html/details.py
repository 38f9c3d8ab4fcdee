"""All that the page shows about one pair. page/pair.js reads it."""

from swapshot.host.shell import shell_word
from swapshot.host.system import IS_WINDOWS
from swapshot.images.wording import describe_breach
from swapshot.records.diagnosis import DiagnosisRecord
from swapshot.records.outputs import Breach
from swapshot.report.commands import replay_commands, rerun_command, selector
from swapshot.report.failures import bug_report, group_failures
from swapshot.report.html.store import Store
from swapshot.report.wrong_pictures import report_of
from swapshot.verdicts.row import Verdict


def breaches_in(verdict: Verdict) -> tuple[Breach, ...]:
    score = verdict.current.score
    return score.comparison.breaches if score and score.comparison else ()


def details_of(verdict: Verdict, store: Store) -> dict[str, object]:
    row, current, steps = verdict.row, verdict.current, verdict.pair.steps
    if not steps:
        return {"row": row, "pictures": {}, "commands": {}, "texts": []}
    return {
        "row": row,
        "source": steps.replay.source,
        "trace": mapped.trace if (mapped := current.replay or current.map_swap) else None,
        "replayed": bool(current.replay),
        "windowPart": current.replay and current.replay.window_part,
        "criteria": steps.score.criteria,
        "goldens": steps.score.goldens,
        "checksum": steps.score.checksum,
        "score": current.score,
        "breaches": [describe_breach(breach) for breach in breaches_in(verdict)],
        "validation": current.validate_capture,
        "finding": verdict.failure and verdict.failure.finding,
        "pictures": _pictures(verdict, steps.score.goldens, store),
        "diagnosis": current.diagnosis and _diagnosis(current.diagnosis, store),
        "commands": _commands(verdict),
        "texts": [
            *_texts(store, ("Replay log", row.log), ("Capture manifest", row.rdc and f"{row.rdc}.json")),
            *_bug_reports(verdict, store),
            *_texts(store, ("Reproducer", current.repro.report if current.repro else "")),
        ],
    }


def _bug_reports(verdict: Verdict, store: Store) -> list[dict[str, str]]:
    """An error gets a report of its own, because its group's file in results/bugs/ describes the first pair."""
    if verdict.failure:
        (alone,) = group_failures([verdict])
        return [{"title": "Bug report", "path": "", "key": store.value(bug_report(alone))}]
    path = report_of(verdict)
    return _texts(store, ("Bug report", path.as_posix())) if path else []


def _pictures(verdict: Verdict, goldens: tuple[str, ...], store: Store) -> dict[str, str]:
    row, replay = verdict.row, verdict.current.replay
    if not replay or not replay.actual:
        return {}
    golden = row.golden or next(iter(goldens), "")  # scoring may have failed on it, as for its size
    return {
        "golden": golden and store.picture(golden),
        "actual": store.picture(replay.actual, replay.actual_sha256),
        "diff": row.diff and store.picture(row.diff),
    }


def _diagnosis(record: DiagnosisRecord, store: Store) -> dict[str, object]:
    return {
        "text": record.text,
        "first_bad_call": record.first_bad_call,
        "facts": list(record.facts.items()),
        "pictures": [{"title": one.title, "key": key} for one in record.pictures if (key := store.picture(one.path))],
        "texts": _texts(store, *((file.title, file.path) for file in record.files)),
        "commands": record.commands,
    }


def _texts(store: Store, *files: tuple[str, str]) -> list[dict[str, str]]:
    return [{"title": title, "path": path, "key": key} for title, path in files if path and (key := store.text(path))]


def _commands(verdict: Verdict) -> dict[str, str]:
    row = verdict.row
    undiagnosed = row.image == "mismatch" and not verdict.current.diagnosis
    mapped = verdict.current.replay or verdict.current.map_swap
    has_crashed = verdict.failure and verdict.failure.finding.module
    can_be_cut = mapped and mapped.trace.format == "apitrace" and (row.image == "mismatch" or has_crashed)
    return {
        "minimize": f"swapshot minimize {selector(row)}" if can_be_cut and not row.repro else "",
        "rerun": rerun_command(row),
        "diagnose": f"swapshot diagnose {selector(row)}" if undiagnosed else "",
        "capture": row.rdc and f"{'start' if IS_WINDOWS else 'qrenderdoc'} {shell_word(row.rdc)}",
        "replay": "\n".join(replay_commands(verdict)),
    }
