"""The validate_capture step: is this a whole capture of the right frame, and does it replay?"""

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from swapshot.captures import phone
from swapshot.captures.pull import DAMAGE_SWAPS_REMEDY, alteration
from swapshot.captures.site import Site, replay_site
from swapshot.records.errors import step_error
from swapshot.records.files import read_json, replacing
from swapshot.records.outputs import ReplayRecord, ValidateRecord
from swapshot.records.specs import CaptureApi, CaptureSpec, Criteria
from swapshot.renderdoc import container
from swapshot.renderdoc.examine import Examination, examine
from swapshot.renderdoc.install import find
from swapshot.replayers.local import picture_under_capture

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


def validate(spec: CaptureSpec) -> ValidateRecord:
    replay = read_json(spec.replay_record, ReplayRecord)
    capture, rdc = replay.capture, Path(spec.rdc)
    if capture.state in ("unsupported", "off"):
        return ValidateRecord(verdict="unsupported", note=capture.note)
    if problem := alteration(rdc, capture) or container.damage(rdc):
        return ValidateRecord(verdict="invalid", note=f"The capture {rdc} {problem}.")

    remarks = _Remarks()
    with tempfile.TemporaryDirectory(prefix="swapshot-") as scratch:
        site, seen = _examine(spec, replay, Path(scratch))
        frame = seen.replay.frame if seen.replay else capture.frame
        api = seen.api or capture.api
        _check_request(remarks, spec, replay, frame, api)
        _check_replay(remarks, site, seen, container.written_by(rdc))
        thumbnail_ssim, capture_ssim = _check_pictures(remarks, spec, replay, seen) if seen.api else (None, None)
        thumbnail = _keep(Path(seen.thumbnail), spec.folder) if seen.thumbnail else ""

    record = replace(remarks.record(), frame=frame, api=api, thumbnail=thumbnail, thumbnail_ssim=thumbnail_ssim)
    if not seen.replay:
        return record
    counts = {"events": seen.replay.events, "draws": seen.replay.draws, "passes": seen.replay.passes}
    return replace(record, **counts, messages=seen.replay.messages, capture_ssim=capture_ssim, validated_on=site.name)


def _examine(spec: CaptureSpec, replay: ReplayRecord, scratch: Path) -> tuple[Site, Examination]:
    install = find(spec.backend.renderdoc)
    if not (install.module and install.python):
        return Site(obstacle=install.problem), Examination()

    def examine_at(site: Site) -> Examination:
        rdc, can_replay = Path(spec.rdc), not site.obstacle
        seen = examine(install, rdc, scratch, replay=can_replay, remote=site.remote, env=site.env, timeout=spec.timeout)
        if seen.timed_out:
            # No verdict, or it would stand after the timeout was raised.
            cause = f"RenderDoc timed out after {spec.timeout:g} s on {rdc}."
            raise step_error(cause, kind="capture-timeout", blame="replayer", remedy="Raise the case's `timeout`.")
        return seen

    with replay_site(spec.backend, replay, install) as site:
        seen = examine_at(site)
        if spec.backend.phones and seen.api and not seen.replay:
            there, seen_there = phone.replay_there(spec.backend.phones, replay, seen, examine_at)
            if site.obstacle or not there.obstacle:  # otherwise this machine's refusal says more
                return there, seen_there
    return site, seen


def _check_request(remarks: _Remarks, spec: CaptureSpec, replay: ReplayRecord, frame: int | None, api: str) -> None:
    if frame != replay.capture_frame:
        remarks.faults.append(f"It is a capture of frame {frame}, but frame {replay.capture_frame} was asked for.")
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
    remarks: _Remarks, spec: CaptureSpec, replay: ReplayRecord, seen: Examination
) -> tuple[float | None, float | None]:
    """Judge the thumbnail. Returns its SSIM and that of the capture's own replay, which decide nothing."""
    from swapshot.images.files import load_rgb

    if not replay.swap_picture:
        if replay.unfair_thumbnail:
            remarks.asides.append(f"Its thumbnail was not checked, because {replay.unfair_thumbnail}.")
        else:
            remarks.doubts.append("The replay took no picture at the swap to check the frame by.")
        return None, None
    picture = load_rgb(_swap_picture(replay), spec.limits.image_pixels)
    thumbnail_ssim = _check_thumbnail(remarks, replay, seen.thumbnail, picture)
    if not (seen.replay and seen.replay.picture):
        return thumbnail_ssim, None
    replayed = load_rgb(Path(seen.replay.picture), spec.limits.image_pixels)
    # A GL frame that creates its context is replayed into a single pixel.
    return thumbnail_ssim, _ssim(replayed, picture) if replayed.shape == picture.shape else None


def _swap_picture(replay: ReplayRecord) -> Path:
    """The picture that was drawn in the very run that was captured."""
    own = picture_under_capture(replay.capture, replay.target.swap_call or 0)
    return own if own.is_file() else Path(replay.swap_picture)


def _check_thumbnail(remarks: _Remarks, replay: ReplayRecord, thumbnail: str, picture: "Pixels") -> float | None:
    from swapshot.captures.thumbnail import likeness

    unfair = replay.unfair_thumbnail
    if not thumbnail:
        (remarks.asides if unfair else remarks.doubts).append("It has no thumbnail to check the frame by.")
        return None
    like = likeness(Path(thumbnail), picture)
    if not like or like.wrong_pixels:
        how = f"{like.wrong_pixels:,} pixels differ" if like else "its shape differs"
        sentence = f"Its thumbnail is not the replay's picture at swap {replay.target.swap} ({how})."
        if unfair:
            remarks.asides.append(f"{sentence} That is only noted, because {unfair}.")
        else:
            remarks.faults.append(sentence)
            if replay.target.damage_swaps:
                remarks.asides.append(DAMAGE_SWAPS_REMEDY)
            elif replay.target.swap == 0:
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
