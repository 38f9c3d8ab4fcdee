"""Have RenderDoc open and replay a capture, and write the verdict in the validate record."""

from swapshot.captures.validate import validate
from swapshot.records.specs import CaptureSpec
from swapshot.records.step import main

if __name__ == "__main__":
    main(CaptureSpec, validate)
