"""`swapshot devices`, and what `doctor` says about phones."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swapshot.cli.doctor import Check
from swapshot.records import layout
from swapshot.records.errors import StepError

if TYPE_CHECKING:
    from swapshot.records.phones import Phones
    from swapshot.records.specs import Backend


def devices(
    restore: Annotated[bool, typer.Option("--restore", help="First undo what a killed run left on them.")] = False,
) -> None:
    """List the phones, say how to mend what keeps them from replaying, and undo what a killed run left."""
    from swapshot.report.escapes import printable
    from swapshot.report.terminal import console

    screen, backends = console(), _phone_backends()
    restored = not restore or _restore([backend.phones for backend in backends if backend.phones])
    subject = None
    for check in (check for backend in backends for check in phone_checks(backend)):
        if check.subject != subject:
            subject = check.subject
            screen.print(printable(subject), style="bold")
        screen.print(f"  {check.level:8} {printable(check.finding)}")
        if check.level != "ok":
            screen.print(f"  {'':8} {printable(check.remedy)}", style="bold")
    raise typer.Exit(0 if restored else 1)


def phone_checks(backend: "Backend") -> Iterator[Check]:
    """For a backend that has `phones`."""
    from swapshot.android.inspection import inspect
    from swapshot.renderdoc import install
    from swapshot.replayers.app import as_app
    from swapshot.replayers.registry import replayer_named

    assert backend.phones
    version = ""
    with contextlib.suppress(StepError):  # `doctor` tells of that
        version = install.version(install.find(backend.renderdoc))
    for serial, remark in inspect(as_app(replayer_named(backend.replayer), backend.phones)[1], version):
        subject = f"{serial} for {backend.name}" if serial else backend.name
        yield Check(remark.level, subject, remark.finding, remark.remedy)


def _phone_backends() -> list["Backend"]:
    """The workspace's, with those that see the same phones and app as one; without any, MobileGL on every phone."""
    from swapshot.corpus.load import load_settings
    from swapshot.plan.backends import renderdoc_settings
    from swapshot.records.files import sha256_of
    from swapshot.records.phones import Phones
    from swapshot.records.specs import Backend, RenderDocSettings

    alike: dict[tuple[str, Phones, RenderDocSettings], list[str]] = {}
    if layout.CONFIG.exists():
        settings = load_settings()
        for name, own in settings.backends.items():
            if phones := own.phones(sha256_of(Path(own.apk)) if Path(own.apk).is_file() else ""):
                alike.setdefault((own.replayer, phones, renderdoc_settings(settings, own)), []).append(name)
    return [
        Backend(name=", ".join(names), replayer=replayer, phones=phones, renderdoc=renderdoc)
        for (replayer, phones, renderdoc), names in alike.items()
    ] or [Backend(name="MobileGL", replayer="mobilegl", phones=Phones())]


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
