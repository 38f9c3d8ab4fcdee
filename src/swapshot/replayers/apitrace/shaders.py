"""A program that does not link draws nothing, and the replay goes on without it."""

from pathlib import Path

from swapshot.replayers.logs import logged


def link_warnings(log: Path) -> tuple[str, ...]:
    if not (call := logged(log, rb"(?m)^(\d+): warning: link failed")):
        return ()
    reasons = (
        logged(log, rb"(?m)^\d+: warning: %s failed\n\d+: warning: (.{1,240})" % step).strip().removesuffix(".")
        for step in (b"link", b"compilation")
    )
    return (f"{': '.join(filter(None, [f'The link at call {call} failed on replay', *reasons]))}.",)
