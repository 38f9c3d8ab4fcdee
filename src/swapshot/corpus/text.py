"""Read a user's text file."""

from pathlib import Path

from swapshot.records.errors import UsageError

MAX_BYTES = 64 * 2**20


def read_text(path: Path, if_absent: str) -> str:
    """The file's text with its line ends as they are. `if_absent` is the remedy when it cannot be opened."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path}: larger than {MAX_BYTES // 2**20} MiB. Is it the right file?")
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. {if_absent}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8).") from error
