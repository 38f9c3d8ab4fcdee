"""`swapshot doctor`."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from swapshot.checks.check import Check

_CAPTURE = "Also try a small capture on each backend and phone, and write swapshot-doctor.zip for a bug report."


def doctor(capture: Annotated[bool, typer.Option("--capture", help=_CAPTURE)] = False) -> None:
    """Check the tools, backends and phones that swapshot needs, and say how to fix each problem."""
    from swapshot.checks.workspace import all_checks
    from swapshot.run.location import WORKFLOW

    checks = list(all_checks(WORKFLOW / "examples"))
    _print(checks)
    if capture:
        checks += _try_captures(checks)
    raise typer.Exit(1 if any(check.level == "problem" for check in checks) else 0)


def _try_captures(checks: list["Check"]) -> list["Check"]:
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from swapshot.checks import bug_report
    from swapshot.checks.trial import trials
    from swapshot.host.processes import interrupt_on_termination
    from swapshot.run.location import WORKFLOW

    interrupt_on_termination()
    print("\nTrying a capture on each backend. Each takes a few seconds.", flush=True)
    with TemporaryDirectory(prefix="swapshot-") as folder:
        tried = list(trials(WORKFLOW / "examples", Path(folder)))
        _print(tried)
        bug_report.write_report(checks + tried, Path(folder))
    print(f"For a bug report, attach {bug_report.NAME.absolute()}. It holds logs, pictures and the backends' `env`.")
    return tried


def _print(checks: list["Check"]) -> None:
    from rich.table import Table
    from rich.text import Text

    from swapshot.escapes import printable
    from swapshot.report.console import console

    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(overflow="fold")
    for check in checks:
        style = {"ok": "green", "warning": "yellow", "problem": "bold red"}[check.level]
        table.add_row(Text(check.level, style), printable(check.subject), printable(check.finding))
        if check.remedy and check.level != "ok":
            table.add_row("", "", Text(printable(check.remedy), "bold"))
    console().print(table)
