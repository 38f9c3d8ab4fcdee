"""The validate_capture step: is this a whole capture of the right frame, and does it replay?"""

import shutil
import tempfile
from pathlib import Path

from msgspec.structs import replace

from swapshot.captures import phone
from swapshot.captures.pull import alteration
from swapshot.captures.remarks import RULE, Remarks
from swapshot.captures.site import Site, replay_site
from swapshot.records.errors import step_error
from swapshot.records.files import read_json, replacing
from swapshot.records.outputs import CaptureRecord, ValidateRecord
from swapshot.records.specs import CaptureApi, ValidateSpec
from swapshot.renderdoc import container
from swapshot.renderdoc.examine import Examination, Replay, examine
from swapshot.renderdoc.install import find
from swapshot.renderdoc.launch import cannot_start

# A replayer or a layer may serve either kind of GL trace with either kind of context.
_API_NAMES: dict[CaptureApi, tuple[str, ...]] = {"gl": ("OpenGL", "OpenGLES"), "vulkan": ("Vulkan",)}


def validate(spec: ValidateSpec) -> ValidateRecord:
    made = read_json(spec.capture_record, CaptureRecord)
    capture, rdc = made.capture, Path(spec.rdc)
    if capture.state != "captured":
        return ValidateRecord(verdict="unsupported", note=capture.note, rule=RULE)
    if problem := alteration(rdc, capture) or container.damage(rdc):
        return ValidateRecord(verdict="invalid", note=f"The capture {spec.rdc} {problem}.", rule=RULE)

    from swapshot.captures import pictures

    remarks = Remarks(doubts=[made.doubt] if made.doubt else [], asides=[made.search])
    with tempfile.TemporaryDirectory(prefix="swapshot-") as scratch:
        site, seen = _examine(spec, made, Path(scratch))
        frame = seen.replay.frame if seen.replay else capture.frame
        api = seen.api or capture.api
        _check_request(remarks, spec, made, frame, api)
        _check_replay(remarks, site, seen, container.written_by(rdc))
        if seen.replay and not seen.replay.draws:
            _note_no_draw(remarks, seen.replay, made)
        thumbnail_ssim = pictures.check_frame(remarks, spec, made, seen) if seen.api else None
        capture_ssim = pictures.check_replayed(remarks, spec, made, seen)
        if spec.replay_record:
            pictures.check_scored_picture(remarks, spec, made)
        thumbnail = _keep(Path(seen.thumbnail), spec.folder) if seen.thumbnail else ""

    record = replace(remarks.record(), frame=frame, api=api, thumbnail=thumbnail, thumbnail_ssim=thumbnail_ssim)
    if not seen.replay:
        return record
    counts = {"events": seen.replay.events, "draws": seen.replay.draws, "passes": seen.replay.passes}
    return replace(record, **counts, messages=seen.replay.messages, capture_ssim=capture_ssim, validated_on=site.name)


def _examine(spec: ValidateSpec, made: CaptureRecord, scratch: Path) -> tuple[Site, Examination]:
    install = find(spec.backend.renderdoc)
    if obstacle := install.cannot_examine():
        return Site(obstacle=obstacle), Examination()

    def examine_at(site: Site) -> Examination:
        rdc, can_replay = Path(spec.rdc), not site.obstacle
        seen = examine(install, rdc, scratch, replay=can_replay, remote=site.remote, env=site.env, timeout=spec.timeout)
        if seen.timed_out:
            # No verdict, or it would stand after the timeout was raised.
            cause = f"RenderDoc timed out after {spec.timeout:g} s on {spec.rdc}."
            cause += "" if seen.version else f" {cannot_start(install, 'was still waiting')}"
            raise step_error(cause, kind="capture-timeout", blame="replayer", remedy="Raise {}.", column="timeout")
        return seen

    with replay_site(spec.backend, made, install) as site:
        seen = examine_at(site)
        if not seen.version:
            return Site(obstacle=cannot_start(install, seen.fate)), Examination()
        if spec.backend.phones and seen.api and not seen.replay:
            there, seen_there = phone.replay_there(spec.backend.phones, made, seen, examine_at)
            if site.obstacle or not there.obstacle:  # otherwise this machine's refusal says more
                return there, seen_there
    return site, seen


def _check_request(remarks: Remarks, spec: ValidateSpec, made: CaptureRecord, frame: int | None, api: str) -> None:
    if frame != made.capture_frame:
        remarks.faults.append(f"It is a capture of frame {frame}, but frame {made.capture_frame} was asked for.")
    if api not in (names := _API_NAMES[spec.backend.capture_api]):
        remarks.faults.append(f"Its API is {api}, but {' or '.join(names)} was asked for.")


def _check_replay(remarks: Remarks, site: Site, seen: Examination, written_by: str) -> None:
    if seen.replay:
        if seen.replay.messages:
            remarks.faults.append(f"RenderDoc reports with high severity: {seen.replay.messages[0]}")
    elif seen.refusal or seen.fate:
        same_version = written_by == seen.version
        # Merely opening a file takes no GPU.
        fair = same_version and (site.made_it or not seen.api)
        what = f"replay it on {site.name}" if seen.api else "open it"
        why = seen.refusal.rstrip(".") or f"it {seen.fate}"
        sentence = f"RenderDoc {seen.version} cannot {what}: {why}."
        sentence += "" if same_version else f" It was written by RenderDoc {written_by}."
        sentence += site.advice and f" {site.advice}"
        (remarks.faults if fair and (seen.blames_file or seen.fate) else remarks.doubts).append(sentence)
    else:
        remarks.doubts.append(site.obstacle)


def _note_no_draw(remarks: Remarks, replay: Replay, made: CaptureRecord) -> None:
    if replay.does_work:
        remarks.doubts.append("It holds no draw, only clears, blits or dispatches.")
    else:  # a frame that was taken for want of a better one says nothing against the pair
        (remarks.doubts if made.is_fallback else remarks.faults).append("It holds no draw, clear or dispatch.")


def _keep(file: Path, folder: Path) -> str:
    with replacing(folder / file.name) as scratch:
        shutil.copyfile(file, scratch)
    return (folder / file.name).as_posix()
