"""Command lines that a reader of a report can copy."""

import glob
import shlex
from collections.abc import Iterable

from swapshot.host.shell import shell_word
from swapshot.verdicts.row import Row, Verdict

_DIGEST_LENGTH = 16
_MOST_OFFERED = 20


def rerun_command(row: Row) -> str:
    return f"swapshot run --redo {selector(row)}"


def selector(row: Row) -> str:
    return f"--case {shell_word(glob.escape(row.case))} --backend {shell_word(row.backend)}"


def accept_option(row: Row) -> str:
    """What names this pair and its picture to `swapshot accept`, or "" if it has no picture to accept."""
    if row.actual and row.status in ("fail", "new", "xfail"):
        digest = shell_word(row.actual_sha256[:_DIGEST_LENGTH])
        return f"--pair {shell_word(row.case)} {shell_word(row.backend)} --sha256 {digest}"
    return ""


def accept_command(rows: Iterable[Row]) -> str:
    options = [option for row in rows if (option := accept_option(row))]
    return f"swapshot accept {' '.join(options)}" if options else ""


def accept_offer(rows: Iterable[Row]) -> tuple[str, str] | None:
    """A sentence and the command that follows it, which is kept short enough to copy.

    It leaves out pictures that are known to be wrong, because accepting one also clears its `expect`.
    """
    if not (offered := [row for row in rows if accept_option(row) and row.status != "xfail"]):
        return None
    which = f" (the first {_MOST_OFFERED} of {len(offered):,})" if len(offered) > _MOST_OFFERED else ""
    sentence = f"Look at the pictures of these pairs{which}. If they are right, make them the goldens:"
    return sentence, accept_command(offered[:_MOST_OFFERED])


def replay_commands(verdict: Verdict) -> list[str]:
    """What the replay ran, which needs no swapshot."""
    if verdict.failure and verdict.failure.commands:
        return list(verdict.failure.commands)
    replay = verdict.current.replay
    return [shlex.join(command) for command in replay.commands] if replay else []
