"""The `swapshot` program."""

import copy
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from swapshot.cli.accept import accept
from swapshot.cli.add import add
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
from swapshot.cli.run import run
from swapshot.cli.status import status
from swapshot.records.errors import StepError, UsageError

COMMANDS = (init, doctor, run, status, accept, add, import_, capture, explain, diagnose, compare, merge, devices, clean)


def _enter(folder: Path | None) -> None:
    if folder:
        os.chdir(folder)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"swapshot {version('swapshot')}")
        raise typer.Exit


def _swapshot(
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


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_swapshot)
    for command in COMMANDS:
        app.command(command.__name__.rstrip("_"))(command)
    return app


def main() -> None:
    program = typer.main.get_command(build_app())
    # -C may also stand after the command.
    enter = copy.copy(program.params[0])
    enter.expose_value = False
    for command in program.commands.values():  # type: ignore[attr-defined]
        command.params.append(enter)
    try:
        program(help_option_names=["-h", "--help"])
    except (UsageError, StepError, OSError) as error:
        from swapshot.report.console import print_mistakes

        sys.exit(print_mistakes(error))
