"""The programs that use RenderDoc's replay API."""

import itertools
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import renderdoc as rd

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Tell = Callable[..., None]

Flags = rd.ActionFlags

# Failures that say something about the file, as opposed to the machine that was to replay it.
_FILE_FAULTS = ("FileCorrupted", "FileIOFailed", "APIDataCorrupted", "APIReplayFailed", "CompressionFailed")


class _RefusedError(Exception):
    """Its argument is RenderDoc's result."""


def start(tell: "Tell") -> None:
    """Coming this far shows that RenderDoc works."""


def examine(tell: "Tell", rdc: str, folder: str, replay: bool, remote: str) -> None:
    """Open a capture and, if asked, replay it here or on a remote server."""
    file = rd.OpenCaptureFile()
    try:
        _require(file.OpenFile(rdc, "", None))
        tell(api=file.DriverName(), thumbnail=_save_thumbnail(file, Path(folder)))
        if replay and remote:
            _replay_remotely(tell, rdc, Path(folder), remote)
        elif replay:
            result, controller = file.OpenCapture(rd.ReplayOptions(), None)
            _require(result)
            _survey(tell, controller, Path(folder))
            controller.Shutdown()
    except _RefusedError as refusal:
        result = refusal.args[0]
        blames_file = any(result.code == getattr(rd.ResultCode, name, None) for name in _FILE_FAULTS)
        tell(refusal=" ".join(result.Message().split()), blames_file=blames_file)
    file.Shutdown()


def list_events(tell: "Tell", rdc: str) -> None:
    """List the API calls of a capture, with their event numbers."""
    file = rd.OpenCaptureFile()
    if file.OpenFile(rdc, "", None).code != rd.ResultCode.Succeeded:
        return
    result, controller = file.OpenCapture(rd.ReplayOptions(), None)
    if result.code == rd.ResultCode.Succeeded:
        chunks = controller.GetStructuredFile().chunks
        every = [event for action in _flattened(controller.GetRootActions()) for event in action.events]
        # The parts of a multi-draw share one chunk, and its first event stands for it.
        events = {event.chunkIndex: event.eventId for event in reversed(every)}
        tell(events=sorted((event, chunks[index].name) for index, event in events.items() if index < len(chunks)))


def _require(result: Any) -> None:
    if result.code != rd.ResultCode.Succeeded:
        raise _RefusedError(result)


def _save_thumbnail(file: Any, folder: Path) -> str:
    """In the format in which it is stored: lossless in older releases, JPEG by default in newer ones."""
    lossless = file.FindSectionByType(rd.SectionType.ExtendedThumbnail) >= 0
    data = bytes(file.GetThumbnail(rd.FileType.PNG if lossless else rd.FileType.JPG, 0).data)
    path = folder / ("thumbnail.png" if lossless else "thumbnail.jpg")
    path.write_bytes(data)
    return str(path) if data else ""


def _replay_remotely(tell: "Tell", rdc: str, folder: Path, remote: str) -> None:
    result, server = rd.CreateRemoteServerConnection(remote)
    while result.code == rd.ResultCode.NetworkRemoteBusy:  # with a client of someone else's, or one that just left
        time.sleep(0.1)
        result, server = rd.CreateRemoteServerConnection(remote)
    _require(result)
    try:
        copy = server.CopyCaptureToRemote(rdc, None)
        result, controller = server.OpenCapture(rd.RemoteServer.NoPreference, copy, rd.ReplayOptions(), None)
        _require(result)
        _survey(tell, controller, folder)
        server.CloseCapture(controller)
    finally:
        server.ShutdownConnection()


def _survey(tell: "Tell", controller: Any, folder: Path) -> None:
    actions = list(_flattened(controller.GetRootActions()))
    if actions:
        controller.SetFrameEvent(actions[-1].eventId, True)
    _require(controller.GetFatalErrorStatus())
    draws = [action for action in actions if action.flags & Flags.Drawcall]
    messages = controller.GetDebugMessages()
    tell(
        replay={
            "frame": controller.GetFrameInfo().frameNumber,
            "events": max((action.eventId for action in actions), default=0),
            "draws": len(draws),
            "passes": len(list(itertools.groupby(draws, _render_targets))),
            "does_work": any(_is_work(action, controller) for action in actions),
            "messages": [message.description for message in messages if message.severity == rd.MessageSeverity.High],
            "picture": _save_presented(controller, actions, folder / "replayed.png"),
        }
    )


def _flattened(actions: Any) -> "Iterator[Any]":
    for action in actions:
        yield action
        yield from _flattened(action.children)


def _render_targets(draw: Any) -> "list[Any]":
    return [*draw.outputs, draw.depthOut]


def _is_work(action: Any, controller: Any) -> bool:
    if action.flags & Flags.BeginPass:  # a Vulkan pass can clear as it begins, which only its name tells
        return "Clear" in action.GetName(controller.GetStructuredFile())
    return bool(action.flags & (Flags.Drawcall | Flags.Clear | Flags.Dispatch | Flags.Resolve))


def _save_presented(controller: Any, actions: "list[Any]", path: Path) -> str:
    presents = [action for action in actions if action.flags & Flags.Present]
    if not presents:
        return ""
    save = rd.TextureSave()
    save.resourceId = presents[-1].copyDestination
    save.destType = rd.FileType.PNG
    save.alpha = rd.AlphaMapping.Discard
    save.mip = save.slice.sliceIndex = 0
    return str(path) if controller.SaveTexture(save, str(path)).code == rd.ResultCode.Succeeded else ""
