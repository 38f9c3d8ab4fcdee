"""Replay one case on one backend under RenderDoc, for its capture."""

from swapshot.captures.capture import capture
from swapshot.records.specs import CaptureSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(CaptureSpec, capture, replays=True)
