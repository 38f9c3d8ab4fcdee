"""Where the Snakefile, its rules and scripts and the demo lie: inside a wheel, or in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow" / "Snakefile").exists() else _PACKAGE.parents[1]
