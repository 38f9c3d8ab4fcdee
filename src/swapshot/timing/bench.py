"""The `bench` step: loop a pair's target frame on its backend and on the reference, and compare their times."""

import shutil
from pathlib import Path

from msgspec.structs import replace

from swapshot.diagnosis.side import as_reference
from swapshot.drivers.software import is_software
from swapshot.host.display import shared_display
from swapshot.images.score import score_replay
from swapshot.records.errors import StepError
from swapshot.records.files import read_json, sha256_of
from swapshot.records.inquiries import BenchSpec, TimingRecord
from swapshot.records.outputs import MapRecord, ReplayRecord
from swapshot.records.specs import ScoreSpec
from swapshot.replayers.protocol import Request
from swapshot.replayers.registry import replayer_named
from swapshot.replayers.replay import request_for
from swapshot.timing.looping import LoopedFrame, not_timed
from swapshot.timing.methods import by_cpu_time, by_frame_times
from swapshot.traces.cutting import keep_calls

_WAITS = "The backend uses no more CPU time but waits longer, so frame times were compared."
_NOISY = "The measurements vary too much, or the ratio is close to the 3% margin. Try a quieter machine."


def bench(spec: BenchSpec) -> TimingRecord:
    """What cannot be measured is `inconclusive`, with the reason."""
    name = spec.reference.backend.name if spec.reference else spec.asked_reference
    record = TimingRecord(
        asked_reference=spec.asked_reference, reference=name, verdict="inconclusive", note=spec.obstacle
    )
    if spec.obstacle:
        return record
    scratch = spec.folder / "bench.scratch"
    scratch.mkdir()
    try:
        with shared_display():
            return _measure(spec, record, scratch)
    except StepError as error:
        return replace(record, note=error.failure.cause)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _measure(spec: BenchSpec, record: TimingRecord, scratch: Path) -> TimingRecord:
    assert spec.reference
    replay = read_json(spec.replay.record, ReplayRecord)
    request = _up_to_the_targets_swap(spec, replay, scratch)
    requests = request, as_reference(request, spec.reference)
    for backend in (one.backend for one in requests):
        if backend.phones or not (traits := replayer_named(backend.replayer).TRAITS).can_loop:
            where = "on a phone" if backend.phones else f"with {traits.title}"
            raise not_timed(f"{backend.name} replays {where}, and only apitrace on this machine can loop a frame.")
    own, reference = sides = [LoopedFrame(one, (replay.target.swap or 0) + 1) for one in requests]
    # With no golden yet, the pair's own picture is all that is known to be right.
    row = spec.score if spec.score.goldens or spec.score.checksum else replace(spec.score, goldens=(replay.actual,))
    _check_picture(own, replay, [row])
    _check_picture(reference, replay, [row, *filter(None, [spec.reference.score])])

    method = spec.method or ("cpu" if all(is_software(side.renderer) for side in sides) else "frames")
    by_cpu = by_cpu_time(own, reference, spec.comparisons) if method == "cpu" else None
    found = by_cpu or by_frame_times(own, reference, spec.comparisons)
    notes = [_WAITS if found.method != method else "", found.note, _NOISY if found.verdict == "inconclusive" else ""]
    if (spec.env, spec.replay.options) != (spec.reference.env, spec.reference.options):
        notes.append("The two backends' rows differ in `env` or `options`, which may be the reason.")
    ratio, low, high = (round(value, 4) for value in found.interval)
    return replace(
        record,
        builds=own.builds,
        reference_builds=reference.builds,
        verdict=found.verdict,
        ratio=ratio,
        low=low,
        high=high,
        method=found.method,
        rounds=found.rounds,
        loops=found.loops,
        note=" ".join(filter(None, notes)),
    )


def _up_to_the_targets_swap(spec: BenchSpec, replay: ReplayRecord, scratch: Path) -> Request:
    """Only a trace's last frame can be looped, and any call after the last swap would be taken for it."""
    target, cut = replay.target, scratch / "frame.trace"
    request = request_for(spec.replay, MapRecord(trace=replay.trace, target=target), {target.call})
    if request.facts.format != "apitrace":
        raise not_timed("Only a frame of an apitrace file can be looped.")
    if not target.swap or target.swap_call is None:
        raise not_timed("Only a frame after the first can be looped: choose a later target, in a trace with swaps.")
    if not keep_calls(request.trace, range(target.swap_call + 1), cut, request.timeout):
        raise not_timed("apitrace could not cut the trace at the target's swap.")
    facts = replace(request.facts, sha256=sha256_of(cut), size=cut.stat().st_size)
    return replace(request, trace=cut, facts=facts, folder=scratch / "own")


def _check_picture(side: LoopedFrame, replay: ReplayRecord, rows: list[ScoreSpec]) -> None:
    looped = replace(replay, actual=str(side.looped_picture()), caveats=())
    scores = [score_replay(row, looped, draw_diff=False) for row in rows]
    if all(score.image == "mismatch" for score in scores):
        raise not_timed(f"{side.name} does not draw the right picture when the frame is looped. {scores[0].cause}")
