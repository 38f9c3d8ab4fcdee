import os

import pytest

from swapshot.host.bounded_cache import lock_of, trim, using
from swapshot.host.locks import locked


@pytest.fixture
def cache(tmp_path):
    """Three entries of 10 bytes, of which `a` was used longest ago."""
    for age, name in enumerate("abc"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "content").write_bytes(bytes(10))
        os.utime(tmp_path / name, (age, age))
    return tmp_path


def entries(cache):
    return sorted(path.name for path in cache.glob("[!.]*/"))


def test_what_was_used_longest_ago_goes(cache):
    with using(cache, ["a", "never-filled"], 20):
        pass
    assert entries(cache) == ["a", "c"]


def test_an_entry_stays_while_it_is_used_or_filled(cache):
    with using(cache, ["a"], 0), locked(lock_of(cache / "b")):
        assert (trim(cache, 0, dry_run=True), entries(cache)) == (10, ["a", "b", "c"])
        assert (trim(cache, 0), entries(cache)) == (10, ["a", "b"])
    assert entries(cache) == []


def test_a_killed_process_holds_nothing(cache):
    (cache / "d.partial").mkdir()
    with using(cache, [], 20):
        (cache / ".users/killed.txt").write_text("a")
    assert entries(cache) == ["b", "c"]
