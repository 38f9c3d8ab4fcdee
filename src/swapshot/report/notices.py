"""What a reader of a summary should know, though it stops no merge."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from swapshot.records.errors import Kind
from swapshot.verdicts.changes import Change
from swapshot.verdicts.row import Row

_MOST_NAMED = 5


def changes_of_pairs(changes: Sequence[Change]) -> list[Change]:
    """Those that are listed pair by pair, and not told in a notice."""
    return [change for change in changes if change.kind != "other renderer"]


def renderer_notices(changes: Sequence[Change]) -> Iterator[str]:
    """One for each backend."""
    details: dict[str, dict[str, None]] = defaultdict(dict)
    for kind, row, detail in changes:
        if kind == "other renderer":
            details[row.backend][detail] = None
    for backend, own in details.items():
        yield f"The renderer of {backend} differs from the baseline's: {_some(list(own), '; ')}."


def skip_notices(rows: Sequence[Row]) -> Iterator[str]:
    """What is skipped though the table does not ask for that."""
    handled = {row.case for row in rows if row.status != "skipped" or row.expect == "skip"}
    reasons: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        if row.status == "skipped" and row.expect != "skip":
            reasons[row.case].add("" if row.kind == Kind.OTHER_FORMAT else row.cause)
    left_out: dict[str, list[str]] = defaultdict(list)
    for case, own in reasons.items():
        for reason in own - {""}:
            left_out[reason].append(case)
    for reason, cases in left_out.items():
        yield f"Left out: {_some(cases, ', ')}. {reason}"
    if cases := [case for case, own in reasons.items() if case not in handled and own == {""}]:
        yield f"Nothing checks {_some(cases, ', ')} here, because none of these backends replays the trace's format."


def flaky_notices(rows: Sequence[Row]) -> Iterator[str]:
    """Their passes prove less than the others', so they are never passed over in silence."""
    flaky = sorted(
        (row for row in rows if row.expect == "flaky" and row.attempts), key=lambda row: -(row.attempts or 0)
    )
    if flaky:
        listed = [f"{row.case} on {row.backend} ({row.status} at attempt {row.attempts})" for row in flaky]
        yield f"Marked as flaky: {_some(listed, ', ')}."


def offset_notices(rows: Sequence[Row]) -> Iterator[str]:
    """Where RenderDoc's frame numbers were found to differ from the trace's."""
    offsets: dict[str, set[int]] = defaultdict(set)
    for row in rows:
        if row.capture == "valid" and row.capture_frame is not None and row.target_swap is not None:
            offsets[f"{row.backend} on {row.device}" if row.device else row.backend].add(
                row.capture_frame - row.target_swap
            )
    for place, found in offsets.items():
        if found != {0}:
            listed = " or ".join(f"{offset:+}" if offset else "0" for offset in sorted(found))
            yield f"With {place}, RenderDoc's frame has an offset of {listed} from the target swap."


def _some(texts: list[str], separator: str) -> str:
    more = len(texts) - _MOST_NAMED
    return separator.join(texts[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
