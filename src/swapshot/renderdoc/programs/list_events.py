"""List the API calls of a capture, with their event numbers."""

from collections.abc import Callable, Iterator
from typing import Any

import renderdoc as rd


def main(tell: Callable[..., None], rdc: str) -> None:
    environment = rd.GlobalEnvironment()
    environment.enumerateGPUs = False
    rd.InitialiseReplay(environment, [])
    file = rd.OpenCaptureFile()
    if file.OpenFile(rdc, "", None).code != rd.ResultCode.Succeeded:
        return
    result, controller = file.OpenCapture(rd.ReplayOptions(), None)
    if result.code == rd.ResultCode.Succeeded:
        chunks = controller.GetStructuredFile().chunks
        # The parts of a multi-draw share one chunk, and its first event stands for it.
        events = {event.chunkIndex: event.eventId for event in reversed(list(_events(controller.GetRootActions())))}
        tell(events=sorted((event, chunks[index].name) for index, event in events.items() if index < len(chunks)))


def _events(actions: Any) -> Iterator[Any]:
    for action in actions:
        yield from action.events
        yield from _events(action.children)
