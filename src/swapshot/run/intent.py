"""Whether a command line only asks for information. It is needed before any parser has loaded, and where one fails."""

import re
from collections.abc import Iterable

# Our options and Snakemake's with which no job runs. One that is missing here costs the summary, and gives no pass.
_RUNS_NOTHING = re.compile(
    r"""
    -[Ffkprv]*[nhlSD][Ffkpqrv]*([cjC].*)?
    | --(help | version | dry[-a-z]* | lint | print-compilation | dag | d3dag | rulegraph | filegraph
        | list[-a-z]* | l[tcipu] | summary | detailed-summary | report | reporter | archive | containerize
        | generate-unit-tests | unlock | cleanup-metadata | cm | cleanup-shadow | delete-temp-output
        | conda-cleanup-envs | conda-create-envs-only | container-cleanup-images)(=.*)?
    """,
    re.VERBOSE,
)


def runs_nothing(arguments: Iterable[str]) -> bool:
    return any(map(_RUNS_NOTHING.fullmatch, arguments))
