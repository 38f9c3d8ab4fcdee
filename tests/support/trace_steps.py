"""The two steps, as the tests call them."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from swapshot.records.errors import StepError
from swapshot.records.files import sha256_of
from swapshot.records.specs import MapSpec, TraceSource
from swapshot.traces.mapping import map_swap

ROOT = Path(__file__).parents[2]


def source_of(path, member=""):
    return TraceSource(path=str(path), sha256=sha256_of(path), member=member)


def mapped(path, call=None, swap=None, member="", **settings):
    source = source_of(path, member)
    return map_swap(
        MapSpec(digest="", record="map.json", source=source, target_call=call, target_swap=swap, **settings)
    )


def written(name, content):
    Path(name).write_bytes(content)
    return Path(name)


@contextmanager
def refused(kind, cause):
    with pytest.raises(StepError, match=cause) as caught:
        yield caught
    assert caught.value.failure.finding.kind == kind
    assert caught.value.failure.finding.remedy
