"""`swapshot devices`."""

from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from swapshot.records.phones import Phones

_RESTORE = "Before listing the phones, undo the changes that an interrupted run left on them."


def devices(restore: Annotated[bool, typer.Option("--restore", help=_RESTORE)] = False) -> None:
    """List the attached phones, with anything that keeps them from replaying and how to fix it."""
    from swapshot.checks.phones import apk_checks, phone_backends, phone_checks
    from swapshot.escapes import printable
    from swapshot.report.console import console

    screen, backends = console(), phone_backends()
    restored = not restore or _restore([backend.phones for backend in backends if backend.phones])
    subject = None
    for check in chain(apk_checks(), *map(phone_checks, backends)):
        if check.subject != subject:
            subject = check.subject
            screen.print(printable(subject), style="bold")
        screen.print(f"  {check.level:8} {printable(check.finding)}")
        if check.level != "ok" and check.remedy:
            screen.print(f"  {'':8} {printable(check.remedy)}", style="bold")
    raise typer.Exit(0 if restored else 1)


def _restore(pools: list["Phones"]) -> bool:
    """Restore every phone of these pools' adb servers, and say whether that worked."""
    from msgspec.structs import replace

    from swapshot.android.recovery import recover
    from swapshot.editing.wording import counted

    worked = True
    for phones in {phones.adb_server: replace(phones, serials=()) for phones in pools}.values():
        for recovery in recover(phones):
            undone = f"undid {counted(recovery.undone, 'change')}"
            done = "a running job is using it, and will restore it" if recovery.busy else undone
            print(f"Restoring {recovery.serial}: {done}.", *recovery.problems, sep="\n")
            worked &= not recovery.problems
    return worked
