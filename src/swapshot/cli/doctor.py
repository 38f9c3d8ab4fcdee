"""`swapshot doctor`."""

import typer


def doctor() -> None:
    """Check tools, RenderDoc, backends and devices, and say how to mend each gap."""
    from rich.table import Table
    from rich.text import Text

    from swapshot.checks.workspace import all_checks
    from swapshot.escapes import printable
    from swapshot.report.console import console

    checks = list(all_checks())
    table = Table.grid(padding=(0, 2))
    for _ in range(3):
        table.add_column(overflow="fold")
    for check in checks:
        style = {"ok": "green", "warning": "yellow", "problem": "bold red"}[check.level]
        table.add_row(Text(check.level, style), printable(check.subject), printable(check.finding))
        if check.remedy and check.level != "ok":
            table.add_row("", "", Text(printable(check.remedy), "bold"))
    console().print(table)
    raise typer.Exit(1 if any(check.level == "problem" for check in checks) else 0)
