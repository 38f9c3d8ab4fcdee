"""Have RenderDoc open and replay a capture, and write the verdict in the validate record."""

from swapshot.captures.validate import validate
from swapshot.records.specs import ValidateSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(ValidateSpec, validate)
