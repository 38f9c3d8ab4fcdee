import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from swapshot.records.errors import StepError
from swapshot.replayers.paretrace.adapter import check_options
from swapshot.replayers.paretrace.parameters import choose_options, parameters
from swapshot.replayers.protocol import Shot
from tests.support.pat_samples import LLVMPIPE, request_for


def test_options_reach_paretrace_with_their_json_types(tmp_path):
    options = {"msaa": "4", "depthBits": "-1", "debug": "", "multithread": "Yes", "noscreen": "0"}

    found = parameters(request_for("window", tmp_path, options=options), "a.pat", "out")

    assert [(key, repr(value)) for key, value in found.items()] == [
        ("file", "'a.pat'"),
        ("msaa", "4"),
        ("depthBits", "-1"),
        ("debug", "True"),
        ("multithread", "True"),
        ("noscreen", "False"),
    ]


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("noScreen", "true", "did you mean 'noscreen'"),
        ("-msaa", "0", "did you mean 'msaa'"),
        ("overridemsaa", "0", "did you mean 'overrideMSAA'"),
        ("zzz", "1", "use one of noscreen, "),
        ("msaa", "four", "whole number"),
        ("msaa", "", "whole number"),
        ("msaa", "4294967296", "whole number"),
        ("offscreen", "maybe", "true or false"),
        ("scriptpath", "x.sh", "starts other programs"),
        ("perfcmd", "x", "starts other programs"),
        ("snapshotPrefix", "*", "`target_call`"),
        ("frames", "0-1", "`target_call`"),
        ("file", "other.pat", "`trace`"),
        ("overrideWidth", "9", "`width`"),
        ("loopTimes", "2", "benchmarks"),
        ("threadId", "1", "never reads it"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(key, value, said):
    (mistake,) = check_options({"stencilBits": "8", key: value})
    assert key in mistake
    assert said in mistake


@given(st.sampled_from(["msaa", "debug"]) | st.text(max_size=9), st.text("-01 ²_tru", max_size=4))
def test_options_are_either_refused_or_usable(tmp_path, key, value):
    request = request_for("window", tmp_path, options={key: value})
    if check_options(request.options):
        with pytest.raises(StepError, match="paretrace"):
            choose_options(request)
    else:
        assert list(choose_options(request).options) == [key]


@pytest.mark.parametrize(
    ("options", "args", "added", "warning"),
    [
        ({"offscreen": ""}, (), {"msaa": "0", "noscreen": "true"}, "offscreen will fail"),
        ({}, ("-offscreen",), {"msaa": "0", "noscreen": "true"}, "offscreen will fail"),
        ({}, ("-noscreen", "-msaa", "-1"), {}, "msaa=-1 will fail"),
        ({"msaa": "4", "noscreen": "false"}, (), {}, ""),
    ],
)
def test_the_users_options_and_args_stand_but_are_warned_about(tmp_path, options, args, added, warning):
    backend = replace(LLVMPIPE, args=args)

    choice = choose_options(request_for("compute-surfaceless", tmp_path, backend=backend, options=options))

    assert choice.added == added
    assert " ".join(choice.warnings).partition(",")[0] == warning


@pytest.mark.parametrize(
    ("trace", "shots", "capture_frame", "callset", "frames"),
    [
        ("window", [Shot(43, 2)], None, "2/frame", "0-3"),
        ("window", [43], None, "2/frame", "0-3"),
        ("window", [35, Shot(38, 1)], 1, "35,1/frame", "0-2"),
        ("window", [Shot(33, 0)], 3, "0/frame", "0-4"),
        ("window-two-threads", [7, 43, 49], None, "7,43,2/frame", "0-3"),
        ("window", [54], None, "54", None),
        ("compute-pbuffer", [24], None, "24", None),
        ("window", [], None, None, None),
    ],
)
def test_swaps_are_asked_for_by_frame_and_no_later_frame_is_played(
    tmp_path, trace, shots, capture_frame, callset, frames
):
    found = parameters(request_for(trace, tmp_path, *shots, capture_frame=capture_frame), "a.pat", "out")
    assert (found.get("snapshotCallset"), found.get("frames")) == (callset, frames)


def test_a_capture_of_frames_that_are_never_presented_is_warned_about(tmp_path):
    request = request_for("window", tmp_path, Shot(43, 2), options={"noscreen": "true"})
    assert choose_options(request).warnings == ()
    assert "cannot capture" in choose_options(replace(request, capture_frame=2)).warnings[0]
