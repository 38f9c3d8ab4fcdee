"""The validate_capture step: is this a whole capture of the right frame, and does it replay?"""

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from swapshot.captures import phone
from swapshot.captures.capture import DAMAGE_SWAPS_REMEDY
from swapshot.captures.pull import alteration
from swapshot.captures.site import Site, replay_site
from swapshot.records.errors import step_error
from swapshot.records.files import read_json, replacing
from swapshot.records.outputs import CaptureRecord, ReplayRecord, ValidateRecord
from swapshot.records.specs import CaptureApi, Criteria, ValidateSpec
from swapshot.renderdoc import container
from swapshot.renderdoc.examine import Examination, examine
from swapshot.renderdoc.install import find

if TYPE_CHECKING:
    from swapshot.images.files import Pixels

# A replayer or a layer may serve either kind of GL trace with either kind of context.
_API_NAMES: dict[CaptureApi, tuple[str, ...]] = {"gl": ("OpenGL", "OpenGLES"), "vulkan": ("Vulkan",)}

_FIRST_FRAME_REMEDY = (
    "Mesa's software drivers draw frame 0 before the window has its size: choose a later frame, or `capture: never`."
)


class _Remarks(Struct):
    """Sentences about a capture. It is valid if there is neither a fault nor a doubt."""

    faults: list[str] = []
    doubts: list[str] = []
    asides: list[str] = []

    def record(self) -> ValidateRecord:
        note = " ".join(self.faults + self.doubts + self.asides)
        return ValidateRecord(verdict="invalid" if self.faults else "unverified" if self.doubts else "valid", note=note)


def validate(spec: ValidateSpec) -> ValidateRecord:
    made = read_json(spec.capture_record, CaptureRecord)
    capture, rdc = made.capture, Path(spec.rdc)
    if capture.state != "captured":
        return ValidateRecord(verdict="unsupported", note=capture.note)
    if problem := alteration(rdc, capture) or container.damage(rdc):
        return ValidateRecord(verdict="invalid", note=f"The capture {rdc} {problem}.")

    remarks = _Remarks()
    with tempfile.TemporaryDirectory(prefix="swapshot-") as scratch:
        site, seen = _examine(spec, made, Path(scratch))
        frame = seen.replay.frame if seen.replay else capture.frame
        api = seen.api or capture.api
        _check_request(remarks, spec, made, frame, api)
        _check_replay(remarks, site, seen, container.written_by(rdc))
        thumbnail_ssim, capture_ssim = _check_pictures(remarks, spec, made, seen) if seen.api else (None, None)
        if spec.replay_record:
            _check_scored_picture(remarks, spec, made)
        thumbnail = _keep(Path(seen.thumbnail), spec.folder) if seen.thumbnail else ""

    record = replace(remarks.record(), frame=frame, api=api, thumbnail=thumbnail, thumbnail_ssim=thumbnail_ssim)
    if not seen.replay:
        return record
    counts = {"events": seen.replay.events, "draws": seen.replay.draws, "passes": seen.replay.passes}
    return replace(record, **counts, messages=seen.replay.messages, capture_ssim=capture_ssim, validated_on=site.name)


def _examine(spec: ValidateSpec, made: CaptureRecord, scratch: Path) -> tuple[Site, Examination]:
    install = find(spec.backend.renderdoc)
    if not (install.module and install.python):
        return Site(obstacle=install.problem), Examination()

    def examine_at(site: Site) -> Examination:
        rdc, can_replay = Path(spec.rdc), not site.obstacle
        seen = examine(install, rdc, scratch, replay=can_replay, remote=site.remote, env=site.env, timeout=spec.timeout)
        if seen.timed_out:
            # No verdict, or it would stand after the timeout was raised.
            cause = f"RenderDoc timed out after {spec.timeout:g} s on {rdc}."
            raise step_error(cause, kind="capture-timeout", blame="replayer", remedy="Raise {}.", column="timeout")
        return seen

    with replay_site(spec.backend, made, install) as site:
        seen = examine_at(site)
        if spec.backend.phones and seen.api and not seen.replay:
            there, seen_there = phone.replay_there(spec.backend.phones, made, seen, examine_at)
            if site.obstacle or not there.obstacle:  # otherwise this machine's refusal says more
                return there, seen_there
    return site, seen


def _check_request(remarks: _Remarks, spec: ValidateSpec, made: CaptureRecord, frame: int | None, api: str) -> None:
    if frame != made.capture_frame:
        remarks.faults.append(f"It is a capture of frame {frame}, but frame {made.capture_frame} was asked for.")
    if api not in (names := _API_NAMES[spec.backend.capture_api]):
        remarks.faults.append(f"Its API is {api}, but {' or '.join(names)} was asked for.")


def _check_replay(remarks: _Remarks, site: Site, seen: Examination, written_by: str) -> None:
    if seen.replay:
        if not seen.replay.does_work:
            remarks.faults.append("It holds no draw, clear or dispatch.")
        if seen.replay.messages:
            remarks.faults.append(f"RenderDoc reports with high severity: {seen.replay.messages[0]}")
    elif not seen.version and seen.fate:
        remarks.doubts.append(f"RenderDoc {seen.fate} on starting; `swapshot doctor` tells more.")
    elif seen.refusal or seen.fate:
        same_version = written_by == seen.version
        # Merely opening a file takes no GPU.
        fair = same_version and (site.made_it or not seen.api)
        what = f"replay it on {site.name}" if seen.api else "open it"
        why = seen.refusal.rstrip(".") or f"it {seen.fate}"
        sentence = f"RenderDoc {seen.version} cannot {what}: {why}."
        sentence += "" if same_version else f" It was written by RenderDoc {written_by}."
        (remarks.faults if fair and (seen.blames_file or seen.fate) else remarks.doubts).append(sentence)
    else:
        remarks.doubts.append(site.obstacle)


def _check_pictures(
    remarks: _Remarks, spec: ValidateSpec, made: CaptureRecord, seen: Examination
) -> tuple[float | None, float | None]:
    """Judge the thumbnail. Returns its SSIM and that of the capture's own replay, which decide nothing."""
    from swapshot.images.files import load_rgb

    if not made.swap_picture:
        if made.unfair_thumbnail:
            remarks.asides.append(f"Its thumbnail was not checked, because {made.unfair_thumbnail}.")
        else:
            remarks.doubts.append("The replay took no picture at the swap to check the frame by.")
        return None, None
    picture = load_rgb(Path(made.swap_picture), spec.limits.image_pixels)
    thumbnail_ssim = _check_thumbnail(remarks, made, seen.thumbnail, picture)
    if not (seen.replay and seen.replay.picture):
        return thumbnail_ssim, None
    replayed = load_rgb(Path(seen.replay.picture), spec.limits.image_pixels)
    # A GL frame that creates its context is replayed into a single pixel.
    return thumbnail_ssim, _ssim(replayed, picture) if replayed.shape == picture.shape else None


def _check_scored_picture(remarks: _Remarks, spec: ValidateSpec, made: CaptureRecord) -> None:
    """RenderDoc hides the extensions that it does not know, so a fault may be absent from the capture."""
    from swapshot.images.files import load_rgb

    scored = read_json(spec.replay_record, ReplayRecord)
    if not (made.actual and scored.actual) or made.actual_sha256 == scored.actual_sha256:
        return
    own, plain = (load_rgb(Path(path), spec.limits.image_pixels) for path in (made.actual, scored.actual))
    if own.shape != plain.shape:
        remarks.asides.append("Under RenderDoc the picture has another size than the scored one.")
    elif differing := int((own != plain).any(axis=2).sum()):
        remarks.asides.append(f"Pixels that differ from the scored picture under RenderDoc: {differing:,}.")


def _check_thumbnail(remarks: _Remarks, made: CaptureRecord, thumbnail: str, picture: "Pixels") -> float | None:
    from swapshot.captures.thumbnail import likeness

    unfair = made.unfair_thumbnail
    if not thumbnail:
        (remarks.asides if unfair else remarks.doubts).append("It has no thumbnail to check the frame by.")
        return None
    like = likeness(Path(thumbnail), picture)
    if not like or like.wrong_pixels:
        how = f"{like.wrong_pixels:,} pixels differ" if like else "its shape differs"
        sentence = f"Its thumbnail is not the replay's picture at swap {made.target.swap} ({how})."
        if unfair:
            remarks.asides.append(f"{sentence} That is only noted, because {unfair}.")
        else:
            remarks.faults.append(sentence)
            if made.target.damage_swaps:
                remarks.asides.append(DAMAGE_SWAPS_REMEDY)
            elif made.target.swap == 0:
                remarks.asides.append(_FIRST_FRAME_REMEDY)
    return _ssim(like.thumbnail, like.predicted) if like else None


def _ssim(first: "Pixels", second: "Pixels") -> float:
    from swapshot.images.compare import compare

    comparison = compare(first, second, Criteria())
    return comparison.ssim_global if comparison.ssim is None else comparison.ssim


def _keep(file: Path, folder: Path) -> str:
    with replacing(folder / file.name) as scratch:
        shutil.copyfile(file, scratch)
    return str(folder / file.name)
