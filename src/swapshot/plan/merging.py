"""Take over results that other machines made for this workspace's pairs."""

import dataclasses
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from swapshot.corpus.settings import Settings
from swapshot.drivers.files import DriverFiles
from swapshot.plan.backends import Build
from swapshot.plan.pairs import Pair
from swapshot.plan.plan import Plan
from swapshot.plan.pools import Pool
from swapshot.plan.upgrade import former_steps
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.files import digest_of, read_json_if_whole, write_json
from swapshot.records.outputs import Record, Status
from swapshot.records.specs import Steps


class _BuildNote(Struct, frozen=True):
    settings: str
    replay: str
    capture: str
    validation: str
    phones: dict[str, str]
    unknown_build: str
    files: dict[str, str] = {}  # the content there, at the end of the run, of the files that its replays loaded
    row_files: dict[str, dict[str, str]] = {}  # likewise for the rows with an `env`, by its digest


class _BuildNotes(Record, frozen=True, kw_only=True):
    """What a results folder was run on. The machine that merges it need not have those drivers or phones."""

    backends: dict[str, _BuildNote] = {}


@contextmanager
def noting_builds(settings: Settings, builds: dict[str, Build], used: set[str]) -> Iterator[None]:
    """Judge within this block. Then note the backends that this run used, and keep earlier notes that still hold."""
    earlier = (read_json_if_whole(layout.BUILDS, _BuildNotes) or _BuildNotes()).backends
    layout.BUILDS.unlink(missing_ok=True)
    yield
    notes = {name: _note(settings, build) for name, build in builds.items()}
    kept = {
        name: note
        for name, note in notes.items()
        if name in used
        or (name in earlier and replace(earlier[name], files=note.files, row_files=note.row_files) == note)
    }
    write_json(layout.BUILDS, _BuildNotes(backends=kept))


def _note(settings: Settings, build: Build) -> _BuildNote:
    pool = build.pool or Pool()
    digests = _settings_digest(settings, build.backend.name), build.replay_digest, build.capture_digest
    of_rows = {key: files.known for key, files in build.row_files.items()}
    return _BuildNote(*digests, build.validation_digest, pool.builds, pool.unknown_build, build.files.known, of_rows)


def _settings_digest(settings: Settings, backend: str) -> str:
    """Without the keys that may differ between shards, and those that are applied to their results here."""
    free = {"devices", "adb_server", "renderdoc", "resources", "forbid_log", "require_log", "optional"}
    return digest_of(settings.backends[backend].model_dump(exclude=free))


def backends_at(sources: list[Path]) -> set[str]:
    """Those that the sources ran."""
    found = (read_json_if_whole(source / layout.BUILDS.name, _BuildNotes) for source in sources)
    return {name for notes in found if notes for name in notes.backends}


def builds_at(sources: list[Path], settings: Settings, builds: dict[str, Build]) -> dict[str, Build]:
    """Our builds, with those that the sources ran on in their place. Sources that disagree are refused."""
    notes: dict[str, list[tuple[Path, _BuildNote]]] = {}
    for source in sources:
        if not (found := read_json_if_whole(source / layout.BUILDS.name, _BuildNotes)):
            raise UsageError(
                f"{source}: has no {layout.BUILDS.name}. Give the whole results folder of a run that finished."
            )
        for name in found.backends.keys() & builds.keys():
            if found.backends[name].settings != _settings_digest(settings, name):
                raise UsageError(f"{source}: ran {name} with other settings than {layout.CONFIG} has. Run it again.")
            notes.setdefault(name, []).append((source, found.backends[name]))
    return builds | {name: _agreed(builds[name], noted) for name, noted in notes.items()}


def _agreed(build: Build, noted: list[tuple[Path, _BuildNote]]) -> Build:
    first_source, first = noted[0]
    phones = {key: value for _, note in noted for key, value in note.phones.items()}
    files = _joined(note.files for _, note in noted)
    row_keys = {key for _, note in noted for key in note.row_files}
    row_files = {key: _joined(note.row_files.get(key, {}) for _, note in noted) for key in row_keys}
    for source, note in noted:
        same = (note.replay, note.capture, note.validation) == (first.replay, first.capture, first.validation)
        same = same and not any(row_files[key].changed(seen) for key, seen in note.row_files.items())
        if not same or not note.phones.items() <= phones.items() or files.changed(note.files):
            raise UsageError(
                f"{source} ran {build.backend.name} on another driver, app or RenderDoc than {first_source} or a later "
                "folder. Run all shards on one build, or define a backend for each build."
            )
    doubt = next((note.unknown_build for _, note in noted if note.unknown_build), "")
    return dataclasses.replace(
        build,
        replay_digest=first.replay,
        capture_digest=first.capture,
        validation_digest=first.validation,
        files=files,
        row_files=row_files,
        pool=build.pool and Pool(builds=phones, unknown_build=doubt),
    )


def _joined(seen: Iterable[dict[str, str]]) -> DriverFiles:
    return DriverFiles({}, None, {key: content for files in seen for key, content in files.items()})


def adopt_downloads(sources: list[Path]) -> None:
    """The hashes that the shards learnt, on which their digests rest, and their failed fetches. Ours stand."""
    for source in sources:
        for theirs in (source / layout.DOWNLOADS.relative_to(layout.RESULTS)).glob("*/"):
            ours = layout.DOWNLOADS / theirs.name
            if not (ours / "fetch.json").exists() and theirs.resolve() != ours.resolve():
                shutil.copytree(theirs, ours, dirs_exist_ok=True)


def adopt(plan: Plan, pair: Pair, steps: Steps, sources: list[Path]) -> bool:
    """Copy a pair's folders from the results folder that replayed it last, unless that is our own."""
    versions = steps, former_steps(plan, pair, steps)
    source = max([layout.RESULTS, *sources], key=lambda results: max(_progress(one, results) for one in versions))
    if source == layout.RESULTS:
        return False
    shutil.rmtree(pair.folder, ignore_errors=True)
    for folder in (steps.unpack.folder, pair.folder):
        if (theirs := source / folder.relative_to(layout.RESULTS)).is_dir():
            shutil.copytree(theirs, folder, dirs_exist_ok=True)
    return True


def _progress(steps: Steps, results: Path) -> tuple[float, int, float]:
    """For the present settings: when it was replayed there, how many steps were tried, and when the last one was."""
    times = {}
    for spec in steps.all():
        path = results / Path(layout.status_of(spec.record)).relative_to(layout.RESULTS)
        if (status := read_json_if_whole(path, Status)) and status.digest == spec.digest:
            times[spec.record] = status.time
    return times.get(steps.replay.record, 0), len(times), max(times.values(), default=0)
