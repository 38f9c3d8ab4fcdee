"""Resolve a backend's settings, and find what identifies the build under test."""

import dataclasses
import os
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from swapshot.corpus.settings import BackendSettings, Settings
from swapshot.drivers.files import WATCH, DriverFiles
from swapshot.drivers.home import probe_apart
from swapshot.drivers.variables import dead_ends, expanded, own_entries
from swapshot.drivers.vendors import with_vendor
from swapshot.drivers.watch import digest_of_files, files_matching, watched_files
from swapshot.escapes import printable
from swapshot.host.display import display
from swapshot.host.machine import this_machine
from swapshot.host.probe import Probe, vulkan_devices
from swapshot.host.system import REPLAYS_HERE
from swapshot.plan import pools
from swapshot.plan.apks import apk_mistakes, phones_of
from swapshot.plan.names import awkward_backends
from swapshot.records import layout
from swapshot.records.files import digest_of
from swapshot.records.hashes import FileHashes
from swapshot.records.specs import Backend
from swapshot.renderdoc import install
from swapshot.replayers.registry import needs_our_display, platform_of, programs_of, replayer_named

# Inherited variables that steer a driver or a layer.
_DRIVER_VARIABLES = re.compile(
    r"(MESA|GALLIUM|GALLIVM|LIBGL|VK|EGL|WAFFLE|ZINK|RADV|ANGLE|MOBILEGL|__GL|__GLX|__EGL)_|force_gl"
    r"|(LP|LVP|ST|NIR|ACO|AMD|R600|INTEL|ANV|NVK|TU|IR3|V3D|PANVK|FD_MESA|PAN_MESA)_(DEBUG|PERF)$"
)
_LIBRARY_NAME = re.compile(r"[^\s:=]+\.so(?:\.\d+)*\b")
_BUILD_IT = "Build the driver, or correct the path."


@dataclass(frozen=True)
class Build:
    """A backend as it is now. Each digest holds what can change one kind of result."""

    backend: Backend
    replay_digest: str
    capture_digest: str
    former_capture_digest: str  # as release 0.1 made it, which captured only with the Python module
    validation_digest: str
    pool: pools.Pool | None
    files: DriverFiles
    absent: tuple[str, ...]  # what it needs and lacks, as mistakes; they matter only if the backend is to run
    absent_here: tuple[str, ...]  # likewise, but a cluster's nodes may have it
    row_files: dict[str, DriverFiles] = dataclasses.field(default_factory=dict)  # by the digest of a row's `env`

    def with_env(self, env: Mapping[str, str]) -> "Build":
        """For a row with variables of its own. It is not probed: its replays tell which files they load."""
        if not env:
            return self
        backend, key = self.backend, digest_of(sorted(env.items()))
        own = dict(env) if backend.phones else expanded(env)
        digest = digest_of(self.replay_digest, key)
        # A cache of shaders need not know of the variables that shaped them.
        homes = f"{layout.HOMES.as_posix()}/{digest_of(backend.name, key)[:8]}/{digest}"
        backend = replace(backend, env=backend.env | own, homes=homes)
        if key not in self.row_files:
            self.row_files[key] = self.files.under(os.environ | backend.env)
        lost = () if backend.phones else dead_ends(own_entries(own))
        absent = (f"A row's `env` sets {name}, but {problem}. {_BUILD_IT}" for name, problem in lost)
        return dataclasses.replace(
            self,
            backend=backend,
            replay_digest=digest,
            files=self.row_files[key],
            absent_here=(*self.absent_here, *absent),
        )


def resolve_backends(settings: Settings, names: set[str], hashes: FileHashes) -> dict[str, Build]:
    probes = probe_backends({name: own for name, own in settings.backends.items() if name in names})
    return {name: _build(name, settings, probes.get(name, Probe()), hashes) for name in sorted(names)}


def probe_backends(backends: Mapping[str, BackendSettings]) -> dict[str, Probe]:
    """Those on this machine, each on the platform that its replayer will use."""
    local = [unprobed(name, own) for name, own in backends.items() if own.devices is None and REPLAYS_HERE]
    with display(any(map(needs_our_display, local))), ThreadPoolExecutor() as threads:
        return dict(threads.map(lambda one: (one.name, _probe(one)), local))


def _probe(backend: Backend) -> Probe:
    seen = probe_apart(backend.env, platform_of(backend))
    if replayer_named(backend.replayer).TRAITS.usual.capture_api != "vulkan":
        return seen
    return replace(seen, renderers=dict(zip(["vulkan"], vulkan_devices(backend.env), strict=False)), libraries=())


def unprobed(name: str, own: BackendSettings) -> Backend:
    """As much of a backend as tells how it is started."""
    env = with_vendor(expanded(own.env)) if own.devices is None else own.env
    return Backend(name=name, replayer=own.replayer, program=own.program, env=env)


def replay_digest_of(backend: Backend, own: BackendSettings, seen: Probe, hashes: FileHashes) -> str:
    phones = backend.phones
    return digest_of(
        [backend.replayer, backend.mode, own.env, backend.args, backend.renderer],  # `env` as written: a build may move
        sorted({(printable(path.name), hashes.of(path)) for pattern in own.watch for path in files_matching(pattern)}),
        [phones.package, phones.activity, phones.action, phones.apk_sha256]
        if phones
        else _local_identity(backend, seen, hashes),
    )


def _build(name: str, settings: Settings, seen: Probe, hashes: FileHashes) -> Build:
    own = settings.backends[name]
    backend = _backend(name, settings, seen, hashes)
    phones = backend.phones
    replay_digest = replay_digest_of(backend, own, seen, hashes)
    backend = replace(
        backend,
        watched=digest_of_files(watched_files(own.watch, programs_of(backend).values()), hashes),
        homes=f"{layout.HOMES.as_posix()}/{digest_of(name)[:8]}/{replay_digest}",
    )
    renderdoc = install.find(backend.renderdoc)
    former = install.find(replace(backend.renderdoc, folder=""))  # 0.1 had no such key
    parts = renderdoc.examiner, renderdoc.library, renderdoc.vulkan_icd, former.library
    examiner, library, icd, former_library = (hashes.of(path) if path else "" for path in parts)
    capturing = backend.capture_api, backend.frame_offset, backend.soft_memory_limit
    obstacle = renderdoc.cannot_examine() if phones else renderdoc.mistake
    return Build(
        backend=backend,
        replay_digest=replay_digest,
        capture_digest=digest_of(*capturing, not obstacle, not phones and library),
        former_capture_digest=digest_of(*capturing, bool(former.module), not phones and former_library),
        validation_digest=digest_of(examiner, backend.capture_api == "vulkan" and icd, backend.renderdoc.remote),
        pool=pools.survey(phones, replayer_named(backend.replayer)) if phones else None,
        files=DriverFiles(os.environ | backend.env, None if phones else hashes, {WATCH: backend.watched}),
        absent=(*_absent(backend, seen), *_beyond_this_system(backend, settings), *apk_mistakes(name, phones, hashes)),
        absent_here=() if phones else tuple(_absent_here(backend, seen)),
    )


def _absent_here(backend: Backend, seen: Probe) -> Iterator[str]:
    problems = dict(dead_ends(own_entries(backend.env)))
    if seen.ignored_preload:
        problems.setdefault("LD_PRELOAD", f"{seen.ignored_preload!r} cannot be loaded")
    for name, problem in problems.items():
        place = (
            f"{layout.CONFIG}: backends.{backend.name}.env.{name}" if name in backend.env else f"The inherited {name}"
        )
        yield f"{place}: {problem}, so the system's driver would be tested in its place. {_BUILD_IT}"


def _beyond_this_system(backend: Backend, settings: Settings) -> Iterator[str]:
    place = f"{layout.CONFIG}: backends.{backend.name}"
    if not REPLAYS_HERE and not backend.phones:
        yield (
            f"{place}: replays on this machine, which only Linux can do. "
            "Give the backend `devices` to replay on phones, or select other backends with --backend."
        )
    if not REPLAYS_HERE and backend.name in awkward_backends(settings.backends):
        yield f"{place}: this system cannot give that name a folder of its own. Rename the backend."


def _absent(backend: Backend, seen: Probe) -> Iterator[str]:
    place, remedy = f"{layout.CONFIG}: backends.{backend.name}", _BUILD_IT
    for pattern in backend.watch:
        if not files_matching(pattern):
            yield f"{place}.watch: nothing is at {pattern!r}. {remedy}"
    # An Xvfb in its place would test another driver than was meant. One that `env` names may exist only on a node.
    if seen.dead_display and "DISPLAY" not in backend.env:
        yield (
            f"{backend.name}: the X display {seen.dead_display} cannot be opened. "
            "Correct DISPLAY, or unset it so that swapshot starts its own Xvfb."
        )


def _backend(name: str, settings: Settings, seen: Probe, hashes: FileHashes) -> Backend:
    own = settings.backends[name]
    traits = replayer_named(own.replayer).TRAITS
    mode = (own.mode or name) if traits.modes else ""
    usual = traits.modes.get(mode, traits.usual)
    zink = any(renderer.startswith("zink") for renderer in seen.renderers.values())
    capture_api = own.capture_api or ("vulkan" if zink else usual.capture_api)
    phones = phones_of(own, hashes)
    usual_memory_limit = 256 if phones and capture_api == "vulkan" else 0
    return replace(
        unprobed(name, own),
        mode=mode,
        args=own.args,
        renderer=own.renderer,
        capture_api=capture_api,
        frame_offset=usual.frame_offset if own.frame_offset is None else own.frame_offset,
        offset_is_named=own.frame_offset is not None,
        soft_memory_limit=usual_memory_limit if own.soft_memory_limit is None else own.soft_memory_limit,
        renderdoc=settings.renderdoc_of(own),
        phones=phones,
        renderers=seen.renderers,
        watch=own.watch,
        probed_on=this_machine(),
    )


def _local_identity(backend: Backend, seen: Probe, hashes: FileHashes) -> object:
    """Content, never paths or versions: a workspace may move, and a rebuilt driver keeps its version string."""
    programs = [path for path in programs_of(backend).values() if path]
    # The probe cannot see a library that is preloaded, or that the replayer itself opens.
    named = _LIBRARY_NAME.findall(" ".join([os.environ.get("LD_PRELOAD", ""), *backend.env.values(), *backend.args]))
    named += replayer_named(backend.replayer).TRAITS.libraries
    search_path = (os.environ | backend.env).get("LD_LIBRARY_PATH", "").split(":")
    folders = [*search_path, *(str(Path(path).resolve().parent) for path in programs), "/usr/local/lib", "/usr/lib", ""]
    opened = [str(Path(folder, library)) for library in named for folder in folders]
    return [
        sorted({hashes.of(path) for path in [*programs, *seen.libraries, *opened]} - {""}),
        seen.renderers,
        {key: value for key, value in os.environ.items() if _DRIVER_VARIABLES.match(key) and key not in backend.env},
    ]
