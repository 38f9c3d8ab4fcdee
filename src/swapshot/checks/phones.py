"""What stands between a backend's phones and a replay."""

import contextlib
from collections.abc import Iterator

from swapshot.android.inspection import inspect
from swapshot.checks.check import Check
from swapshot.corpus.load import load_settings
from swapshot.plan.apks import apk_mistakes, phones_of
from swapshot.records import layout
from swapshot.records.errors import StepError
from swapshot.records.hashes import FileHashes
from swapshot.records.phones import Phones
from swapshot.records.specs import Backend, RenderDocSettings
from swapshot.renderdoc import install, launch
from swapshot.replayers.app import as_app
from swapshot.replayers.registry import needs_vulkan, replayer_named, replayers_by_mode


def phone_checks(backend: Backend) -> Iterator[Check]:
    """For a backend that has `phones`."""
    assert backend.phones
    version = ""
    with contextlib.suppress(StepError):  # `doctor` tells of that
        version = launch.version(install.find(backend.renderdoc))
    phones = as_app(replayer_named(backend.replayer), backend.phones)[1]
    for serial, remark in inspect(phones, version, needs_vulkan(backend)):
        subject = f"{serial} for {backend.name}" if serial else backend.name
        yield Check(remark.level, subject, remark.finding, remark.remedy)


def apk_checks() -> Iterator[Check]:
    """For `devices`, which makes no plan that would tell of these."""
    if layout.CONFIG.exists():
        hashes = FileHashes()
        for name, own in load_settings().backends.items():
            yield from (Check("problem", name, text) for text in apk_mistakes(name, phones_of(own, hashes), hashes))


def phone_backends() -> list[Backend]:
    """The workspace's, with those that see the same phones and app as one; without any, `capture`'s, on every phone."""
    alike: dict[tuple[str, Phones, RenderDocSettings], list[str]] = {}
    if layout.CONFIG.exists():
        settings, hashes = load_settings(), FileHashes()
        for name, own in settings.backends.items():
            if phones := phones_of(own, hashes):
                alike.setdefault((own.replayer, phones, settings.renderdoc_of(own)), []).append(name)
    return [
        Backend(name=", ".join(names), replayer=replayer, phones=phones, renderdoc=renderdoc)
        for (replayer, phones, renderdoc), names in alike.items()
    ] or [
        Backend(name=replayer_named(name).TRAITS.title, replayer=name, phones=Phones())
        for name in sorted(set(replayers_by_mode().values()))
    ]
