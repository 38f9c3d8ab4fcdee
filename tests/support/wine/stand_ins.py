"""Stand-ins for apitrace.exe and qrenderdoc.exe. They run under Wine, and have the Linux builds do the work.

They keep the habits of the real ones: apitrace gets its arguments in a code page and ends its lines with CR LF, and
qrenderdoc has no console, no X11 plugin, and answers with paths of Windows.
"""

import base64
import json
import os
import socket
import sys
from pathlib import Path

DRIVES = {"Z:": "", "C:": os.environ["STAND_IN_DRIVE_C"]}


def on_linux(path):
    whole = Path(path).absolute().as_posix()
    return DRIVES[whole[:2].upper()] + whole[2:]


def on_windows(value):
    if isinstance(value, dict):
        return {key: on_windows(one) for key, one in value.items()}
    is_ours = isinstance(value, str) and value.startswith(DRIVES["C:"])
    return str(Path("C:" + value.removeprefix(DRIVES["C:"]))) if is_ours else value


def ask(**request):
    with socket.create_connection(("127.0.0.1", int(os.environ["STAND_IN_PORT"]))) as link:
        link.sendall(json.dumps(request).encode() + b"\n")
        return json.loads(link.makefile("rb").read())


def apitrace():
    *options, trace = (word.encode("cp1252", "replace").decode("cp1252") for word in sys.argv[1:])
    answer = ask(apitrace=[*options, on_linux(trace)])
    for stream, name in ((sys.stdout, "out"), (sys.stderr, "err")):
        stream.buffer.write(base64.b64decode(answer[name]).replace(b"\n", b"\r\n"))
    return answer["code"]


def qrenderdoc():
    option, script = sys.argv[1:]
    if option != "--python" or os.environ.get("QT_QPA_PLATFORM", "windows") != "windows":
        return 3
    job = json.loads(os.environ["SWAPSHOT_JOB"])
    facts, arguments = Path(job["facts"]), job["arguments"]
    arguments |= {key: on_linux(arguments[key]) for key in arguments.keys() & {"rdc", "folder"}}
    answer = ask(script=on_linux(script), job=job | {key: on_linux(job[key]) for key in ("folder", "facts")})
    told = [json.dumps(on_windows(json.loads(line))) for line in facts.read_text().splitlines()]
    facts.write_text("".join(f"{line}\n" for line in told))
    return answer["code"]


if __name__ == "__main__":
    from pip._vendor.distlib.scripts import ScriptMaker

    for name, folder in zip(("apitrace", "qrenderdoc"), sys.argv[1:], strict=True):
        maker = ScriptMaker(None, folder)
        maker.clobber, maker.variants = True, {""}
        maker.make(f"{name} = stand_ins:{name}", {"gui": name == "qrenderdoc"})
