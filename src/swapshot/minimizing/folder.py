"""The reproducer as a folder for a bug tracker. Its readers need no swapshot."""

import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from swapshot.escapes import markdown_code, markdown_sentence, markdown_table, markdown_text
from swapshot.images.area import judged_area
from swapshot.images.files import open_rgb, save_png
from swapshot.images.heatmap import heatmap
from swapshot.minimizing.best import Best
from swapshot.minimizing.player import Played
from swapshot.records.files import write_text
from swapshot.records.inquiries import MinimizeSpec
from swapshot.records.specs import Criteria
from swapshot.replayers.registry import needs_our_display, replayer_named
from swapshot.traces.cutting import write_dump

TRACE, REPORT = "repro.trace", "README.md"
_DUMP, _SCRIPT, _DIFFERENCE = "repro.txt", "repro.sh", "difference.png"
_ROLES = ("actual", "reference")  # in file names, which a backend's name may not suit
_HERE = "/FOLDER-OF-THE-SCRIPT"
_QUOTED_LINES = 200  # a dump that is no longer stands in the report itself


def write_folder(folder: Path, spec: MinimizeSpec, best: Best, story: str) -> None:
    """It replaces the earlier one. `story` tells where the trace came from."""
    new = best.new_path().with_suffix("")
    new.mkdir()
    shutil.copyfile(best.cut.path, new / TRACE)
    write_dump(new / TRACE, new / _DUMP)
    replays = {role: played for role, played in zip(_ROLES, best.proof, strict=True) if played}
    pictures: list[Image.Image] = []
    for role, played in replays.items():
        shutil.copyfile(played.request.log, new / f"{role}.log")
        if played.picture and not played.failure:
            shutil.copyfile(played.picture, new / f"{role}.png")
            pictures.append(open_rgb(played.picture, spec.limits.image_pixels))
    if len(pictures) == len(_ROLES):
        save_png(new / _DIFFERENCE, heatmap(pictures[0], judged_area(pictures[0], pictures[1], Criteria())))
    write_text(new / _SCRIPT, "\n".join(_script(replays)) + "\n")
    (new / _SCRIPT).chmod(0o755)
    write_text(new / REPORT, "\n\n".join(_paragraphs(new, spec, best, replays, story)) + "\n")
    shutil.rmtree(folder, ignore_errors=True)
    new.rename(folder)


def _script(replays: dict[str, Played]) -> Iterator[str]:
    yield "#!/bin/sh"
    yield f"# Replays {TRACE} on each backend. The pictures go into again/."
    yield 'here=$(cd "$(dirname "$0")" && pwd)'
    yield '[ "$DISPLAY" ] || display="xvfb-run -a"'
    yield f"cd {shlex.quote(str(Path.cwd()))} 2>/dev/null # the backends' paths start from there"
    for role, played in reversed(replays.items()):  # the script ends as the failing replay does
        backend = played.request.backend
        if backend.phones:
            yield f"echo {shlex.quote(f'{backend.name} is on a phone. {role}.log has the commands that ran there.')}"
            continue
        request = replace(played.request, trace=Path(_HERE, TRACE), folder=Path(_HERE, "again", role))
        command = replayer_named(backend.replayer).command(request)
        words = ["env", *(f"{key}={value}" for key, value in (backend.env | command.env).items()), *command.argv]
        yield f'mkdir -p "$here/again/{role}"'
        yield " ".join([*(["$display"] if needs_our_display(backend) else []), *map(_word, words)])


def _word(word: str) -> str:
    return '"$here"'.join(shlex.quote(part) if part else "" for part in word.split(_HERE)) or "''"


def _paragraphs(folder: Path, spec: MinimizeSpec, best: Best, replays: dict[str, Played], story: str) -> Iterator[str]:
    own, reference = best.proof
    name, last = markdown_text(own.request.backend.name), len(best.cut.pieces) - 1
    if own.failure:
        yield f"# {markdown_text(spec.replay.case)} fails on {name}"
        yield markdown_sentence(own.failure.cause)
        yield markdown_code(own.failure.finding.stack or [own.failure.finding.evidence])
    else:
        assert reference
        theirs = markdown_text(reference.request.backend.name)
        yield f"# {name} draws {markdown_text(spec.replay.case)} wrongly"
        yield f"The pictures at call {last}, the trace's last:"
        pictures = f"| ![](actual.png) | ![](reference.png) | ![]({_DIFFERENCE}) |"
        yield f"| {name} | {theirs} | Difference |\n| --- | --- | --- |\n{pictures}"
    yield "## Drivers"
    yield markdown_table(
        ["Backend", "Result", "Renderer", "Version and library", "Device"], map(_driver, replays.items())
    )
    yield "## To reproduce"
    yield f"In this folder, with {replayer_named(own.request.backend.replayer).TRAITS.title}'s replayer installed:"
    yield markdown_code([f"sh {_SCRIPT}"])
    yield "## The trace"
    yield f"{markdown_text(story)} `{_DUMP}` lists the calls of `{TRACE}`."
    if (folder / _DUMP).stat().st_size < 100 * _QUOTED_LINES:
        lines = (folder / _DUMP).read_text(errors="replace").splitlines()
        yield from [markdown_code(lines)] if len(lines) <= _QUOTED_LINES else []


def _driver(replay: tuple[str, Played]) -> list[str]:
    role, (request, attempt, _, _) = replay
    result = "wrong" if role == _ROLES[0] else "right"
    return [
        request.backend.name,
        result,
        attempt.renderer or "unknown",
        str(attempt.driver),
        attempt.device or "the host",
    ]
