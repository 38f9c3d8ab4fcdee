"""What the attached phones say about a backend, before any job."""

import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from swapshot.android import apps, facts, layer, storage
from swapshot.android.adb import Phone
from swapshot.android.builds import builds_of, systems_in
from swapshot.android.errors import NoPhoneError, PhoneError
from swapshot.android.lease import identity, reachable
from swapshot.android.recovery import recover
from swapshot.records.errors import StepError, UsageError
from swapshot.records.outputs import CaptureRecord
from swapshot.records.phones import Phones
from swapshot.replayers.app import as_app
from swapshot.replayers.protocol import Replayer


@dataclass(frozen=True)
class Pool:
    serials: tuple[str, ...] = ()  # usable now, one for each phone
    listed: tuple[str, ...] = ()  # under `devices`; none for `any`
    builds: dict[str, str] = field(default_factory=dict)
    unknown_build: str = ""  # why the build under test cannot be known
    captures: dict[str, list[str]] = field(default_factory=dict)  # that wait on each phone that answered

    def changed(self, builds: dict[str, str]) -> str:
        """What is known to differ from the builds that a replay saw, for a message, or ""."""
        if any(self.builds.get(key, build) != build for key, build in builds.items()):
            return "the phone's software"
        theirs, attached = (systems_in(each) for each in (builds, self.builds))
        unlisted = self.listed and not theirs.keys() <= set(self.listed)
        unlike = self.serials and attached and not set(theirs.values()) <= set(attached.values())
        return "the set of phones" if unlisted or unlike else ""

    def lost(self, record: CaptureRecord) -> bool:
        """Whether a capture that was not yet pulled is known to be gone from its phone."""
        return record.device in self.captures and record.capture.path not in self.captures[record.device]


@dataclass(frozen=True)
class _Answer:
    serial: str
    identity: str
    builds: dict[str, str]
    captures: list[str]


def survey(phones: Phones, replayer: Replayer) -> Pool:
    """Ask every phone, changing nothing on it. A pool of mixed GPUs raises UsageError."""
    settings = as_app(replayer, phones)[1]
    answers, errors = _ask_all(settings)
    usable = [answer for answer in answers if settings.apk or "apk" in answer.builds]
    if len(gpus := _serials_by("gpu", usable)) > 1:
        raise UsageError(
            f"A backend's phones have different GPUs: {_listing(gpus)}. "
            "Make it one backend for each, and list its serials under `devices`."
        )
    builds = {key: build for answer in usable for key, build in answer.builds.items() if key != "apk"}
    apks = {settings.apk_sha256: []} if settings.apk else _serials_by("apk", usable)
    if len(apks) == 1:
        builds["apk"] = next(iter(apks))
    errors += [
        apps.not_installed(Phone(one.serial, settings), settings.package) for one in answers if one not in usable
    ]
    return Pool(
        serials=tuple({answer.identity: answer.serial for answer in usable}.values()),
        listed=phones.serials,
        builds=builds,
        unknown_build=_why_unknown(apks, errors, settings.package),
        captures={answer.serial: answer.captures for answer in answers},
    )


def restore(phones: Phones) -> None:
    """Undo what a killed run left on these phones, and drop the captures that nobody came for."""
    for recovery in recover(phones):
        for problem in recovery.problems:
            print(problem, file=sys.stderr)


def _ask_all(settings: Phones) -> tuple[list[_Answer], list[StepError]]:
    try:
        phones = [Phone(serial, settings) for serial in reachable(settings)]
    except NoPhoneError as error:
        return [], [error]
    with ThreadPoolExecutor(len(phones)) as threads:
        replies = list(threads.map(_ask, phones))
    return [one for one in replies if isinstance(one, _Answer)], [one for one in replies if isinstance(one, StepError)]


def _ask(phone: Phone) -> _Answer | PhoneError:
    try:
        system = facts.system(phone)
        apk = "" if phone.settings.apk else apps.apk_sha256(phone, phone.settings.package)
        builds = builds_of(phone, system, apk, layer.find(phone, system))
        return _Answer(phone.serial, identity(phone), builds, storage.waiting_captures(phone))
    except PhoneError as error:
        return error


def _serials_by(key: str, answers: list[_Answer]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for answer in answers:
        if key in answer.builds:
            groups.setdefault(answer.builds[key], []).append(answer.serial)
    return groups


def _listing(groups: dict[str, list[str]]) -> str:
    return "; ".join(f"{value} on {', '.join(serials)}" for value, serials in groups.items())


def _why_unknown(apks: dict[str, list[str]], errors: list[StepError], package: str) -> str:
    if len(apks) > 1:
        listing = _listing({sha256[:8]: serials for sha256, serials in apks.items()})
        return f"The phones have different builds of {package} ({listing}). Set the backend's `apk` to the one to test."
    if apks:
        return ""
    return f"The build under test is unknown. {errors[0]} {errors[0].failure.finding.remedy}"
