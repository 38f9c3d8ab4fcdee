"""How gfxrecon-replay is started, and what shows that it finished. It exits with 0 after most mistakes."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from swapshot.records.errors import Kind, finding_of, step_error
from swapshot.replayers.gfxreconstruct.flags import PROGRAM, flags_for
from swapshot.replayers.logs import logged
from swapshot.replayers.protocol import Command, Mode, Output, Request, Shot, Traits

TRAITS = Traits(
    title="GFXReconstruct",
    format="gfxreconstruct",
    programs=(PROGRAM,),
    usual=Mode(capture_api="vulkan"),
    steps_through_events=True,
)

_OURS = ("screenshot", "measurement", "quit-after", "qamr", "pause", "log-")
_SILENT_FAULTS = {
    rb"Incomplete block at end of file": "The trace is cut short: the replayer met its end in the middle of a block.",
    rb"The override will not be applied": "The GPU that was asked for is absent, so the replayer took another.",
    rb"A failure has occurred during replay": "The replayer reported a failure.",
}
_ENDED = rb"(?:Replay|Measurement range|Measured) FPS:|File did not contain any frames"
_DROPPED = rb"Unsupported function (vkCmd(?!\w*(?:Debug|Marker|Checkpoint))\w+) was called"
_REMOVED = rb"((?:Extension|Feature) \w+),? [^\n]*not supported by the replay device"


def check_options(options: dict[str, str]) -> list[str]:
    ours = sorted(key for key in options if key.startswith(_OURS))
    return [f"{key!r} would change the picture or the log that is judged: use the column target_swap." for key in ours]


def command(request: Request) -> Command:
    if shot := next((shot for shot in request.shots if shot.swap is None), None):
        raise step_error(
            f"Call {shot.call} does not end a frame, and gfxrecon-replay takes pictures only of whole frames.",
            kind=Kind.NO_PICTURE,
            blame="config",
            remedy="Leave out {}, and choose the frame with `target_swap`.",
            column="target_call",
        )
    return Command((request.backend.program or PROGRAM, *flags_for(request), str(request.trace)), context="vulkan")


def read(request: Request, exit_code: int | None) -> Output:
    pictures = {shot.call: picture for shot in request.shots if (picture := _picture(request, shot))}
    output = Output(problem=_problem(request, exit_code, pictures), pictures=pictures)
    if not (dropped := logged(request.log, _DROPPED)):
        return replace(output, warnings=tuple(_warnings(request)))
    if request.capture_frame is not None:
        return replace(output, capture_obstacle=f"The trace calls {dropped}, whose extension this RenderDoc hides.")
    problem = f"The trace calls {dropped}, whose extension this driver lacks, so the replayer left those calls out."
    remedy = "Replay it on a driver that has the extension, or record it again with the extension turned off."
    return Output(problem=problem, finding=finding_of(problem, kind="feature-missing", blame="config", remedy=remedy))


def _picture(request: Request, shot: Shot) -> Path | None:
    """A frame that presents to several swapchains has a file for each, and the first counts."""
    from PIL import Image

    assert shot.swap is not None
    for bitmap in sorted(request.folder.glob(f"*frame_{shot.swap + 1}.bmp"))[:1]:
        with suppress(OSError), Image.open(bitmap) as picture:  # a crash can leave it cut
            picture.convert("RGB").save(png := bitmap.with_suffix(".png"), compress_level=1)
            bitmap.unlink()
            return png
    return None


def _problem(request: Request, exit_code: int | None, pictures: dict[int, Path]) -> str:
    if exit_code:
        return f"The replayer exited with code {exit_code}."
    if fault := next((fault for sign, fault in _SILENT_FAULTS.items() if logged(request.log, sign)), ""):
        return fault
    if request.shots and (last := request.shots[-1]).call not in pictures:
        return f"The replayer left no picture of swap {last.swap}, though it exited with code 0."
    return "" if pictures or logged(request.log, _ENDED) else "The replayer stopped before the end of the trace."


def _warnings(request: Request) -> Iterator[str]:
    if request.width or request.height:
        yield "`width` and `height` have no effect: GFXReconstruct replays at the size that was recorded."
    if request.capture_frame is None and (removed := logged(request.log, _REMOVED)):
        yield f"{removed} was recorded, but this driver lacks it. The trace was replayed without it."
