"""The commands, and the options that stand before them."""

import os
from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.accept import accept
from swapshot.cli.add import add
from swapshot.cli.bench import bench
from swapshot.cli.bisect import bisect
from swapshot.cli.capture import capture
from swapshot.cli.clean import clean
from swapshot.cli.compare import compare
from swapshot.cli.devices import devices
from swapshot.cli.diagnose import diagnose
from swapshot.cli.doctor import doctor
from swapshot.cli.explain import explain
from swapshot.cli.import_ import import_
from swapshot.cli.init import init
from swapshot.cli.merge import merge
from swapshot.cli.minimize import minimize
from swapshot.cli.run import run
from swapshot.cli.status import status

COMMANDS = (
    *(init, doctor, run, status, accept, add, import_, capture),
    *(explain, diagnose, minimize, bisect, bench, compare, merge, devices, clean),
)


def _enter(folder: Path | None) -> None:
    if folder:
        os.chdir(folder)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"swapshot {version('swapshot')}")
        raise typer.Exit


def global_options(
    act_in: Annotated[
        Path | None,
        typer.Option(
            "-C",
            metavar="DIR",
            help="Act in this folder.",
            exists=True,
            file_okay=False,
            is_eager=True,
            callback=_enter,
        ),
    ] = None,
    show_version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Replay a corpus of GL traces on every backend and device, capture the frame and judge the picture."""
