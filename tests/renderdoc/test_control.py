"""The client on its own, as for a phone: started first, with nothing to hold the application."""

import io
import socket
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.records.aim import Aim
from swapshot.renderdoc.control import request_capture
from swapshot.renderdoc.target_control import Packet, read_packet


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        yield listener


def test_it_keeps_trying_a_forward_with_nothing_behind_it_until_told_to_give_up(listener):
    with request_capture(listener.getsockname()[1], Aim(5, 5)) as client:
        for _ in range(3):
            listener.accept()[0].close()  # as adb does
        client.wait(0.1)
        capture = client.no_capture("The app did not start.")
    assert (capture.state, client.heard.queued) == ("missing", False)
    assert capture.note.endswith(
        "Frame 5 could not be queued: RenderDoc's control port never answered. The app did not start."
    )


@given(st.sampled_from([*Packet, 1, 99]), st.binary(max_size=40), st.integers(0, 300))
def test_any_bytes_give_whole_packets_or_the_end(kind, start, zeros):
    stream = io.BytesIO(kind.to_bytes(8, "little") + start + bytes(zeros))
    with suppress(EOFError):
        assert (read_packet(stream)[0], stream.tell() % 64) == (kind, 0)
