"""A step's program, started as a rule starts it."""

import sys

from swapshot.records.files import write_json
from tests.support.demo import CHECKOUT


def command_for(script, spec):
    path = spec.folder / f"spec-of-{spec.step}.json"
    write_json(path, spec)
    return [sys.executable, str(CHECKOUT / f"scripts/{script}.py"), str(path)]
