"""A backend's `forbid_log` and `require_log`. They are applied to the kept log, so a change replays nothing."""

import re
from collections.abc import Sequence
from pathlib import Path

from swapshot.records.errors import Failure, step_error

_LONGEST_QUOTE = 240


def breach_in(log: Path, forbidden: Sequence[str], required: Sequence[str]) -> Failure | None:
    if not forbidden and not required:
        return None
    banned, awaited = [*map(re.compile, forbidden)], [*map(re.compile, required)]
    with log.open(encoding="utf-8", errors="replace") as lines:
        # Our own command lines name the backend's settings, which proves nothing about the replay.
        for line in (line.rstrip("\n") for line in lines if not line.startswith("$ ")):
            if found := next(filter(None, (pattern.search(line) for pattern in banned)), None):
                start = max(found.start() - _LONGEST_QUOTE // 2, 0)
                return step_error(
                    f"The replay's log has a line that matches `{found.re.pattern}`, which `forbid_log` forbids.",
                    kind="log-forbidden",
                    blame="unknown",
                    remedy="Fix what that line reports. If it is harmless, change the backend's `forbid_log`.",
                    evidence=line[start : start + _LONGEST_QUOTE].strip(),
                ).failure
            awaited = [pattern for pattern in awaited if not pattern.search(line)]
    if not awaited:
        return None
    return step_error(
        f"The replay's log has no line that matches `{awaited[0].pattern}`, which `require_log` requires.",
        kind="log-required",
        blame="unknown",
        remedy="Check that the replay takes the path that it should. If it does, change the backend's `require_log`.",
    ).failure
