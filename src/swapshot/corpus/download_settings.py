"""The keys of config.yaml that steer downloads."""

import os
import re
from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from swapshot.corpus.cells import FilePath, Gibibytes, Seconds, Url
from swapshot.corpus.mistakes import Model


def _variable(name: str) -> str:
    """The message does not repeat it, since it may be the token itself."""
    if not re.fullmatch(r"\$?[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("needs the name of an environment variable, such as TRACES_TOKEN, and not the token")
    return name.removeprefix("$")


class TokenKeys(Model):
    """Where a token is."""

    variable: Annotated[str, AfterValidator(_variable)] = ""
    """The environment variable that holds it."""
    file: FilePath = ""
    """The file that holds it. `~` and `$NAME` expand."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if bool(self.variable) == bool(self.file):
            raise ValueError("needs either `variable` or `file`")
        return self


class DownloadKeys(Model):
    """How traces and goldens are downloaded."""

    cache_gb: Gibibytes = 50
    """GiB of downloads that are kept after a run. Those used longest ago go first."""
    timeout: Seconds = 60
    """Seconds in which less than 1 KiB arrives, after which a download has stalled."""
    tokens: dict[Url, TokenKeys] = {}
    """For each base URL, the `variable` or the `file` that holds the bearer token for the files under it."""

    def unset_tokens(self) -> None:
        """For a command that replays in its own process and fetches nothing: a wrapper may log its environment."""
        for token in self.tokens.values():
            os.environ.pop(token.variable, None)
