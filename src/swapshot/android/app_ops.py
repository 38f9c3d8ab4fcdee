"""Android's app operations, which can bar an app from what its permissions allow."""

import re

from swapshot.android.adb import script
from swapshot.android.journal import Journal, Undo

# The app may be uninstalled by then, and a phone that refused the change would refuse its undoing too.
# Without --user, `appops` means whoever is in front by then.
_RESTORE = 'appops get --user 0 "$1" "$2" 2>&1 | grep -Eq "No UID|^$3" || { shift 3; appops set --user 0 "$@"; }'


def allow(journal: Journal, package: str, operations: tuple[str, ...]) -> None:
    """A refusal is left for the app to meet: swapshot's own files lie where it needs no leave."""
    for operation in operations:
        _allow(journal, package, operation, of_uid=True)
        # The uid's mode overrides the package's, but Android deletes it when it is set to the operation's default.
        _allow(journal, package, operation, of_uid=False)


def _allow(journal: Journal, package: str, operation: str, *, of_uid: bool) -> None:
    modes = journal.phone.ask("appops", "get", "--user", "0", package, operation).out
    head = f"Uid mode: {operation}" if of_uid else f"({operation}|Default mode)"
    entry = re.search(rf"^{head}: (?P<mode>\w+)", modes, re.MULTILINE)
    if entry and entry["mode"] != "allow":
        target = (*(["--uid"] if of_uid else []), package, operation)
        restore = script(_RESTORE, package, operation, f"{head}: {entry['mode']}", *target, entry["mode"])
        journal.note(Undo(f"restore {operation} of {package}", restore))
        journal.phone.do("appops", "set", "--user", "0", *target, "allow")
