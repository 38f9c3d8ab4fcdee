"""The `swapshot` program."""

import copy
import importlib.util
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from swapshot.records.errors import StepError, UsageError

# Each is a function in the module of the same name.
COMMANDS = [
    "init",
    "doctor",
    "run",
    "status",
    "accept",
    "add",
    "import_",
    "capture",
    "explain",
    "diagnose",
    "compare",
    "merge",
    "devices",
    "clean",
]


def _enter(folder: Path | None) -> None:
    if folder:
        os.chdir(folder)


def _print_version(asked: bool) -> None:
    if asked:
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
    for name in COMMANDS:
        if importlib.util.find_spec(f"swapshot.cli.{name}"):
            app.command(name.rstrip("_"))(getattr(importlib.import_module(f"swapshot.cli.{name}"), name))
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
        from swapshot.report.terminal import print_mistakes

        sys.exit(print_mistakes(error))
