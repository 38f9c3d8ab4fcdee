"""Run a program in its build's home, and find out what it drew with."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from swapshot.drivers.dependencies import libraries_of, settings_of
from swapshot.drivers.files import DriverFiles
from swapshot.drivers.home import build_folder, furnish, users_folder
from swapshot.drivers.variables import MANIFEST_LISTS, added_entries, dead_ends, folders_by_variable, is_absent
from swapshot.escapes import printable
from swapshot.host.compiler import CompileError
from swapshot.host.machine import on_shared_storage, this_machine
from swapshot.host.user_cache import own_cache
from swapshot.host.witness import Renderer, Sighting, read_sightings, witness_variables
from swapshot.records.errors import StepError, changed_meanwhile, step_error
from swapshot.records.files import digest_of, read_json_if_whole, write_json
from swapshot.records.hashes import FileHashes, stamp_of
from swapshot.records.specs import Backend


@contextmanager
def observing(backend: Backend) -> Iterator["Observation"]:
    """Run the program within this block, with the observation's variables."""
    for name, problem in dead_ends(added_entries(backend.env, os.environ)):  # planning may not have seen this machine
        raise driver_not_found(f"{backend.name} sets {name}, but {problem}.")
    observation = Observation(backend)
    with build_folder(backend.homes, lambda folder: not observation.change_since(folder)) as folder:
        observation.begin(folder)
        try:
            yield observation
        finally:
            observation.end(folder)


def driver_not_found(cause: str, remedy: str = "Build the driver, or correct the path.") -> StepError:
    cause += " The system's driver would be tested in its place."
    return step_error(printable(cause), kind="driver-not-found", blame="config", remedy=remedy)


class Observation:
    """Beside a home lie notes on every file that was loaded with it: they tell which build its caches belong to."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._whole_env = backend, os.environ | backend.env
        self._hashes = FileHashes()
        self._lasting = [Path.cwd(), *(one for many in folders_by_variable(self._whole_env).values() for one in many)]
        self.env: dict[str, str] = {}  # below the backend's
        self.witness: dict[str, str] = {}  # on top of all others
        self.obstacle = ""  # why nothing can be seen
        # Known after the block.
        self.sightings: list[Sighting] = []
        self.contents: dict[str, str] = {}  # of the files that the result rests on, by their keys
        self.error: StepError | None = None  # why the result would not be of the build under test

    @property
    def renderers(self) -> list[Renderer]:
        """GL's, or else Vulkan's. The last drew last."""
        gl = [renderer for sighting in self.sightings for renderer in sighting.gl]
        return gl or [renderer for sighting in self.sightings for renderer in sighting.vulkan]

    def change_since(self, folder: Path) -> str:
        """A file that is no longer what the replays in this folder's home loaded."""
        files = DriverFiles(self._whole_env, self._hashes)
        for note in folder.glob("seen-*.json"):
            if changed := files.changed(read_json_if_whole(note, dict[str, str]) or {}):
                return changed
        for report in folder.glob(f"witness-{digest_of(this_machine())}-*"):  # still running, or killed
            with suppress(FileNotFoundError):
                if changed := _first_changed(self._stamps(read_sightings(report), folder)):
                    return changed
        return ""

    def begin(self, folder: Path) -> None:
        self._report = folder / f"witness-{digest_of(this_machine())}-{os.urandom(8).hex()}"
        self._report.touch()
        self.env = furnish(folder / "home", self._backend.env)
        try:
            self.witness = witness_variables(self._report, self._whole_env)
        except CompileError as error:
            self.obstacle = str(error)

    def end(self, folder: Path) -> None:
        self.sightings = read_sightings(self._report)
        stamps, files = self._stamps(self.sightings, folder), DriverFiles(self._whole_env, self._hashes)
        home = Path(self._backend.env.get("HOME") or users_folder("HOME"))
        settings = {path for sighting in self.sightings for path in settings_of(sighting, home)}
        keys = {str(path): files.key_of(path) for path in (*stamps, *settings)}
        contents = {key: files.content_of(key) for key in sorted(keys.values())}
        if changed := _first_changed(stamps) or self._written_meanwhile(settings) or self.change_since(folder):
            self.error = changed_meanwhile(printable(changed))
            return  # the report stays, and keeps other replays out of this home
        if not (note := folder / f"seen-{digest_of(contents)}.json").exists():
            write_json(note, contents)
        self._report.unlink()
        # A file that is only on a cluster's node would look changed to the scheduler.
        visible = keys if self._backend.probed_on == this_machine() else on_shared_storage(keys)
        self.contents = {key: contents[key] for key in sorted(keys[path] for path in visible)}
        self.error = self._wrappers_mistake(folder / "home")

    def _stamps(self, sightings: list[Sighting], folder: Path) -> dict[Path, str]:
        """Without our own libraries, and without what the replay has made in its home."""
        stamps = {path: stamp for one in sightings for path, stamp in libraries_of(one, self._lasting).items()}
        ours = (f"{folder}/", f"{own_cache()}/libswapshot-")
        return {path: stamp for path, stamp in stamps.items() if not str(path).startswith(ours)}

    def _written_meanwhile(self, settings: set[Path]) -> str:
        for path in (path for setting in settings for path in (setting, *setting.glob("*"))):
            with suppress(OSError):
                if self.sightings[0].started < path.stat().st_ctime_ns < time.time_ns():
                    return str(path)
        return ""

    def _wrappers_mistake(self, home: Path) -> StepError | None:
        for sighting in self.sightings:
            added = added_entries(sighting.variables, self._whole_env | self.witness)
            added = {name: own for name, own in added.items() if _can_be_checked(name, own, sighting)}
            for name, entry in ((name, entry) for name, own in added.items() for entry in own):
                if Path(entry).is_relative_to(home) and is_absent(name, entry):
                    meant = Path("~", Path(entry).relative_to(home))
                    cause = f"The replayer's wrapper puts {meant} into {name}, but replays have a home of their own."
                    return driver_not_found(cause, f"Move {name} into the backend's `env`, or set `HOME: $HOME` there.")
            for name, problem in dead_ends(added):
                return driver_not_found(f"The replayer's wrapper sets {name}, but {problem}.")
        return None


def _can_be_checked(name: str, entries: list[str], sighting: Sighting) -> bool:
    """Afterwards: a wrapper may have had another working directory, and may have removed what it made."""
    was_used = any(Path(path).is_relative_to(entry) for entry in entries for path in sighting.loaded)
    return all(map(os.path.isabs, entries)) and not was_used and name not in MANIFEST_LISTS


def _first_changed(stamps: dict[Path, str]) -> str:
    return next((str(path) for path, stamp in stamps.items() if stamp_of(path) != stamp), "")
