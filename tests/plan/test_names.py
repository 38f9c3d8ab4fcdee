import re

from hypothesis import given
from hypothesis import strategies as st

from swapshot.plan.names import case_folders, file_name


@given(st.lists(st.text("ab./ -_+é", min_size=1, max_size=4) | st.text(min_size=1, max_size=300), unique=True))
def test_different_names_get_different_safe_folders(names):
    folders = {file_name(name) for name in names}
    assert len(folders) == len(names)
    assert all(re.fullmatch(r"\w[\w.+-]{0,120}", folder, re.ASCII) for folder in folders)


AWKWARD = ["con", "CON", "Nul.trace", "com1", "dot.", "dot", "Cube", "cube", "plain"]


@given(st.sets(st.sampled_from(AWKWARD) | st.text("aA.+", min_size=1, max_size=3)))
def test_folders_can_be_made_and_told_apart_on_windows(names):
    folders = case_folders(names).values()
    assert len({folder.lower() for folder in folders}) == len(names)
    assert not any(
        folder.endswith(".") or folder.lower().partition(".")[0] in ("con", "nul", "com1") for folder in folders
    )


def test_a_folder_that_is_already_in_use_stays(in_tmp):
    for name in ("con", "cube"):
        (in_tmp / "results/pairs" / name).mkdir(parents=True)
    folders = case_folders(AWKWARD)
    assert [name for name in AWKWARD if folders[name] == name] == ["con", "dot", "cube", "plain"]
