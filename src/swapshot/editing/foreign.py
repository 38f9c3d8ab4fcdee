"""Another tool's list of cases, in swapshot's terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from swapshot.editing.table_edit import Cells


@dataclass(frozen=True)
class ForeignCase:
    name: str
    cells: Mapping[str, Cells]  # by backend
    comment: str = ""


@dataclass
class Foreign:
    folder: Path  # where its traces and goldens must be
    cases: list[ForeignCase] = field(default_factory=list)
    backends: dict[str, dict[str, str]] = field(default_factory=dict)  # their keys in config.yaml
    backend_advice: str = ""  # what the user must still do for a new backend
    source: str = ""  # where missing files can be had
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
