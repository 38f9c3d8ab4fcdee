"""What the pixels say about a capture: whether it holds the target's frame, and whether it replays to it."""

from pathlib import Path

from swapshot.captures.remarks import Remarks
from swapshot.captures.thumbnail import match_thumbnail, may_be_turned
from swapshot.images.compare import compare
from swapshot.images.files import Pixels, load_rgb
from swapshot.records.files import read_json
from swapshot.records.outputs import CaptureRecord, Comparison, ReplayRecord
from swapshot.records.specs import Criteria, ValidateSpec
from swapshot.renderdoc.examine import Examination

_FAITHFUL = Criteria(tolerance="normal")  # a capture may be replayed by another driver than made it


def check_frame(remarks: Remarks, spec: ValidateSpec, made: CaptureRecord, seen: Examination) -> float | None:
    """Returns the thumbnail's SSIM, which decides nothing."""
    if not (made.swap_picture and seen.thumbnail):
        absent = "The replay took no picture at the swap" if seen.thumbnail else "It has no thumbnail"
        remarks.doubts.append(f"{absent} to check the frame by.")
        return None
    match = match_thumbnail(Path(seen.thumbnail), _load(made.swap_picture, spec), may_be_turned(spec.backend))
    named, swap = f"Frame {made.capture_frame} was asked for", made.target.swap
    if match and not match.wrong_pixels:
        if spec.frame_is_named and (made.capture_frame or 0) < made.target.earliest_frame:
            remarks.other_frame.append(f"{named}. It shows the picture at swap {swap}, but may be an earlier frame.")
        elif spec.frame_is_named:
            remarks.asides.append(f"{named}, and it shows the picture at the target swap, {swap}.")
    elif spec.frame_is_named and not made.target.fbo_bound:
        remarks.other_frame.append(f"{named}. It is not the target's: it does not show the picture at swap {swap}.")
    else:
        how = f"{match.wrong_pixels:,} pixels differ" if match else "its shape differs"
        remarks.doubts += [f"Its thumbnail is not the picture at swap {swap} ({how}).", _likely_reason(made)]
    return _ssim(compare(match.thumbnail, match.predicted, Criteria())) if match else None


def check_replayed(remarks: Remarks, spec: ValidateSpec, made: CaptureRecord, seen: Examination) -> float | None:
    """Hold the capture's own replay against its thumbnail, which shows the same surface. Returns their SSIM."""
    if not (seen.replay and seen.thumbnail):
        return None
    if not seen.replay.picture:
        remarks.doubts.append("RenderDoc could not save the picture that the capture replays to.")
        return None
    replayed = _load(seen.replay.picture, spec)
    match = match_thumbnail(Path(seen.thumbnail), replayed, may_be_turned(spec.backend))
    if not match or match.is_scaled:
        height, width = replayed.shape[:2]
        why = ", as it does with the first frame of a GL context" if width == height == 1 else ""
        remarks.doubts.append(f"RenderDoc replays it into a back buffer of {width}x{height} pixels{why}.")
        return None
    comparison = compare(match.predicted, match.thumbnail, _FAITHFUL)
    if not comparison.matches:
        what = "a blank picture" if _is_blank(replayed) else "a wrong picture"
        scores = f"SSIM {_ssim(comparison):.4f}, {comparison.wrong_pixels:,} wrong pixels"
        remarks.doubts.append(f"RenderDoc replays it to {what} ({scores}, against its thumbnail).")
        if "samples" in made.chosen_options:
            remarks.doubts.append("The window is multisampled, and RenderDoc may replay it with one sample.")
        if made.driver is None:
            remarks.doubts.append("swapshot 0.1 made it, and `swapshot run --redo` may give a better one.")
    return _ssim(comparison)


def check_scored_picture(remarks: Remarks, spec: ValidateSpec, made: CaptureRecord) -> None:
    """RenderDoc hides the extensions that it does not know, so a fault may be absent from the capture."""
    scored = read_json(spec.replay_record, ReplayRecord)
    if not (made.actual and scored.actual) or made.actual_sha256 == scored.actual_sha256:
        return
    own, plain = _load(made.actual, spec), _load(scored.actual, spec)
    if own.shape != plain.shape:
        remarks.doubts.append("Under RenderDoc the picture has another size than the scored one.")
    elif _is_blank(own) and not _is_blank(plain):
        remarks.doubts.append("Under RenderDoc the picture is blank, and the scored one is not.")
    elif differing := int((own != plain).any(axis=2).sum()):
        remarks.asides.append(f"Pixels that differ from the scored picture under RenderDoc: {differing:,}.")


def _likely_reason(made: CaptureRecord) -> str:
    if made.target.fbo_bound:
        return "A framebuffer object is bound at that swap, so the picture shows it and not the window."
    if made.target.swap == 0 and not made.device:
        return "Mesa's software drivers draw frame 0 before the window has its size: choose a later frame."
    if made.driver is None:
        return "swapshot 0.1 chose this frame by its number. `swapshot run --redo` finds it by its pixels."
    return ""


def _is_blank(picture: Pixels) -> bool:
    return bool((picture == picture[0, 0]).all())


def _load(path: str, spec: ValidateSpec) -> Pixels:
    return load_rgb(Path(path), spec.limits.image_pixels)


def _ssim(comparison: Comparison) -> float:
    return comparison.ssim_global if comparison.ssim is None else comparison.ssim
