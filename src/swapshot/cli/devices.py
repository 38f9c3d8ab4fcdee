"""`swapshot devices`."""

from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from swapshot.records.phones import Phones


def devices(
    restore: Annotated[bool, typer.Option("--restore", help="First undo what a killed run left on them.")] = False,
) -> None:
    """List the phones, say how to mend what keeps them from replaying, and undo what a killed run left."""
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

    worked = True
    for phones in {phones.adb_server: replace(phones, serials=()) for phones in pools}.values():
        for recovery in recover(phones):
            done = "a running job is using it, and will restore it" if recovery.busy else f"{recovery.undone} undone"
            print(f"Restoring {recovery.serial}: {done}.", *recovery.problems, sep="\n")
            worked &= not recovery.problems
    return worked
