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
_WRITING_USES = (rd.ResourceUsage.Clear, rd.ResourceUsage.CS_RWResource)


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
        _tell_refusal(tell, refusal.args[0])
    file.Shutdown()


def list_events(tell: "Tell", rdc: str) -> None:
    """List the API calls of a capture, with their event numbers."""
    for controller in _opened(tell, rdc):
        chunks = controller.GetStructuredFile().chunks
        every = [event for action in _flattened(controller.GetRootActions()) for event in action.events]
        # The parts of a multi-draw share one chunk, and its first event stands for it.
        events = {event.chunkIndex: event.eventId for event in reversed(every)}
        tell(events=sorted((event, chunks[index].name) for index, event in events.items() if index < len(chunks)))


def list_writes(tell: "Tell", rdc: str) -> None:
    """List the actions that write a texture, each with the other written textures that it uses."""
    for controller in _opened(tell, rdc):
        writes, structure = _writes(controller), controller.GetStructuredFile()
        names = {one.resourceId: f"{one.name} ({int(one.resourceId)})" for one in controller.GetResources()}
        users = {texture: {use.eventId for use in controller.GetUsage(texture)} for texture in {t for _, t in writes}}
        tell(
            writes=[
                {
                    "event": action.eventId,
                    "name": action.GetName(structure).partition("(")[0],
                    "text": action.GetName(structure),
                    "surface": names[texture],
                    "reads": [names[other] for other in users if other != texture and action.eventId in users[other]],
                }
                for action, texture in writes
            ]
        )


def take_pictures(tell: "Tell", rdc: str, folder: str, events: "list[int]") -> None:
    """Save what each event has written. 0 stands for the last one that writes. Alpha stays, as in piglit's checksum."""
    for controller in _opened(tell, rdc):
        writes = _writes(controller)
        by_event = {write[0].eventId: write for write in writes}
        for event in events:
            for action, texture in [by_event[event]] if event in by_event else [] if event else writes[-1:]:
                controller.SetFrameEvent(action.eventId, True)
                _save(controller, texture, Path(folder, f"event-{event}.png"), rd.AlphaMapping.Preserve)
        status = controller.GetFatalErrorStatus()
        if status.code != rd.ResultCode.Succeeded:
            _tell_refusal(tell, status)
        last = max((action.eventId for action in _flattened(controller.GetRootActions())), default=0)
        tell(last_event=last, messages=_severe_messages(controller))


def _opened(tell: "Tell", rdc: str) -> "Iterator[Any]":
    """The capture's controller, or nothing if RenderDoc refuses."""
    file = rd.OpenCaptureFile()
    try:
        _require(file.OpenFile(rdc, "", None))
        tell(api=file.DriverName())
        result, controller = file.OpenCapture(rd.ReplayOptions(), None)
        _require(result)
    except _RefusedError as refusal:
        _tell_refusal(tell, refusal.args[0])
    else:
        yield controller


def _tell_refusal(tell: "Tell", result: Any) -> None:
    blames_file = any(result.code == getattr(rd.ResultCode, name, None) for name in _FILE_FAULTS)
    tell(refusal=" ".join(result.Message().split()), blames_file=blames_file)


def _writes(controller: Any) -> "list[Any]":
    """Each action that writes a texture, with that texture. Of several, the first colour target counts."""
    textures = [texture.resourceId for texture in controller.GetTextures()]
    stored = {
        use.eventId: texture
        for texture in reversed(textures)
        for use in controller.GetUsage(texture)
        if use.usage in _WRITING_USES
    }
    known, found = set(textures), []
    for action in _flattened(controller.GetRootActions()):
        if action.flags & (Flags.Present | Flags.Copy) or _is_work(action, controller):
            draws = action.flags & (Flags.Drawcall | Flags.BeginPass)
            targets = [*_render_targets(action)] if draws else [action.copyDestination, stored.get(action.eventId)]
            found += [(action, texture) for texture in targets if texture in known][:1]
    return found


def _severe_messages(controller: Any) -> "list[str]":
    return [one.description for one in controller.GetDebugMessages() if one.severity == rd.MessageSeverity.High]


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
    tell(
        replay={
            "frame": controller.GetFrameInfo().frameNumber,
            "events": max((action.eventId for action in actions), default=0),
            "draws": len(draws),
            "passes": len(list(itertools.groupby(draws, _render_targets))),
            "does_work": any(_is_work(action, controller) for action in actions),
            "messages": _severe_messages(controller),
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
    return _save(controller, presents[-1].copyDestination, path, rd.AlphaMapping.Discard) if presents else ""


def _save(controller: Any, texture: Any, path: Path, alpha: Any) -> str:
    save = rd.TextureSave()
    save.resourceId, save.destType, save.alpha = texture, rd.FileType.PNG, alpha
    save.mip = save.slice.sliceIndex = 0
    return str(path) if controller.SaveTexture(save, str(path)).code == rd.ResultCode.Succeeded else ""
