import re

from hypothesis import given
from hypothesis import strategies as st

from swapshot.plan.pairs import file_name


@given(st.lists(st.text("ab./ -_+é", min_size=1, max_size=4) | st.text(min_size=1, max_size=300), unique=True))
def test_different_names_get_different_safe_folders(names):
    folders = {file_name(name) for name in names}
    assert len(folders) == len(names)
    assert all(re.fullmatch(r"\w[\w.+-]{0,120}", folder, re.ASCII) for folder in folders)
