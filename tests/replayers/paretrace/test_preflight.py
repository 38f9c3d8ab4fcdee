import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.replayers.paretrace.preflight import preflight


def header(width=64, samples=0, thread=0, **more):
    threads = [{"id": thread, "winW": width, "winH": 48, "EGLConfig": {"msaaSamples": samples}}]
    return {"defaultTid": 0, "glesVersion": 3, "cleanExit": True, "threads": threads} | more


@pytest.mark.parametrize(
    ("header", "added", "kinds"),
    [
        (header(), {}, []),
        (header(width=0), {"noscreen": "true"}, ["offscreen-zero-size"]),
        (header(threads=[]), {"msaa": "0", "noscreen": "true"}, ["egl-config-rejected", "offscreen-zero-size"]),
        (header(thread=1), {"msaa": "0", "noscreen": "true"}, ["egl-config-rejected", "offscreen-zero-size"]),
        (header(samples=4), {}, ["egl-config-rejected"]),
        (header(cleanExit=False), {}, ["unclean-exit"]),
        (header(glesVersion=0), {}, ["unclean-exit"]),
    ],
)
def test_options_and_predictions(header, added, kinds):
    result = preflight(header, {})
    assert (result.added, [finding.kind for finding in result.findings]) == (added, kinds)


def test_the_users_options_stand_and_are_warned_about():
    result = preflight(header(threads=[]), {"msaa": "-1", "offscreen": "true"})
    assert result.added == {"noscreen": "true"}
    assert [warning.split()[0] for warning in result.warnings] == ["msaa=-1", "offscreen"]
    assert not preflight(header(threads=[]), {"msaa": "4", "offscreen": "false"}).warnings
    assert not preflight(header(), {"offscreen": "true"}).warnings


KEYS = st.sampled_from(["threads", "defaultTid", "id", "winW", "winH", "EGLConfig", "msaaSamples"])
JSON = st.recursive(
    st.sampled_from([None, 0, 4, "4"]), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=5
)


@given(st.dictionaries(KEYS, JSON))
def test_no_header_however_odd_leads_to_offscreen(odd):
    assert preflight(odd, {}).added.keys() <= {"msaa", "noscreen"}
