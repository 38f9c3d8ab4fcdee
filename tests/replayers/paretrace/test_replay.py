"""Replays on this machine."""

import shutil
import subprocess

import pytest
from msgspec.structs import replace

from swapshot.diagnosis.side import Side
from swapshot.records.errors import StepError
from swapshot.replayers import policy
from swapshot.replayers.paretrace import adapter as paretrace
from swapshot.replayers.protocol import Shot
from tests.support.pat_samples import COMPUTED, FRAMES, LLVMPIPE, pixels, request_for, same


def replay(*arguments, **fields):
    return policy.run(request_for(*arguments, **fields))


def failure_of(*arguments, **fields):
    with pytest.raises(StepError) as caught:
        replay(*arguments, **fields)
    return caught.value.failure


def followed_by(folder, lines):
    """A backend whose paretrace runs as usual, and then these lines do, in the folder of its files."""
    program = folder / "wrapper"
    program.write_text(f'#!/bin/sh\nparetrace "$@"\ncd "${{3%/*}}"\n{lines}\n')
    program.chmod(0o755)
    return replace(LLVMPIPE, program=str(program))


def test_a_frame_is_pictured_and_the_replay_stops_there(tmp_path):
    outcome = replay("window", tmp_path, Shot(43, 2))

    assert same(outcome.output.pictures[43], FRAMES[2])
    assert outcome.output.result["result"][0]["frames"] == 3
    assert outcome.output.renderer.startswith("llvmpipe (")
    assert (outcome.output.chosen_options, outcome.output.warnings) == ({}, ())


def test_one_replay_takes_many_pictures_each_in_a_file_of_its_own(tmp_path):
    pbuffer_swap, clear, draw, swap = 43, 46, 48, 49

    pictures = replay("window-two-threads", tmp_path, 33, pbuffer_swap, clear, draw, swap, 59).output.pictures

    assert sorted(pictures) == [33, clear, draw, swap, 59]
    assert len(set(pictures.values())) == 5
    assert all(same(pictures[call], FRAMES[frame]) for call, frame in {33: 0, draw: 2, swap: 2, 59: 4}.items())
    assert (pixels(pictures[clear]) == pixels(FRAMES[2])[0, 0]).all()


@pytest.mark.parametrize(
    ("trace", "chosen", "warned"),
    [
        ("compute-pbuffer", {"noscreen": "true"}, False),
        ("compute-surfaceless", {"noscreen": "true", "msaa": "0"}, False),
        ("compute-unclosed", {"noscreen": "true", "msaa": "0"}, True),
    ],
)
def test_a_compute_trace_needs_no_settings(tmp_path, trace, chosen, warned):
    output = replay(trace, tmp_path, 15, 24).output

    assert same(output.pictures[24], COMPUTED)
    assert not same(output.pictures[15], COMPUTED)
    assert (output.chosen_options, bool(output.warnings), output.result) == (chosen, warned, None)


def test_width_and_height_scale_a_window_and_nothing_else(tmp_path):
    wide = replay("window", tmp_path / "wide", Shot(43, 2), width=128).output
    compute = replay("compute-pbuffer", tmp_path / "compute", 24, width=128, height=96).output

    assert pixels(wide.pictures[43]).shape == (48, 128, 4)
    assert abs(pixels(wide.pictures[43]).mean() - pixels(FRAMES[2]).mean()) < 1
    assert same(compute.pictures[24], COMPUTED)
    assert "no effect" in compute.warnings[0]


def test_the_recorded_command_repeats_the_run(in_tmp):
    outcome = replay("compute-unclosed", in_tmp.relative_to(in_tmp) / 'Zoë\'s "$pair" *', 24)
    outcome.output.pictures[24].unlink()

    (command,) = outcome.commands
    subprocess.run(command, check=True, capture_output=True)

    assert same(outcome.output.pictures[24], COMPUTED)
    assert len(list(in_tmp.iterdir())) == 1  # no results.json for parallel replays to fight over


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("rm results.json", "wrote no result file."),
        ("rm results.json; exit 255", "no result file, and exited with code 255"),
        (": >results.json", "damaged result file"),
        ("echo '[1]' >results.json", "damaged result file"),
        ("echo '{}' >results.json", "neither a result nor an error"),
        ("""echo '{"error": ["X"], "error_description": ["[c9,f0] Bad"]}' >results.json""", "stopped at call 9: Bad."),
        ("exit 3", "exited with code 3"),
        ("rm snap_*", "No picture at call 43"),
        ("truncate -s -1 snap_*", "No picture at call 43"),
        ("mv snap_* snap_0000000047_c0.png", "No picture at call 43"),  # it counted frames in another way
    ],
)
def test_no_run_passes_on_its_exit_code(tmp_path, lines, cause):
    assert cause in failure_of("window", tmp_path, Shot(43, 2), backend=followed_by(tmp_path, lines)).cause


def test_a_crash_after_a_good_result_is_a_failure_and_carries_the_warnings(tmp_path):
    failure = failure_of("compute-unclosed", tmp_path, backend=followed_by(tmp_path, "kill -SEGV $$"))
    assert "killed by SIGSEGV. The header shows that the program did not exit in order" in failure.cause


def test_a_trace_that_is_cut_under_the_replay_gives_no_picture(tmp_path):
    request = request_for("window", tmp_path, Shot(53, 4))
    request.trace.write_bytes(request.trace.read_bytes()[:-150])
    with pytest.raises(StepError, match="No picture at call 53"):
        policy.run(request)


def test_the_first_colour_attachment_is_the_picture(tmp_path):
    request = request_for("window", tmp_path, 30, 31, 32)
    request.folder.mkdir()
    request.log.touch()
    for name in ("30_c1", "30_c0", "30_depth", "31_c10", "31_c2", "32_depth"):
        shutil.copyfile(FRAMES[0], request.folder / f"snap_00000000{name}.png")

    pictures = paretrace.read(request, 0).pictures

    assert [path.stem.partition("00000000")[2] for path in pictures.values()] == ["30_c0", "31_c2", "32_depth"]


def test_a_target_with_no_context_is_refused_before_it_crashes_paretrace(tmp_path):
    failure = failure_of("window", tmp_path, 4)
    assert (failure.finding.kind, failure.finding.blame) == ("no-picture", "config")
    assert "before the trace's first eglMakeCurrent" in failure.cause


def test_a_diagnosis_goes_on_past_a_call_with_no_picture(tmp_path):
    assert Side(request_for("window", tmp_path)).picture_if_any(Shot(4)) is None


def test_an_unknown_argument_fails_the_replay(tmp_path):
    assert "exited with code 1" in failure_of("window", tmp_path, backend=replace(LLVMPIPE, args=("-fast",))).cause
