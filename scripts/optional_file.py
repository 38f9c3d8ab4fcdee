"""Fail, with the reason, if a file's step could not make it."""

import sys
from pathlib import Path

from swapshot.escapes import printable
from swapshot.steps.optional import why_absent

if __name__ == "__main__":
    if reason := why_absent(Path(sys.argv[1])):
        sys.exit(printable(f"error: {sys.argv[1]} cannot be made. {reason}"))
