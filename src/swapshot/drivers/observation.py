"""Run a program in its build's home, and find out what it drew with."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from swapshot.drivers.dependencies import keys_of, libraries_of, settings_of
from swapshot.drivers.detours import driver_not_found, wrappers_mistakes
from swapshot.drivers.files import DriverFiles
from swapshot.drivers.home import build_folder, furnish, users_folder
from swapshot.drivers.home_notes import HomeNotes
from swapshot.drivers.variables import dead_ends, entries_of, own_entries
from swapshot.escapes import printable
from swapshot.host.compiler import CompileError
from swapshot.host.machine import on_shared_storage, this_machine
from swapshot.host.witness import Renderer, Sighting, read_sightings, witness_variables
from swapshot.records.driver import Driver
from swapshot.records.errors import StepError, changed_meanwhile
from swapshot.records.hashes import FileHashes, stamp_of
from swapshot.records.specs import Backend


class ForeignHomeError(StepError):
    """The program ran with another build's caches. Another try gets a new home."""


@contextmanager
def observing(backend: Backend) -> Iterator["Observation"]:
    """Run the program within this block, with the observation's variables."""
    for name, problem in dead_ends(own_entries(backend.env)):  # planning may not have seen this machine
        raise driver_not_found(f"{backend.name} sets {name}, but {problem}.")
    env, hashes = os.environ | backend.env, FileHashes()
    with build_folder(backend.homes, lambda folder: HomeNotes(folder, env, hashes).still_hold()) as folder:
        observation = Observation(backend, HomeNotes(folder, env, hashes), hashes)
        try:
            yield observation
        finally:
            observation.end()


class Observation:
    def __init__(self, backend: Backend, notes: HomeNotes, hashes: FileHashes) -> None:
        self._backend, self._notes, self._hashes = backend, notes, hashes
        self._given, self._report = os.environ | backend.env, notes.new_report()
        self.env = furnish(notes.home, backend.env)  # below the backend's
        self.witness: dict[str, str] = {}  # on top of all others
        self.obstacle = ""  # why nothing can be seen
        try:
            self.witness = witness_variables(self._report, self._given)
        except CompileError as error:
            self.obstacle = str(error)
        # Known after the block.
        self.sightings: list[Sighting] = []
        self.contents: dict[str, str] = {}  # of the files that the result rests on, by their keys
        self.error: StepError | None = None  # why the result would not be of the build under test

    @property
    def renderers(self) -> list[Renderer]:
        """GL's, or else Vulkan's. The last drew last."""
        gl = [renderer for sighting in self.sightings for renderer in sighting.gl]
        return gl or [renderer for sighting in self.sightings for renderer in sighting.vulkan]

    @property
    def libraries(self) -> list[str]:
        """The one that drew, with the preloads above it and the Vulkan driver below. There must be a renderer."""
        last, program = self.renderers[-1], self.sightings[-1]
        preloads = [printable(entry) for entry in entries_of("LD_PRELOAD", program.variables)]
        stack = [*preloads, last.library, *(device.library for device in program.vulkan[-1:])]
        names = (os.path.normpath(name).removeprefix(f"{Path.cwd()}/") for name in stack if name)
        return list(dict.fromkeys(names))

    @property
    def driver(self) -> Driver:
        return Driver(version=self.renderers[-1].version, library=" over ".join(self.libraries))

    def end(self) -> None:
        self.sightings = sightings = read_sightings(self._report)
        stamps, files = libraries_of(sightings, self._given, self._notes.home), DriverFiles(self._given, self._hashes)
        users_home = Path(self._backend.env.get("HOME") or users_folder("HOME"))
        settings = {path for sighting in sightings for path in settings_of(sighting, users_home)}
        keys = keys_of([*stamps, *settings], sightings, files)
        contents = {key: files.content_of(key) for key in sorted(keys)}
        replaced = (path for path, stamp in stamps.items() if stamp_of(path) != stamp)
        if changed := next(replaced, None) or self._written_meanwhile(settings):
            self.error = changed_meanwhile(printable(str(changed)))
            return  # the report stays, and keeps other replays out of this home
        if not self._notes.add(
            contents, [path for path in stamps if any(str(path) in one.loaded for one in sightings)]
        ):
            self.error = ForeignHomeError(changed_meanwhile(f"The build of {self._backend.name}").failure)
            return
        self._report.unlink()
        # A file that is only on a cluster's node would look changed to the scheduler.
        paths = set(keys.values())
        visible = paths if self._backend.probed_on == this_machine() else on_shared_storage(paths)
        self.contents = {key: content for key, content in contents.items() if keys[key] in visible}
        given = self._given | self.witness
        self.error = next((one for each in sightings for one in wrappers_mistakes(each, given, self._notes.home)), None)

    def _written_meanwhile(self, settings: set[Path]) -> Path | None:
        for path in (path for setting in settings for path in (setting, *setting.glob("*"))):
            with suppress(OSError):
                if self.sightings[0].started < path.stat().st_ctime_ns < time.time_ns():
                    return path
        return None
