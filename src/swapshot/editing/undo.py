"""The script that undoes one `accept`, and the copies that it needs."""

import os
import shlex
import shutil
import time
from pathlib import Path

from swapshot.editing.naming import REPLACED, free_path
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
    script = "\n".join([_START.format(folder=shlex.quote(str(folder))), *map(shlex.join, commands), _END])
    with replacing(folder / "undo.sh") as scratch:
        scratch.write_bytes(os.fsencode(script))
    return folder / "undo.sh"
