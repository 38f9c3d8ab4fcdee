"""Android's app operations, which can bar an app from what its permissions allow."""

import re

from swapshot.android.adb import script
from swapshot.android.journal import Journal, Undo

# The app may be uninstalled by then, and a phone that refused the change would refuse its undoing too.
_RESTORE = '! appops get "$1" "$2" | grep -q "^$2: allow" || appops set "$1" "$2" "$3"'


def allow(journal: Journal, package: str, operations: tuple[str, ...]) -> None:
    """A refusal is left for the app to meet: swapshot's own files lie where it needs no leave."""
    for operation in operations:
        modes = journal.phone.ask("appops", "get", package, operation).out
        entry = re.search(rf"^(?:{operation}|Default mode): (\w+)", modes, re.MULTILINE)
        if entry and entry[1] != "allow":
            journal.note(Undo(f"restore {operation} of {package}", script(_RESTORE, package, operation, entry[1])))
            journal.phone.do("appops", "set", package, operation, "allow")
