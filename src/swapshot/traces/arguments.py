"""The arguments and the result of a call, from its line in `apitrace dump`. Not for calls that take strings."""

import re

from swapshot.traces.reader import Call

_NAMED = re.compile(r"(\w+) = (&?\{[^{}]*\}|[^,)]*)")


def arguments(call: Call) -> dict[str, str]:
    return fields(call.text.partition(")")[0])


def result(call: Call) -> str:
    return call.text.partition(") = ")[2].partition(" //")[0]


def has_failed(call: Call) -> bool:
    return result(call).upper().endswith(("FALSE", "NULL"))


def is_fake(call: Call) -> bool:
    """Whether the tracer made it up, to record what the program's own calls do not show."""
    return "fake" in call.text.partition(" //")[2]


def fields(text: str) -> dict[str, str]:
    """Of a structure, in their order."""
    return dict(_NAMED.findall(text))


def items(value: str) -> list[str]:
    """Of an array. One with a single item is written like a pointer."""
    return [] if value in ("", "NULL", "{}") else value.strip("&{}").split(", ")


def numbers(*values: str) -> list[int]:
    """Those among the items of these values, rounded down."""
    found = (re.fullmatch(r"(-?\d{1,10})(\.\d*)?", item) for value in values for item in items(value))
    return [int(number[1]) for number in found if number]
