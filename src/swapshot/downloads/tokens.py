"""Read a token at the moment of its use. Specs and messages hold only where it is."""

import os
import re
from pathlib import Path

from swapshot.downloads.faults import failed
from swapshot.records.specs import Origin

_LONGEST = 2**16


def token_for(origin: Origin) -> str:
    """Empty if none is named. One that is named but absent is an error: a server may answer with its login page."""
    if origin.token_variable:
        place, token = f"the variable {origin.token_variable}", os.environ.get(origin.token_variable, "")
    elif origin.token_file:
        place = f"the file {origin.token_file}"
        try:
            with Path(os.path.expandvars(origin.token_file)).expanduser().open(encoding="utf-8-sig") as file:
                token = file.read(_LONGEST)
        except (OSError, RuntimeError, UnicodeError):
            token = ""
    else:
        return ""
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        remedy = "Put the token there, as one word, or correct `downloads.tokens` in config.yaml."
        raise failed(origin.url, f"no token can be read from {place}", remedy)
    return token
