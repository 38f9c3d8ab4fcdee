"""Windows' own Python under Wine, with this checkout installed by pip. `tools/install-wine` provides both."""

import base64
import json
import os
import shutil
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from swapshot.host.processes import child
from swapshot.host.user_cache import own_cache
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import program_command
from tests.support.demo import CHECKOUT

HOME = own_cache() / "wine"
DRIVE_C = HOME / "prefix/drive_c"
SCRIPTS = r"C:\my venv\Scripts"
_ENV = {"STAND_IN_DRIVE_C": str(DRIVE_C), "WINEPATH": rf"{SCRIPTS};C:\apitrace\bin"}


def install():
    """It needs no network, as the libraries are there."""
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, CHECKOUT], check=True)
        wheel = f"Z:{next(Path(folder).glob('*.whl'))}"
        shutil.copy(Path(__file__).with_name("stand_ins.py"), DRIVE_C / "my venv/Lib/site-packages")
        with Windows(Path(folder)).booted() as windows:
            windows.run("python", "-m", "pip", "install", "--no-deps", "--no-index", "--force-reinstall", wheel)
            windows.run("python", "-m", "stand_ins", r"C:\apitrace\bin", r"C:\Program Files\RenderDoc")
    (DRIVE_C / "Program Files/RenderDoc/renderdoc.dll").write_bytes(b"MZ")


class Windows:
    def __init__(self, folder):
        """Programs start in `folder`."""
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name != "SWAPSHOT_LOCK_DIR"} | _ENV

    @contextmanager
    def booted(self):
        """Wine's server makes all sockets, so it must start in the rig's network. Its end is a power cut."""
        with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _LinuxTools) as tools:
            threading.Thread(target=tools.serve_forever, daemon=True).start()
            self.env["STAND_IN_PORT"] = str(tools.server_address[1])
            with child([HOME / "run", "wineserver", "--foreground", "--persistent"], self.env):
                try:
                    subprocess.run([HOME / "run", "wine", "cmd", "/c", "exit"], env=self.env, stderr=subprocess.DEVNULL)
                    yield self
                finally:
                    subprocess.run([HOME / "run", "wineserver", "--kill"], env=self.env)
                    tools.shutdown()

    def start(self, program, *arguments):
        return subprocess.Popen(
            [HOME / "run", "wine", program, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, program, *arguments, code=0):
        with self.start(program, *arguments) as process:
            output = process.communicate()[0]
        assert "Traceback" not in output, output
        assert process.returncode == code, output
        return output

    def swapshot(self, *arguments, code=0):
        return self.run("swapshot", *arguments, code=code)


class _LinuxTools(socketserver.StreamRequestHandler):
    def handle(self):
        request = json.loads(self.rfile.readline())
        with TemporaryDirectory() as scratch:
            if "apitrace" in request:
                argv, env = ["apitrace", *request["apitrace"]], {}
            else:
                linux = replace(find(RenderDocSettings()), module=None)
                argv = [linux.qrenderdoc, "--python", request["script"]]
                env = program_command(linux, "", {}, "", {}, Path(scratch))[1]
                env |= {"SWAPSHOT_JOB": json.dumps(request["job"]), "HOME": scratch}
            ended = subprocess.run(argv, env=os.environ | env, capture_output=True)
        out, err = (base64.b64encode(printed).decode() for printed in (ended.stdout, ended.stderr))
        self.wfile.write(json.dumps({"code": ended.returncode, "out": out, "err": err}).encode())
