"""Start the rules' scripts from a process that has imported the library, which takes longer than most steps do."""

import importlib
import os
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import msgspec

from swapshot.host.forks import Fork, fork_server, serve
from swapshot.host.shell import python_command
from swapshot.records import outputs, specs
from swapshot.replayers.registry import all_replayers
from swapshot.run.idle import Finished, take_if_idle
from swapshot.run.location import WORKFLOW
from swapshot.steps.program import SCHEDULER_PID

# What every corpus needs. A step imports anything else by itself.
_MODULES = (
    "importlib.metadata",
    "pkgutil",
    "platformdirs",
    "resource",
    "swapshot.host.locks",
    "swapshot.replayers.local",
    "swapshot.report.summary",
    "swapshot.run.agenda",
    "swapshot.steps.chain",
)
_SCRIPTS = WORKFLOW / "scripts"
_PLAIN_START = f"set -euo pipefail;  {python_command(_SCRIPTS)}/"


@contextmanager
def warm_starts() -> Iterator[Callable[[str, Mapping[str, str]], Fork | Finished | None]]:
    """Gives a function that starts a job's shell command, or else leaves it to the shell by returning None."""
    one_thread = {"OPENBLAS_NUM_THREADS": "1"}  # numpy would start threads, which a fork does not get
    with fork_server([sys.executable, "-P", "-m", __name__], os.environ | one_thread) as server:

        def start(command: str, env: Mapping[str, str]) -> Fork | Finished | None:
            if not (argv := script_in(command)):
                return None
            return take_if_idle(argv) or server.start(argv, {**env, SCHEDULER_PID: str(server.pid)})

        yield start


def script_in(command: str) -> list[str]:
    """With its arguments. Empty if the shell has more to do, such as a user's `shell.prefix` or a redirection."""
    if not command.startswith(_PLAIN_START):
        return []
    rest = command.removeprefix(_PLAIN_START)
    try:
        script, *arguments = words = shlex.split(rest)
    except ValueError:
        return []
    return [str(_SCRIPTS / script), *arguments] if shlex.join(words) == rest else []


def _warm_up() -> None:
    from PIL import Image

    for name in _MODULES:
        importlib.import_module(name)
    Image.preinit()
    all_replayers()
    for shape in (*vars(specs).values(), *vars(outputs).values()):
        if isinstance(shape, type) and issubclass(shape, msgspec.Struct):
            msgspec.json.Decoder(shape)  # msgspec studies a type once, which is half of a small step


if __name__ == "__main__":
    serve(_warm_up)
