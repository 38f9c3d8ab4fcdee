import os

import pytest

from swapshot.records import hashes
from swapshot.records.files import sha256_of
from swapshot.records.hashes import FileHashes


@pytest.fixture
def reads(monkeypatch):
    paths = []
    monkeypatch.setattr(hashes, "sha256_of", lambda path: paths.append(path) or sha256_of(path))
    return paths


@pytest.fixture
def library(in_tmp, own_cache):
    path = in_tmp / "libLLVM.so.1"
    path.write_bytes(b"a" * 2**20)
    return path


def test_a_library_is_read_once_under_any_name_and_again_when_it_changes(library, reads, monkeypatch):
    monkeypatch.setattr(hashes, "_SETTLED_NS", -(10**9))
    link = library.with_name("libLLVM.so")
    link.symlink_to(library)
    assert FileHashes().of(library) == FileHashes().of(link) == sha256_of(library)
    assert len(reads) == 1

    old, rebuilt = library.stat(), library.with_name("rebuilt")
    rebuilt.write_bytes(b"b" * 2**20)
    os.utime(rebuilt, ns=(old.st_atime_ns, old.st_mtime_ns))
    rebuilt.replace(library)
    assert FileHashes().of(link) == sha256_of(library)


def test_a_library_that_may_change_within_one_tick_is_not_remembered(library, reads, monkeypatch):
    monkeypatch.setattr(hashes, "_SETTLED_NS", 10**12)
    assert FileHashes().of(library) == FileHashes().of(library)
    assert len(reads) == 2
