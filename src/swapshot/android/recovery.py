"""Finish the clean-up of runs that were killed or cut off."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from swapshot.android.adb import Phone
from swapshot.android.errors import NoPhoneError, PhoneError
from swapshot.android.journal import pending, restore
from swapshot.android.lease import identity, reachable
from swapshot.android.marks import clear, locked
from swapshot.android.storage import drop_old_captures
from swapshot.records.phones import Phones


class Recovery(Struct, frozen=True):
    serial: str
    undone: int = 0
    busy: bool = False  # its journal belongs to a live job
    problems: tuple[str, ...] = ()


def recover(settings: Phones) -> list[Recovery]:
    """Restore each of these phones that is attached and free."""
    with contextlib.suppress(NoPhoneError), ThreadPoolExecutor() as threads:
        return list(threads.map(_recover, [Phone(serial, settings) for serial in reachable(settings)]))
    return []


def _recover(phone: Phone) -> Recovery:
    try:
        with locked(identity(phone)) as free:
            if not free:
                return Recovery(phone.serial, busy=True)
            drop_old_captures(phone)
            changes = len(pending(phone))
            problems = restore(phone)
    except PhoneError as error:
        return Recovery(phone.serial, problems=(str(error),))
    clear(phone.serial, "aside")  # someone may have mended it since
    return Recovery(phone.serial, undone=changes - len(problems), problems=tuple(problems))
