"""The manual's pages, and a reader who types what they say.

In a `console` block, a command follows `$ `, and must exit with 0 unless its comment says `exits with N`. The lines
under it are part of what it prints, with `...` for anything. A `yaml` block that starts with `# config/config.yaml` is
added to that file.
"""

import os
import re
import subprocess

import yaml

from tests.support.demo import CHECKOUT
from tests.support.workspace import BIN

_CONFIG = "config/config.yaml"


def page(path):
    return (CHECKOUT / path).read_text()


def blocks(text):
    """Each one's language and content."""
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(console):
    """Each command, with the output that stands under it."""
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", console, flags=re.MULTILINE)[1:]]


class Reader:
    def __init__(self, home):
        self.folder = home
        self.printed = {}
        self.exact_numbers = True
        self._env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(home)}

    def follow(self, text):
        for language, content in blocks(text):
            if language == "console":
                for command, shown in commands(content):
                    self.type(command)
                    self.check(command, shown)
            elif content.startswith(f"# {_CONFIG}\n"):
                config = self.folder / _CONFIG
                config.write_text(yaml.safe_dump(_merged(yaml.safe_load(config.read_text()), yaml.safe_load(content))))

    def type(self, command):
        if command.startswith("cd "):
            self.folder /= command.removeprefix("cd ").replace("~", self._env["HOME"])
        else:
            argv = ["bash", "-c", f"exec 2>&1; {command}"]
            done = subprocess.run(argv, cwd=self.folder, env=self._env, stdout=subprocess.PIPE, text=True)
            code = re.search(r"# exits with (\d)", command)
            assert done.returncode == (int(code[1]) if code else 0), f"{command}\n{done.stdout}"
            self.printed[command] = done.stdout

    def check(self, command, shown):
        printed = self.printed.get(command, "")
        for part in re.split(r"\n|\.\.\.", shown):
            assert self._plain(part) in self._plain(printed), f"{command}\n{printed}"

    def _plain(self, text):
        """A terminal wraps lines and pads columns."""
        text = " ".join(text.split())
        return text if self.exact_numbers else re.sub(r"\d[\d.,]*", "N", text)


def _merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
