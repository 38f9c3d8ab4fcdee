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
            help="Work in this folder, as if swapshot had been started there.",
            exists=True,
            file_okay=False,
            is_eager=True,
            callback=_enter,
        ),
    ] = None,
    show_version: Annotated[
        bool, typer.Option("--version", help="Print the version and exit.", callback=_print_version)
    ] = False,
) -> None:
    """Replay GL and Vulkan traces on drivers and phones, compare the pictures with goldens, and capture the frames.

    To try it, run `swapshot init --demo DIR`. For a command's options, run `swapshot COMMAND --help`.
    """
