"""RenderDoc's .rdc files as traces of one frame. Its calls are its events, which only a replay can number."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

from swapshot.records.outputs import Api, Target, WindowSystem
from swapshot.renderdoc import container
from swapshot.traces.faults import damaged, unsupported
from swapshot.traces.reader import Call, Landmark

WHOLE_FRAME = 0  # stands for the frame's last event; RenderDoc counts from 1
_APIS: dict[str, Api] = {"OpenGL": "gl", "OpenGLES": "gles", "Vulkan": "vulkan"}


class RdcReader:
    format = "renderdoc"
    api: Api = "gl"
    window_system: WindowSystem = ""
    in_order = True
    lists_calls = False

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self.header: dict[str, Any] = {}

    def check_whole(self) -> None:
        if problem := container.damage(self._path):
            raise damaged(self._name, problem)
        api = container.api_in(container.head_of(self._path))
        if api.startswith("D3D"):
            raise unsupported(self._name, f"is a capture of {api}", "Only captures of GL and Vulkan can be replayed.")
        self.api, self.header = _APIS.get(api, "gl"), {"renderdoc": container.written_by(self._path)}

    def calls(self, first: int = 0, last: int | None = None) -> Generator[Call, None, None]:
        yield from ()

    def landmarks(self, draws: bool = True) -> Generator[Landmark, None, None]:
        yield Landmark(WHOLE_FRAME, is_swap=True)

    def is_fbo_bound(self, swap: Landmark) -> bool:
        return False

    def window(self, target: Target | None) -> None:
        return None


def open_reader(path: Path, name: str, timeout: float) -> RdcReader:
    return RdcReader(path, name)
