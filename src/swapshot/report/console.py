"""The terminal, and the messages that end a command."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.text import Text

from swapshot.escapes import printable
from swapshot.records.errors import StepError, UsageError


def console(*, stderr: bool = False) -> Console:
    """A console on which text is never markup. A log file gets long lines."""
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = 200
    return screen


def print_mistakes(error: UsageError | StepError | OSError) -> int:
    """Tell the user what stopped a command, and give its exit code."""
    if isinstance(error, UsageError):
        lines = list(dict.fromkeys(error.args))
    elif isinstance(error, StepError):
        lines = [f"{error.failure.cause} {error.failure.finding.remedy}"]
    else:
        remedy = "Free some space and run again." if error.errno == errno.ENOSPC else "Check that path and its rights."
        lines = [f"{error.filename or Path.cwd()}: {error.strerror or error}. {remedy}"]
    screen = console(stderr=True)
    for line in lines:
        screen.print(Text.assemble(("error: ", "bold red"), printable(line)), soft_wrap=True)
    return 2 if isinstance(error, UsageError) else 1


@contextmanager
def explained() -> Iterator[None]:
    """End with a message where Snakemake or Python would print a traceback."""
    try:
        yield
    except (UsageError, OSError) as error:
        raise SystemExit(print_mistakes(error)) from None
