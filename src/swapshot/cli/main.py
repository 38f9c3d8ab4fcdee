"""The `swapshot` program. It imports nothing slow until the old verdicts are gone."""

import copy
import re
import sys
from contextlib import chdir
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from swapshot.host.system import print_in_utf8
from swapshot.plan.withdrawal import withdraw_timing, withdraw_unless_at_work
from swapshot.run.intent import runs_nothing

if TYPE_CHECKING:
    import typer

_JUDGING = ("run", "status", "merge")


def main() -> None:
    print_in_utf8()
    try:
        _withdraw_for(sys.argv[1:])
        _run_command()
    except Exception as error:
        from swapshot.records.errors import StepError, UsageError
        from swapshot.report.console import print_mistakes

        if not isinstance(error, UsageError | StepError | OSError):
            raise
        sys.exit(print_mistakes(error))


def _withdraw_for(arguments: list[str]) -> None:
    """The parser would stop at a mistyped option, so this finds the command and its folder without it."""
    command, before, after = "", "", ""
    words = takewhile(lambda word: word != "--", arguments)
    for word in words:
        if option := re.fullmatch(r"-[nv]*C(.*)", word):
            named = option[1] or next(words, "")
            before, after = (before, named) if command else (named, after)
        elif not word.startswith("-"):
            command = command or word
    folder = Path(before, after)
    if command in (*_JUDGING, "bench") and not runs_nothing(arguments) and folder.is_dir():
        with chdir(folder):
            if command == "bench":
                withdraw_timing()
            else:
                withdraw_unless_at_work(for_a_run=command == "run")


def _run_command() -> None:
    import typer

    program = typer.main.get_command(build_app())
    # -C may also stand after the command.
    enter = copy.copy(program.params[0])
    enter.expose_value = False
    for command in program.commands.values():  # type: ignore[attr-defined]
        command.params.append(enter)
    program(help_option_names=["-h", "--help"], windows_expand_args=False)  # it would expand names and patterns too


def build_app() -> "typer.Typer":
    import typer

    from swapshot.cli.commands import COMMANDS, global_options

    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(global_options)
    for command in COMMANDS:
        summary = (command.__doc__ or "").partition("\n")[0]  # else the list of commands cuts it to one line
        app.command(command.__name__.rstrip("_"), short_help=summary)(command)
    return app
