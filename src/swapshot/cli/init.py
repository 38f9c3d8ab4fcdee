"""`swapshot init`."""

from pathlib import Path
from typing import Annotated

import typer

from swapshot.editing.naming import REPLACED
from swapshot.escapes import printable
from swapshot.host.shell import shell_word
from swapshot.host.system import REPLAYS_HERE
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.files import replacing
from swapshot.run.location import WORKFLOW

_SNAKEFILE = """# `swapshot run` and a bare `snakemake` both run this file. Rules of your own go at its end.

from swapshot.run.location import WORKFLOW

workflow.include(str(WORKFLOW / "Snakefile"), overwrite_default_target=True)
"""
_TABLE = """name,trace,target_call,golden,backends,expect,reason
# One row for each case. Only name and trace are required; README.md explains all columns.
"""
_COPIED = ["config/config.yaml", "config/README.md", "config/config.schema.json", "profiles/*/config.yaml"]
_DEMO = ["config/cases.csv", "examples/traces/*", "examples/goldens/*"]

_FOLDER = "Make the workspace in this folder, which is created if it does not exist."


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help=_FOLDER)] = Path(),
    demo: Annotated[
        bool, typer.Option("--demo", help="Fill the workspace with the demo's cases and backends.")
    ] = False,
) -> None:
    """Make a workspace: a folder for your cases, backends and results.

    Without --demo, the table of cases is empty, and config/config.yaml lists the backends that work on this machine.
    """
    if folder.is_file():
        raise UsageError(f"{folder} is a file. Give the path of a folder.")
    files = {Path("Snakefile"): _SNAKEFILE.encode(), Path("config/cases.csv"): _TABLE.encode()}
    for pattern in _COPIED + (_DEMO if demo else []):
        files |= {path.relative_to(WORKFLOW): path.read_bytes() for path in WORKFLOW.glob(pattern)}
    if in_the_way := [str(folder / path) for path in files if (folder / path).exists()]:
        raise UsageError(f"`init` would overwrite {', '.join(in_the_way[:3])}. Choose another folder.")
    if demo and not REPLAYS_HERE:
        raise UsageError(
            "The demo replays on this machine, which only Linux can do. Leave out --demo to set up for phones."
        )
    findings: list[str] = []
    if not demo:
        from swapshot.editing.proposals import propose

        config, findings = propose(files[layout.CONFIG].decode())
        files[layout.CONFIG] = config.encode()
    if not (folder / ".gitignore").exists():
        files[Path(".gitignore")] = f"/{layout.RESULTS}/\n/{layout.STATE}/\n/.snakemake/\n/{REPLACED}/\n".encode()
    for path, content in files.items():
        with replacing(folder / path) as scratch:
            scratch.write_bytes(content)

    swapshot = "swapshot" if folder == Path() else f"swapshot -C {shell_word(str(folder))}"
    print(f"Made a workspace in {folder.resolve()}.")
    for finding in findings:
        print(f"  {printable(finding)}")
    if demo:
        print(f"Next: {swapshot} run")
    else:
        print(f"Next: check the backends in {folder / layout.CONFIG}, then add a trace: {swapshot} add TRACE")
