"""One file with all that `doctor --capture` saw."""

import platform
import zipfile
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from swapshot.checks.check import Check
from swapshot.records.files import replacing

NAME = Path("swapshot-doctor.zip")
_LARGEST_BYTES = 2**23


def write_report(checks: Iterable[Check], trials: Path) -> None:
    lines = [f"swapshot {version('swapshot')}, Python {platform.python_version()}, {platform.platform()}"]
    for check in checks:
        lines.append(f"{check.level}: {check.subject}: {check.finding} {'' if check.level == 'ok' else check.remedy}")
    with replacing(NAME) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("report.txt", "".join(f"{line.strip()}\n" for line in lines).encode(errors="replace"))
        for file in sorted(trials.rglob("*")):
            if file.is_file() and file.stat().st_size <= _LARGEST_BYTES:
                archive.write(file, file.relative_to(trials))
