"""The options that select pairs."""

from typing import Annotated

import typer

Cases = Annotated[list[str], typer.Option("--case", metavar="GLOB", help="Only these cases. May repeat.")]
Backends = Annotated[list[str], typer.Option("--backend", metavar="NAME", help="Only this backend. May repeat.")]
Tags = Annotated[list[str], typer.Option("--tag", metavar="T", help="Only cases with this tag. May repeat.")]
