"""`swapshot capture` on the demo's cube, through the program's own entry point."""

import json
import signal
import sys
from unittest import mock

import pytest
import yaml

from swapshot.cli.main import main
from tests.support.phone_jobs import CALL, CUBE


class Command:
    def __init__(self, folder, capfd):
        self.folder, self._capfd = folder, capfd
        self.rdc = folder / "f.rdc"

    def configure(self, **backends):
        (self.folder / "config").mkdir(exist_ok=True)
        (self.folder / "config/config.yaml").write_text(yaml.safe_dump({"backends": backends}))

    def arguments(self, backend, *flags):
        """A later flag overrules an earlier one."""
        usual = ["capture", "--trace", CUBE, "--target-call", CALL, "--output", self.rdc.name, "--backend", backend]
        return [str(word) for word in (*usual, *flags)]

    def __call__(self, backend, *flags):
        return self.swapshot(*self.arguments(backend, *flags))

    def swapshot(self, *arguments):
        """The exit code. What it printed is in `out` and `err`."""
        self._capfd.readouterr()
        handler = signal.getsignal(signal.SIGTERM)
        with mock.patch.object(sys, "argv", ["swapshot", *arguments]), pytest.raises(SystemExit) as ending:
            main()
        signal.signal(signal.SIGTERM, handler)
        self.out, self.err = self._capfd.readouterr()
        return ending.value.code

    @property
    def manifest(self):
        return json.loads((self.folder / "f.rdc.json").read_text())

    def files(self):
        return {path.name for path in self.folder.iterdir()} - {"config"}
