"""Release 0.1 did not read what window a trace was recorded in. Here its replays are held against that."""

import os
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from swapshot.records.errors import StepError
from swapshot.records.outputs import ReplayRecord, Target, Window
from swapshot.records.specs import Limits, ReplaySpec, TraceSource
from swapshot.replayers.grown_window import with_window_part
from swapshot.replayers.protocol import Request, Shot
from swapshot.replayers.registry import replayer_named
from swapshot.traces.index import window_of
from swapshot.traces.unpack import unpacked

WITHDRAWN = "withdrawn"  # a digest that no step has


def with_window(record: ReplayRecord, spec: ReplaySpec) -> ReplayRecord:
    """If today's replay would be another one, the record is withdrawn, and its warning says why."""
    replayer = replayer_named(spec.backend.replayer)
    is_settled = spec.backend.phones or (replayer.TRAITS.sets_size and spec.width and spec.height)
    if is_settled or record.trace.format != "apitrace" or not Path(record.actual).is_file():
        return record
    try:
        trace, window = _read(spec.source, spec.limits, record.target, spec.timeout)
        record = replace(record, trace=replace(record.trace, window=window))
        # With no log to read, the adapter tells only what it would choose and warn of.
        request = Request(
            backend=spec.backend,
            trace=trace,
            facts=record.trace,
            options=spec.options,
            shots=(Shot(record.target.call or 0),),
            width=spec.width,
            height=spec.height,
            folder=spec.folder,
            log=Path(os.devnull),
        )
        today = replayer.read(request, 0)
        if lacked := ", ".join(f"{key}={value}" for key, value in today.chosen_options.items()):
            reason = f"swapshot 0.1 replayed {spec.case} on {spec.backend.name} without {lacked}"
            warning = f"{reason}, which its trace needs. It is replayed again to correct that."
            return replace(record, digest=WITHDRAWN, warnings=(warning,))
        record = replace(record, warnings=tuple(dict.fromkeys(record.warnings + today.warnings)))
        return with_window_part(record, spec.backend, trace, spec.timeout)
    except StepError:  # results may be read where the trace cannot be
        return record


@cache
def _read(source: TraceSource, limits: Limits, target: Target, timeout: float) -> tuple[Path, Window]:
    trace = unpacked(source, limits)
    # Reading every trace up to its target would hold up the plan for as long as it took to map the corpus.
    return trace, window_of(trace, target if target.swap is None else replace(target, call=None), timeout)
