"""The client on its own, as for a phone: started first, with nothing to hold the application."""

import socket

import pytest

from swapshot.records.aim import Aim
from swapshot.records.specs import RenderDocSettings
from swapshot.renderdoc.control import request_capture
from swapshot.renderdoc.install import find


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(120)
        yield listener


def test_it_keeps_trying_a_forward_with_nothing_behind_it_until_told_to_give_up(listener):
    with request_capture(find(RenderDocSettings()), listener.getsockname()[1], Aim(5, 5)) as client:
        for _ in range(3):
            listener.accept()[0].close()  # as adb does
        client.wait(0.1)
        capture = client.no_capture("The app did not start.")
    assert (capture.state, client.heard.queued) == ("missing", False)
    assert capture.note.endswith("never answered, so frame 5 could not be queued. The app did not start.")
