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
    """Where to read a bearer token. Give either `variable` or `file`."""

    variable: Annotated[str, AfterValidator(_variable)] = ""
    """The name of the environment variable that holds the token."""
    file: FilePath = ""
    """The path of the file that holds the token. `~` and `$NAME` are expanded."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if bool(self.variable) == bool(self.file):
            raise ValueError("needs either `variable` or `file`")
        return self


class DownloadKeys(Model):
    """How traces and goldens are downloaded."""

    cache_gb: Gibibytes = 50
    """The size of the download cache, in GiB. After a run, the least recently used files are removed until the rest
    fits."""
    timeout: Seconds = 60
    """A download fails if less than 1 KiB arrives within this many seconds."""
    tokens: dict[Url, TokenKeys] = {}
    """Bearer tokens for servers that need a login. Each key is a base URL, and its value is `{variable: NAME}` or
    `{file: PATH}`, which says where to read the token."""

    def unset_tokens(self) -> None:
        """For a command that replays in its own process and fetches nothing: a wrapper may log its environment."""
        for token in self.tokens.values():
            os.environ.pop(token.variable, None)
