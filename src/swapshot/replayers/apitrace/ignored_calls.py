"""`--ignore-calls` names calls by number, so it must follow them into a trace that is cut."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing

from msgspec.structs import replace

from swapshot.replayers.protocol import Request
from swapshot.traces.cutting import ranges_of
from swapshot.traces.dump import Dump

_OPTION = "ignore-calls"


def renumbering(request: Request) -> Callable[[Sequence[int]], Request] | None:
    pattern, joined = rf"--{_OPTION}[=\0]([^\0]*)\0", "".join(f"{word}\0" for word in request.backend.args)
    sets = [*re.findall(pattern, joined), *filter(None, [request.options.get(_OPTION)])]
    if not sets:
        return None
    dump = Dump(request.trace, str(request.trace), request.timeout)
    with closing(dump.calls("--verbose", *(f"--calls={calls}" for calls in sets))) as calls:
        ignored = {call.number for call in calls}
    backend = replace(request.backend, args=tuple(re.sub(pattern, "", joined).split("\0")[:-1]))
    others = {key: value for key, value in request.options.items() if key != _OPTION}

    def for_cut(origins: Sequence[int]) -> Request:
        left = ",".join(ranges_of(number for number, origin in enumerate(origins) if origin in ignored))
        return replace(request, backend=backend, options=others | ({_OPTION: left} if left else {}))

    return for_cut
