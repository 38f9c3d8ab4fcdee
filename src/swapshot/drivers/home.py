"""A home folder for each build, so that no build draws with shaders from another one's cache."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from swapshot.drivers.variables import HOME_FOLDERS, SHADER_CACHES
from swapshot.host.display import Platform
from swapshot.host.probe import Probe, probe

_KEPT_BUILDS = 8  # of one backend


@contextmanager
def build_folder(homes: str, is_this_build: Callable[[Path], bool]) -> Iterator[Path]:
    """The folder whose `home` this build has used before, or a new one. Without `homes` it is a temporary one.

    `homes` is named after all that planning knows. Builds that only a replay tells apart get numbers after that.
    """
    if not homes:
        with TemporaryDirectory(prefix="swapshot-", ignore_cleanup_errors=True) as scratch:
            yield Path(scratch)
        return
    folder = next(filter(is_this_build, (Path(f"{homes}-{number}").absolute() for number in count())))
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    if is_new:
        with suppress(FileNotFoundError):  # another replay is at it too
            for old in sorted(folder.parent.iterdir(), key=os.path.getmtime)[:-_KEPT_BUILDS]:
                shutil.rmtree(old, ignore_errors=True)
    yield folder


def furnish(home: Path, env: Mapping[str, str]) -> dict[str, str]:
    """Give the variables that make it a replay's home. The backend's `env` wins, and its HOME turns all of them off."""
    if "HOME" in env:
        return {}
    variables = {name: str(home / folder) for name, folder in HOME_FOLDERS.items()}
    variables |= {name: variables["XDG_CACHE_HOME"] for name in SHADER_CACHES if name in os.environ}
    for folder in variables.values():
        Path(folder).mkdir(parents=True, exist_ok=True)
    _link(home / ".drirc", users_folder("HOME") / ".drirc")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        _link(Path(variables[name], "vulkan"), users_folder(name) / "vulkan")
    variables["XAUTHORITY"] = os.environ.get("XAUTHORITY") or str(users_folder("HOME") / ".Xauthority")
    return {name: value for name, value in variables.items() if name not in env}


def users_folder(name: str) -> Path:
    return Path(os.environ.get(name) or os.path.expanduser(f"~/{HOME_FOLDERS[name]}")).absolute()  # noqa: PTH111


def _link(link: Path, target: Path) -> None:
    wanted = os.path.exists(target)  # noqa: PTH110 (it raises nothing)
    with suppress(FileExistsError, FileNotFoundError):  # another replay is at it too
        if link.is_symlink() and not (wanted and link.readlink() == target):
            link.unlink()
        if wanted and not link.is_symlink():
            if link.is_dir():  # a copy of the workspace has followed the link
                shutil.rmtree(link, ignore_errors=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)


def probe_apart(env: Mapping[str, str], platform: Platform) -> Probe:
    """In a home of its own, so that it neither reads nor fills a cache."""
    with TemporaryDirectory(prefix="swapshot-", ignore_cleanup_errors=True) as home:
        return probe({**furnish(Path(home), env), **env}, platform)
