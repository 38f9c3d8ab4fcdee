"""Fail unless the summary has let every selected pair through."""

import json
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.exit(0 if json.loads(Path(sys.argv[1]).read_bytes())["passed"] else 1)
