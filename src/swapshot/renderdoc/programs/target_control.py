"""Queue one frame in an application under RenderDoc, and pass on its messages until it goes away."""

import time
from collections.abc import Callable
from typing import Any

import renderdoc as rd

Message = rd.TargetControlMessageType


def main(tell: Callable[..., None], port: int, frame: int) -> None:
    while not (target := rd.CreateTargetControl("127.0.0.1", port, "swapshot", True)):
        time.sleep(0.02)
    while _relay(target, tell) not in (Message.Noop, Message.Disconnected):
        pass
    target.QueueCapture(frame, 1)
    tell(queued=target.Connected())
    while _relay(target, tell) != Message.Disconnected:
        pass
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
    elif message.type == Message.RequestShow:
        tell(knocked=True)
    return message.type
