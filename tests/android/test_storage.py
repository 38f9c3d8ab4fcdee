"""The journal and the trace cache."""

import os

import pytest

from swapshot.android import storage
from swapshot.android.adb import Phone
from swapshot.android.journal import Journal, restore
from swapshot.records.errors import StepError
from swapshot.records.files import sha256_of
from swapshot.records.phones import Phones
from tests.support.rig.phone import TRACES

pytestmark = pytest.mark.android

KIB = 1 / 2**20  # in GiB


def journal_of(phone, **settings):
    return Journal(Phone(phone.serial, Phones(**settings)))


def test_an_undo_that_fails_skips_no_other_and_is_kept_in_order(phone):
    phone.set_settings({"stuck": "original", "empty": ""})
    before = phone.state()
    journal = journal_of(phone)
    journal.set_settings({"first": "1", "stuck": "ours", "empty": "1"})
    with phone.path("data/local/tmp/swapshot/journal").open("a") as file:
        file.write('\n{"what": "an entry that was cut')
    journal.set_settings({"stuck": "ours again", "last": "1"})
    phone.misbehave("ignore-settings", "stuck")

    assert len(restore(journal.phone)) == 2
    assert {name for name, value in phone.state().items() if before.get(name) != value} == {
        "rig/settings/stuck",
        "data/local/tmp/swapshot/journal",
    }
    phone.behave()
    assert restore(journal.phone) == []
    assert phone.state() == before
    assert phone.files("data/local/tmp") == []


def test_what_is_kept_on_request_goes_with_the_next_restore(phone):
    before = phone.state()
    for keep in ("keep_files", "keep_state"):
        journal = journal_of(phone)
        journal.set_settings({"ours": "1"})
        journal.will_remove_new_files("/sdcard/a b/c")
        phone.shell("mkdir -p '/sdcard/a b/c/d'")
        restore(journal.phone, **{keep: True})
        assert phone.path("sdcard/a b").exists() == (keep == "keep_files")
        assert phone.path("rig/settings/ours").exists() == (keep == "keep_state")
        restore(journal.phone)
        assert phone.state() == before


def test_the_cache_pushes_once_and_drops_what_was_used_longest_ago(phone, tmp_path):
    traces = {name: tmp_path / name for name in "abcd"}
    for name, path in traces.items():
        path.write_bytes(os.urandom(3000 if name == "d" else 1000))

    def pushes(name):
        journal = journal_of(phone, cache_gb=2.5 * KIB)
        for age, file in enumerate(sorted(phone.files(TRACES), key=lambda file: -file.stat().st_mtime_ns), 1):
            os.utime(file, (0, 10**9 - age))  # so that their order does not hang on the clock's resolution
        path = storage.cached_trace(journal, traces[name], sha256_of(traces[name]), ".trace")
        assert phone.path(path).read_bytes() == traces[name].read_bytes()
        restore(journal.phone)
        return bool(journal.phone.history)

    assert [pushes(name) for name in "abacab"] == [True, True, False, True, False, True]
    kept = phone.files(TRACES)
    kept[0].write_bytes(b"cut")
    assert [pushes(name) for name in "ab"].count(True) == 1
    assert pushes("d")  # too big to keep
    assert phone.files(TRACES) == kept


def test_a_trace_that_changed_is_not_cached_under_its_old_hash(phone, tmp_path):
    (tmp_path / "trace").write_text("new content")
    journal = journal_of(phone)
    with pytest.raises(StepError, match="changed during the run"):
        storage.cached_trace(journal, tmp_path / "trace", "0" * 64, ".trace")
    restore(journal.phone)
    assert phone.files("data/local/tmp") == []
