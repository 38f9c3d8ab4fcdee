"""The JSON parameters of one run of paretrace, which its app takes too."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from swapshot.replayers.options import Value
from swapshot.replayers.paretrace.options import OPTIONS
from swapshot.replayers.paretrace.preflight import preflight, window_size
from swapshot.replayers.paretrace.shots import PREFIX, Snapshot, snapshots_of
from swapshot.replayers.protocol import Request

_WINDOWLESS = ("noscreen", "offscreen")
_NOT_PRESENTED = "With {}, the trace's frames are not presented, so RenderDoc cannot capture one."


class ChosenOptions(NamedTuple):
    options: dict[str, Value]  # the user's, and what the trace needs
    added: dict[str, str]  # preflight's part
    warnings: tuple[str, ...]


def parameters(request: Request, trace: str, output: str) -> dict[str, Value]:
    """Both paths are as paretrace sees them."""
    snapshots = snapshots_of(request)
    found: dict[str, Value] = {"file": trace, **choose_options(request).options}
    if snapshots:
        found["snapshotCallset"] = ",".join(snapshot.selector for snapshot in snapshots)
        found["snapshotPrefix"] = f"{output}/{PREFIX}"
    if frames := _frames_to_play(request, snapshots):
        found["frames"] = f"0-{frames}"
    return found


def choose_options(request: Request) -> ChosenOptions:
    own = OPTIONS.typed(request.options)
    said = {key: str(value).lower() for key, value in own.items()} | _options_among(request.backend.args)
    checked = preflight(request.facts.header, said)
    options, warnings = own | OPTIONS.typed(checked.added), checked.warnings
    if request.capture_frame is not None:
        warnings += tuple(
            _NOT_PRESENTED.format(key) for key in _WINDOWLESS if (said | checked.added).get(key) == "true"
        )
    if request.width or request.height:
        recorded = window_size(request.facts.header)
        if recorded is None:
            warnings += ("`width` and `height` have no effect, as the trace has no window.",)
        elif (size := (request.width or recorded[0], request.height or recorded[1])) != recorded:
            options |= {"overrideResolution": True, "overrideWidth": size[0], "overrideHeight": size[1]}
    return ChosenOptions(options, checked.added, warnings)


def _options_among(args: Sequence[str]) -> dict[str, str]:
    """What preflight must know of a backend's `args`, which outrank the parameters."""
    found = {key: "true" for key in _WINDOWLESS if f"-{key}" in args}
    for flag, value in pairwise(args):
        if flag == "-msaa":
            found["msaa"] = value
    return found


def _frames_to_play(request: Request, snapshots: list[Snapshot]) -> int | None:
    """None for the whole trace. paretrace can stop only after a swap."""
    if not snapshots or snapshots[-1].frame is None:
        return None
    return max(snapshots[-1].frame, request.capture_frame or 0) + 1
