"""Where the Snakefile, its rules and scripts and the demo lie: inside a wheel, or in the checkout."""

from pathlib import Path

from swapshot.host.shell import python_command

_PACKAGE = Path(__file__).resolve().parents[1]
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow" / "Snakefile").exists() else _PACKAGE.parents[1]

# How a rule's command begins. It is no placeholder in that command, since a module's variables are unknown there.
STEP = python_command(WORKFLOW / "scripts").replace("{", "{{").replace("}", "}}")
