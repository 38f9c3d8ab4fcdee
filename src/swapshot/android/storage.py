"""What stays on a phone between jobs: traces, by content hash, and captures that wait to be pulled."""

from pathlib import Path

from swapshot.android.adb import Phone, script
from swapshot.android.errors import PhoneFaultError, PhoneUnfitError
from swapshot.android.facts import free_bytes
from swapshot.android.journal import HOME, Journal
from swapshot.records.errors import changed_meanwhile
from swapshot.records.files import sha256_of

TRACES = f"{HOME}/traces"
CAPTURES = f"{HOME}/captures"
_PARTIAL = f"{HOME}/partial"
HEADROOM = 256 * 2**20  # for the app's output, and for Android itself
_CAPTURE_MINUTES = 24 * 60


def cached_trace(journal: Journal, trace: Path, sha256: str, suffix: str) -> str:
    """The trace's path on the phone. It is pushed unless it is there; those used longest ago make room for it."""
    phone, path, size = journal.phone, f"{TRACES}/{sha256}{suffix}", trace.stat().st_size
    limit = int(phone.settings.cache_gb * 2**30)
    others = cached_traces(phone)
    present = others.pop(path, None) == size
    needed = HEADROOM + (0 if present else size) + (size if phone.settings.copy_trace else 0)
    if (free := free_bytes(phone)) is None:
        free = needed  # the push will tell
    while others and (free < needed or sum(others.values()) + (size if size <= limit else 0) > limit):
        oldest = next(iter(others))
        phone.must("rm", "-f", oldest)
        free += others.pop(oldest)
    if free < needed:
        cause = f"Phone {phone.serial} has {free // 2**20} MiB free, and this replay needs {needed // 2**20} MiB."
        raise PhoneUnfitError(phone.serial, cause, kind="device-full", remedy="Free some space on the phone.")
    if size > limit or not (present or phone.settings.cache_trace):
        journal.will_remove(path)
    if not present:
        push_checked(journal, trace, sha256, path)
    phone.must("touch", path)
    return path


def cached_traces(phone: Phone) -> dict[str, int]:
    """Sizes by path, from the one used longest ago."""
    listing = phone.ask(*script(f'cd {TRACES} && stat -c "%s %n" $(ls -tr)')).out
    return {f"{TRACES}/{name}": int(size) for size, name in (line.split(" ", 1) for line in listing.splitlines())}


def push_checked(journal: Journal, source: Path, sha256: str, path: str) -> None:
    """The file appears under its name only once its hash is right."""
    phone = journal.phone
    journal.will_remove(_PARTIAL)
    phone.push(source, _PARTIAL)
    if phone.sha256_of(_PARTIAL) != sha256:
        if sha256_of(source) != sha256:
            raise changed_meanwhile(str(source))
        cause = f"{source.name} was damaged on its way to phone {phone.serial}."
        raise PhoneFaultError(phone.serial, cause, kind="device-unreachable", remedy="Try another cable or port.")
    _move(phone, _PARTIAL, path)


def keep_capture(journal: Journal, made: str, owner: str) -> tuple[str, str]:
    """Copy a capture to where it outlasts the clean-up, in place of the owner's last. Returns its path and hash."""
    phone = journal.phone
    phone.must(*script(f'rm -f {CAPTURES}/"$1"-*', owner))
    journal.will_remove(_PARTIAL)
    journal.will_remove(made)  # not by `mv`, or a file that cannot be deleted would cost the capture
    size = phone.size_of(made) or 0
    phone.must("cp", made, _PARTIAL, size=size)
    if phone.size_of(_PARTIAL) != size:  # toybox's `cp` exits 0 on a full disk
        raise phone.refusal(f"copy {made}", "No space left on device")
    sha256 = phone.sha256_of(_PARTIAL)
    path = f"{CAPTURES}/{owner}-{sha256[:16]}.rdc"
    _move(phone, _PARTIAL, path)
    return path, sha256


def waiting_captures(phone: Phone) -> list[str]:
    return [f"{CAPTURES}/{name}" for name in phone.ask("ls", CAPTURES).out.splitlines()]


def drop_old_captures(phone: Phone) -> None:
    """Nobody is coming for a capture that has lain for a day. If they do, it is replayed."""
    phone.ask("find", CAPTURES, "-type", "f", "-mmin", f"+{_CAPTURE_MINUTES}", "-delete")


def _move(phone: Phone, source: str, target: str) -> None:
    reply = phone.ask(*script('mkdir -p "${2%/*}" && mv "$1" "$2"', source, target))
    if reply.code:
        raise phone.refusal(f"move {source}", reply.text)
