import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.drivers.variables import dead_ends, expanded, own_entries


@pytest.fixture(autouse=True)
def _variables(in_tmp, monkeypatch):
    monkeypatch.setenv("HOME", "/home/dev")
    monkeypatch.setenv("BUILD", "/opt/mesa")
    monkeypatch.setenv("EMPTY", "")
    for name in ("LD_LIBRARY_PATH", "LD_PRELOAD", "UNSET"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize(
    ("name", "value", "meaning"),
    [
        ("LD_PRELOAD", "~/a.so ~/b.so:$HOME/c.so", "/home/dev/a.so /home/dev/b.so:/home/dev/c.so"),
        ("LD_LIBRARY_PATH", "${BUILD}/lib:$LD_LIBRARY_PATH", "/opt/mesa/lib"),
        ("LD_LIBRARY_PATH", "$ORIGIN/../$LIB:${PLATFORM}", "$ORIGIN/../$LIB:${PLATFORM}"),
        ("LD_LIBRARY_PATH", "$UNSET/lib:$EMPTY/lib", "$UNSET/lib:$EMPTY/lib"),
        ("VK_DRIVER_FILES", "$BUILD/icd.json", "/opt/mesa/icd.json"),
        ("MESA_EXTENSION_OVERRIDE", "~/$HOME", "~/$HOME"),
    ],
)
def test_expansion(monkeypatch, name, value, meaning):
    monkeypatch.setenv("LIB", "another tool's")
    assert expanded({name: value}) == {name: meaning}


def test_a_folder_with_a_dollar_in_its_name_is_taken_as_written(in_tmp):
    (in_tmp / "$BUILD").mkdir()
    assert expanded({"LD_LIBRARY_PATH": f"{in_tmp}/$BUILD"}) == {"LD_LIBRARY_PATH": f"{in_tmp}/$BUILD"}


@given(st.text(st.characters(codec="utf-8", exclude_characters="$~\0")))
def test_other_text_is_never_changed(value):
    env = {"LD_PRELOAD": value, "LD_LIBRARY_PATH": value}
    assert expanded(env) == env


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [
        ("LD_LIBRARY_PATH", "nowhere", "nothing is at 'nowhere'"),
        ("LD_LIBRARY_PATH", "nowhere:/usr", ""),
        ("LD_LIBRARY_PATH", "nowhere:$LD_LIBRARY_PATH", "nothing is at 'nowhere'"),
        ("LD_LIBRARY_PATH", "$UNSET/lib", "nothing is at '$UNSET/lib', and $UNSET is not set"),
        ("LD_LIBRARY_PATH", "$ORIGIN/lib", ""),
        ("LD_PRELOAD", "/bin/sh ./absent.so", "nothing is at './absent.so'"),
        ("LD_PRELOAD", "libsearched.so", ""),
        ("LIBGL_DRIVERS_PATH", "~/dri", "nothing is at '/home/dev/dri'"),
        ("VK_ICD_FILENAMES", "absent.json", "nothing is at 'absent.json'"),
        ("LD_LIBRARY_PATH", "", ""),
        ("LIBGL_DRIVERS_PATH", "$LIBGL_DRIVERS_PATH", ""),
        ("VK_LAYER_PATH", "/exported/typo", "nothing is at '/exported/typo'"),
        ("LD_PRELOAD", "$LATIN/a.so", "nothing is at '/caf\ufffd/a.so' (a name that is not UTF-8 cannot be used here)"),
    ],
)
def test_what_would_fall_back_on_the_system(monkeypatch, name, value, problem):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/usr/lib")
    monkeypatch.setenv("VK_LAYER_PATH", "/exported/typo")
    monkeypatch.setenv("LATIN", os.fsdecode(b"/caf\xe9"))
    assert dict(dead_ends(own_entries(expanded({name: value})))).get(name, "") == problem
