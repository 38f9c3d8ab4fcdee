"""The script that undoes one `accept`, and the copies that it needs."""

import os
import shlex
import shutil
import time
from pathlib import Path

from swapshot.editing.naming import REPLACED, free_path
from swapshot.host.system import IS_WINDOWS
from swapshot.records.files import replacing

_START = """# Undoes one `swapshot accept`. Run it in the workspace.
set -e
folder={folder}
if [ ! -d "$folder" ]; then
    echo "Run this in the workspace, which holds $folder. Nothing was changed." >&2
    exit 1
fi
if [ -e "$folder/undone" ]; then
    echo "This accept is already undone. Nothing was changed."
    exit 0
fi

# A file may have been edited since, so it is copied first, and never over an earlier copy.
keep() {{
    copy=$folder/$2
    while [ -e "$copy" ]; do copy=$copy.again; done
    if [ -e "$1" ]; then cp -- "$1" "$copy"; fi
}}
"""
_END = """
touch "$folder/undone"
echo "Undone. The files as they were until now, with any later edits, are in $folder."
"""
# The same for Windows, which has no sh.
_IN_PYTHON = """# Undoes one `swapshot accept`. Run it in the workspace.
import shutil, sys
from pathlib import Path

folder = Path({folder!r})
if not folder.is_dir():
    sys.exit(f"Run this in the workspace, which holds {{folder}}. Nothing was changed.")
if (folder / "undone").exists():
    print("This accept is already undone. Nothing was changed.")
    sys.exit()
for command, *words in {commands!r}:
    if command == "keep" and Path(words[0]).exists():
        copy = folder / words[1]
        while copy.exists():
            copy = Path(f"{{copy}}.again")
        shutil.copyfile(words[0], copy)
    elif command == "cp":
        shutil.copyfile(*words[-2:])
    elif command == "rm":
        Path(words[-1]).unlink(missing_ok=True)
(folder / "undone").touch()
print(f"Undone. The files as they were until now, with any later edits, are in {{folder}}.")
"""


def write_undo(table: Path | None, replaced: list[Path], added: list[Path]) -> Path:
    """Call it before those files change."""
    folder = free_path(REPLACED, time.strftime("%Y-%m-%d_%H-%M-%S"), "")
    folder.mkdir(parents=True)
    commands = [["keep", str(table), "table-before-undo.txt"]] if table else []
    commands += [["keep", str(path), f"before-undo-{path.name}"] for path in (*replaced, *added)]
    for path in filter(None, [table, *replaced]):
        copy = shutil.copyfile(path, free_path(folder, path.stem, path.suffix))
        commands.append(["cp", "--", str(copy), str(path)])
    commands += [["rm", "-f", "--", str(path)] for path in added]
    if IS_WINDOWS:
        path, script = folder / "undo.py", _IN_PYTHON.format(folder=str(folder), commands=commands)
    else:
        path = folder / "undo.sh"
        script = "\n".join([_START.format(folder=shlex.quote(str(folder))), *map(shlex.join, commands), _END])
    with replacing(path) as scratch:
        scratch.write_bytes(os.fsencode(script))
    return path


def undo_command(script: Path) -> str:
    return f"{'python' if IS_WINDOWS else 'sh'} {script.as_posix()}"
