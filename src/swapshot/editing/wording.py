"""Lists and counts in messages."""

from collections.abc import Iterable


def some(names: Iterable[str], most: int = 4) -> str:
    """A list that fits a line."""
    listed = list(dict.fromkeys(names))
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
