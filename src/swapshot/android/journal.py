"""Changes to a phone, each with its undo written down first.

The journal lies on the phone, so that any host can finish the clean-up of a run that was killed or cut off.
"""

import contextlib
import textwrap
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from swapshot.android.adb import Phone, script
from swapshot.android.errors import PhoneUnfitError

HOME = "/data/local/tmp/swapshot"
_JOURNAL = f"{HOME}/journal"

_FIRST_MISSING_FOLDER = 'p=$1; while [ ! -e "${p%/*}/" ]; do p=${p%/*}; done; echo "$p"'
# The folders above it go only if nothing else has come to lie in them.
_REMOVE_UP_TO = 'rm -rf "$1" && p=$1 && while [ "$p" != "$2" ]; do p=${p%/*}; rmdir "$p" || true; done'
_REMOVE_ALL_BUT = (
    'cd "$1" || exit 0; shift; for f in *; do'
    ' for old in "$@"; do [ "$f" = "$old" ] && continue 2; done; rm -rf "./$f" || exit; done'
)
_SETTINGS_REMEDY = (
    "In its developer options, turn on 'USB debugging (Security settings)' (Xiaomi) or"
    " 'Disable permission monitoring' (OPPO, Realme). Or set `capture: never`."
)


class Undo(Struct, frozen=True):
    what: str  # completes "could not ..."
    argv: tuple[str, ...]  # exits 0 once it is undone, and may run twice
    removes_files: bool = False


class Journal:
    """Only the holder of the phone's lease may use it."""

    def __init__(self, phone: Phone) -> None:
        self.phone = phone

    def note(self, *undos: Undo) -> None:
        """Call this before the change. Undos run in reverse order."""
        # Each entry starts its own line, even after one that was cut. Settings outlive a power loss, so must this.
        append = f'mkdir -p {HOME} && printf "\\n%s" "$@" >>{_JOURNAL} && {{ fsync {_JOURNAL} || true; }}'
        reply = self.phone.ask(*script(append, *(msgspec.json.encode(undo).decode() for undo in undos)))
        if reply.code:
            raise self.phone.refusal("write swapshot's journal", reply.text)

    def will_remove(self, path: str) -> None:
        self.note(Undo(f"remove {path}", ("rm", "-rf", path), removes_files=True))

    def will_remove_from_app(self, package: str, path: str) -> None:
        # It may be uninstalled by then.
        remove = script('! run-as "$1" sh -c : || run-as "$1" rm -rf "$2"', package, path)
        self.note(Undo(f"remove {path}", remove, removes_files=True))

    def will_stop(self, package: str) -> None:
        self.note(Undo(f"stop {package}", ("am", "force-stop", package)))

    def will_remove_new_files(self, folder: str) -> None:
        """For a folder in which another program chooses the names."""
        listing = self.phone.ask(*script('ls -d "$1" >/dev/null && cd "$1" && printf /%s/ *', folder))
        if not listing.code:
            argv = script(_REMOVE_ALL_BUT, folder, *filter(None, listing.out.split("/")))
            self.note(Undo(f"remove the new files in {folder}", argv, removes_files=True))
        elif "No such file" in listing.err:
            top = self.phone.must(*script(_FIRST_MISSING_FOLDER, folder))
            self.note(Undo(f"remove {folder}", script(_REMOVE_UP_TO, folder, top), removes_files=True))

    def set_settings(self, wanted: dict[str, str | None]) -> None:
        """Write global settings; None deletes. Those that are right are left alone: some phones refuse all writes."""
        present = _present_settings(self.phone, wanted)
        for key, value in wanted.items():
            if present.get(key) != value:
                self._change(f"the setting {key}", _put_setting(key, value), _put_setting(key, present.get(key)))

    def set_properties(self, wanted: dict[str, str]) -> None:
        for key, value in wanted.items():
            if (present := self.phone.must("getprop", key)) != value:
                self._change(f"the property {key}", _put_property(key, value), _put_property(key, present))

    def _change(self, name: str, do: tuple[str, ...], undo: tuple[str, ...]) -> None:
        self.note(Undo(f"restore {name}", undo))
        if (reply := self.phone.do(*do)).code:
            raise PhoneUnfitError(
                self.phone.serial,
                f"Phone {self.phone.serial} refused to change {name}.",
                kind="settings-refused",
                remedy=_SETTINGS_REMEDY,
                evidence=reply.text,
            )


def pending(phone: Phone) -> list[Undo]:
    undos = []
    for line in phone.ask("cat", _JOURNAL).out.split("\n"):
        with contextlib.suppress(msgspec.DecodeError):  # a cut entry, whose change was never made
            undos.append(msgspec.json.decode(line, type=Undo))
    return undos


def restore(phone: Phone, *, keep_files: bool = False, keep_state: bool = False) -> list[str]:
    """Undo what the journal holds, and say what could not be undone. That, and what is kept, stays for next time."""
    left: list[Undo] = []
    problems = []
    for undo in reversed(pending(phone)):
        if keep_files if undo.removes_files else keep_state:
            left.insert(0, undo)
        elif (reply := phone.ask(*undo.argv)).code:
            left.insert(0, undo)
            reason = textwrap.shorten(reply.text, 200) or "it had no effect"
            problems.append(f"Phone {phone.serial} could not {undo.what}: {reason}")
    if left:
        lines = dict.fromkeys(msgspec.json.encode(undo).decode() for undo in left)
        phone.ask(*script(f'printf "\\n%s" "$@" >{_JOURNAL}.new && mv {_JOURNAL}.new {_JOURNAL}', *lines))
    else:
        phone.ask(*script(f"rm -f {_JOURNAL}; rmdir {HOME}/*/ {HOME}"))  # those that are empty
    return problems


def _present_settings(phone: Phone, keys: Iterable[str]) -> dict[str, str]:
    """`list` is the better source, because `get` prints "null" for an absent key too."""
    listing = phone.ask("settings", "list", "global")
    if not listing.code and "=" in listing.out:
        return {key: value for key, _, value in (line.partition("=") for line in listing.out.splitlines())}
    return {key: value for key in keys if (value := phone.must("settings", "get", "global", key)) != "null"}


def _put_setting(key: str, value: str | None) -> tuple[str, ...]:
    """The read-back decides, because a refused write may exit 0."""
    if value is None:
        return script('settings delete global "$1"; [ "$(settings get global "$1")" = null ]', key)
    return script('settings put global "$1" "$2"; [ "$(settings get global "$1")" = "$2" ]', key, value)


def _put_property(key: str, value: str) -> tuple[str, ...]:
    return script('setprop "$1" "$2"; [ "$(getprop "$1")" = "$2" ]', key, value)
