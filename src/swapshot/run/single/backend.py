"""The backend that `--backend` names, as the other flags change it."""

import dataclasses

from msgspec.structs import replace
from pydantic import ValidationError

from swapshot.android.lease import reachable
from swapshot.corpus.load import load_settings
from swapshot.corpus.mistakes import sentences, unknown
from swapshot.corpus.settings import BackendSettings, Settings
from swapshot.plan.backends import Build, resolve_backends
from swapshot.records import layout
from swapshot.records.errors import Kind, UsageError, step_error
from swapshot.records.hashes import FileHashes
from swapshot.records.phones import Phones
from swapshot.replayers.registry import replayers_by_mode
from swapshot.run.single.flags import Flags, flag_of, mistakes_in

_CONNECT_SECONDS = 20
_CAPTURE_SECONDS = 90


def settings_for(flags: Flags) -> Settings:
    """The workspace's settings, if there is one, with this backend alone. Raises UsageError."""
    settings = load_settings() if layout.CONFIG.exists() else Settings()
    modes = replayers_by_mode().items()
    known = {mode: BackendSettings(replayer=replayer, devices=("any",)) for mode, replayer in modes} | settings.backends
    if flags.backend not in known:
        hint = "" if settings.backends else " Other backends come from a workspace: pass `-C DIR`."
        raise UsageError(f"--backend: {unknown('backend', flags.backend, known)}{hint}")
    if mistakes := list(mistakes_in(flags, known[flags.backend])):
        raise UsageError(*mistakes)
    return settings.model_copy(update={"backends": {flags.backend: _overridden(known[flags.backend], flags)}})


def resolve(flags: Flags, settings: Settings) -> Build:
    """Look at this machine, or at the phone. Raises StepError."""
    own = settings.backends[flags.backend]
    if phones := own.phones():
        own = own.model_copy(update={"devices": (_the_phone(phones),)})
    settings = settings.model_copy(update={"backends": {flags.backend: own}})
    build = resolve_backends(settings, {flags.backend}, FileHashes())[flags.backend]
    if absent := build.absent + build.absent_here:
        raise step_error(" ".join(absent), kind=Kind.TOOL_MISSING, blame="config", remedy="")
    if not build.backend.phones:
        return dataclasses.replace(build, backend=replace(build.backend, homes=""))  # there may be no workspace
    phones = replace(
        build.backend.phones,
        local_port=flags.local_port or 0,
        target_ident=flags.target_ident or 0,
        connect_timeout=flags.connect_timeout or _CONNECT_SECONDS,
        start_server=not flags.no_setup_renderdoc,
        cache_trace=False,
        keep_files=flags.keep_device_files,
        keep_state=flags.keep_device_state,
    )
    return dataclasses.replace(build, backend=replace(build.backend, phones=phones))


def _overridden(own: BackendSettings, flags: Flags) -> BackendSettings:
    changes = {
        "devices": [flags.serial] if flags.serial else None,
        "package": flags.package or None,
        "activity": flags.activity or None,
        "action": flags.action or None,
        "capture_timeout": flags.capture_timeout,
        "soft_memory_limit": flags.soft_memory_limit,
    }
    keys = {"capture_timeout": _CAPTURE_SECONDS} | own.model_dump(exclude_unset=True)
    try:
        return BackendSettings.model_validate(keys | {key: new for key, new in changes.items() if new is not None})
    except ValidationError as error:
        found = sentences(error, BackendSettings)
        raise UsageError(*(f"{flag_of(place[0])}: {sentence}" for place, sentence in found)) from error


def _the_phone(phones: Phones) -> str:
    """Never a guess: a capture belongs to the GPU that made it."""
    serial, *others = reachable(phones)
    if others:
        cause = f"Several phones are attached: {', '.join([serial, *others])}."
        raise step_error(cause, kind="device-ambiguous", blame="config", remedy="Choose one with --serial.")
    return serial
