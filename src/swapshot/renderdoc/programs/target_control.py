"""Queue frames in an application under RenderDoc, and pass on its messages until it goes away."""

import time
from collections.abc import Callable
from typing import Any

import renderdoc as rd

Message = rd.TargetControlMessageType


def main(tell: Callable[..., None], port: int, first: int, last: int, newest_window: bool) -> None:
    while not (target := rd.CreateTargetControl("127.0.0.1", port, "swapshot", True)):
        time.sleep(0.02)
    asked, most_windows = False, 1
    while (message := _relay(target, tell)).type != Message.Disconnected:
        if message.type == Message.Noop and not asked:
            target.QueueCapture(first, last - first + 1)
            tell(queued=target.Connected())
            asked = True
        elif newest_window and message.type == Message.CapturableWindowCount:
            # A window that idles out and comes back is not a new one.
            while most_windows < message.capturableWindowCount:
                target.CycleActiveWindow()
                most_windows += 1
    tell(disconnected=True)


def _relay(target: Any, tell: Callable[..., None]) -> Any:
    message = target.ReceiveMessage(None)  # a Noop after 2 ms of silence
    if message.type == Message.NewCapture:
        new = message.newCapture
        tell(
            capture={
                "state": "captured",
                "capture_id": new.captureId,
                "path": new.path,
                "frame": new.frameNumber,
                "api": new.api,
                "byte_size": new.byteSize,
            }
        )
    elif message.type == Message.RegisterAPI:
        use = message.apiUse
        tell(
            api={"name": use.name, "presenting": use.presenting, "supported": use.supported, "why": use.supportMessage}
        )
    elif message.type == Message.CapturableWindowCount:
        tell(windows=message.capturableWindowCount)
    elif message.type == Message.CaptureProgress:
        tell(progress=message.capProgress)
    elif message.type == Message.RequestShow:
        tell(knocked=True)
    return message
