"""Which pairs a command is asked about."""

from msgspec import Struct


class Selection(Struct, frozen=True):
    """A pair must fit each kind of filter that is given, and one value of that kind is enough."""

    cases: tuple[str, ...] = ()  # globs
    backends: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    shard: tuple[int, int] = (1, 1)  # the Kth of N
