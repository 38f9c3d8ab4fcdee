"""One line of what `doctor` and `devices` print."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Check:
    level: Literal["ok", "warning", "problem"]  # only a problem stops pictures from being judged
    subject: str
    finding: str
    remedy: str = ""
