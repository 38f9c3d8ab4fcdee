import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.records.errors import StepError
from swapshot.traces.gfxreconstruct import GfxrReader
from tests.support.vulkan import FRAMES, GFXR

HEADER = b"GFXR" + struct.pack("<III", 0, 0, 1) + bytes(8)
KINDS = {"call": (4, 0x11001), "present": (4, 0x110AE), "packed present": (0x8000_0004, 0x110AE), "data": (3, 0x110AE)}
MARKERS = {"frame ends": (1, 2), "state ends": (2, 2)}


def file_of(blocks):
    return HEADER + b"".join(
        struct.pack("<QII", 4 + size, *(KINDS | MARKERS)[kind]) + bytes(size) for kind, size in blocks
    )


def swaps_in(path, content):
    path.write_bytes(content)
    return [landmark.number for landmark in GfxrReader(path, path.name).landmarks()]


BLOCKS = st.lists(st.tuples(st.sampled_from([*KINDS, *MARKERS]), st.integers(0, 40)), min_size=1, max_size=30)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("gfxr") / "some.gfxr"


@given(BLOCKS)
def test_markers_end_frames_and_presents_do_where_there_are_none(path, blocks):
    markers, presents = (
        [number for number, (kind, _) in enumerate(blocks) if kind.endswith(ending)]
        for ending in ("frame ends", "present")
    )
    assert swaps_in(path, file_of(blocks)) == (markers or presents)


@given(BLOCKS, st.data())
def test_a_cut_inside_a_block_is_found(path, blocks, data):
    whole, between = file_of(blocks), {len(file_of(blocks[:count])) for count in range(1, len(blocks))}
    size = data.draw(st.integers(4, len(whole) - 1).filter(lambda size: size not in between))
    with pytest.raises(StepError) as refusal:
        swaps_in(path, whole[:size])
    assert refusal.value.failure.finding.kind == "trace-damaged"


def test_a_real_recording_has_its_frames(path):
    assert len(swaps_in(path, GFXR)) == FRAMES


def test_direct3d_is_refused(path):
    with pytest.raises(StepError, match="Direct3D 12"):
        swaps_in(path, HEADER + struct.pack("<QII", 4, 6, 0))
