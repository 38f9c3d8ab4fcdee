import bz2
import gzip
import hashlib
import io
import lzma
import random
import shutil
import stat
import struct
import subprocess
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import cramjam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.records.errors import StepError
from swapshot.records.files import read_json
from swapshot.records.layout import UNPACKED
from swapshot.records.outputs import MapRecord, UnpackRecord
from swapshot.records.specs import Limits, MapSpec, TraceSource, UnpackSpec
from swapshot.traces.formats import format_of
from swapshot.traces.unpack import unpack, unpacked, unpacked_trace
from tests.support.scripts import command_for
from tests.support.trace_steps import ROOT, refused, source_of, written
from tests.support.trace_writer import PatWriter, snappy_packed

pytestmark = pytest.mark.usefixtures("in_tmp")

TRACE = snappy_packed(b"\x06\x06" + random.Random(0).randbytes(3000))
OTHER = snappy_packed(b"\x06\x06 another")
PAT = PatWriter().packed()
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"
COMPRESSORS = {
    "gz": lambda content: gzip.compress(content, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: bytes(cramjam.zstd.compress(content)),
}


def tar_of(members, link_type=tarfile.SYMTYPE):
    """A member is a file's bytes, or the text of a link."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = link_type, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zip_of(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFLNK if isinstance(content, str) else stat.S_IFREG) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


PACKERS = {"tar": tar_of, "zip": zip_of} | {
    f"tar.{suffix}": lambda members, compress=compress: compress(tar_of(members))
    for suffix, compress in COMPRESSORS.items()
}


def content_of(archive, member="", **limits):
    return unpacked(source_of(written("a b é", archive), member), Limits(**limits)).read_bytes()


def run_unpack(source):
    return unpack(UnpackSpec(digest="", record="unpack.json", source=source))


@pytest.mark.parametrize("packer", PACKERS)
def test_an_archive_is_known_by_its_content_and_gives_its_only_trace(packer):
    members = {"./d/._é.trace": b"junk", "__MACOSX/é.trace": b"junk", "./d/é.trace": TRACE, "a.vert": b"attribute vec4"}
    source = source_of(written("nameless", PACKERS[packer](members)))
    assert run_unpack(source).members == ("d/é.trace",)
    trace = unpacked_trace(source, Limits())
    assert (trace.path.read_bytes(), trace.sha256) == (TRACE, hashlib.sha256(TRACE).hexdigest())
    assert format_of(Path("nameless"), "") == "apitrace"


@pytest.mark.parametrize("suffix", COMPRESSORS)
@pytest.mark.parametrize("trace", [TRACE, PAT], ids=["apitrace", "patrace"])
def test_a_compressed_trace_is_unwrapped_alone_or_in_an_archive(suffix, trace):
    compressed = COMPRESSORS[suffix](trace)
    assert content_of(compressed) == trace
    assert content_of(tar_of({f"x.trace.{suffix}": compressed})) == trace


@pytest.mark.parametrize("content", [TRACE, PAT, gzip.compress(b"\x06\x06\x00"), b"\xcf brotli, perhaps"], ids=len)
def test_a_bare_trace_is_used_where_it_lies(content):
    path = written("x.trace.gz", content)
    assert unpacked(source_of(path), Limits()) == path
    assert run_unpack(source_of(path)).members == (path.name,)
    assert not UNPACKED.exists()


@pytest.mark.parametrize("member", ["d/b.trace", "./d/b.trace", "d\\b.trace", "link.trace", "no-suffix"])
@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_a_member_is_chosen_by_name(pack, member):
    members = {"a.trace": OTHER, "./d/b.trace": TRACE, "link.trace": "d/b.trace", "no-suffix": TRACE}
    assert content_of(pack(members), member) == TRACE


def test_a_link_is_no_second_trace():
    assert content_of(tar_of({"d/a.trace": TRACE, "d/b.trace": "d/a.trace"}, tarfile.LNKTYPE)) == TRACE


@pytest.mark.parametrize(
    ("members", "member", "cause"),
    [
        ({"a.trace": TRACE, "b.pat": PAT}, "", r"several traces \(a.trace, b.pat\)"),
        ({"notes.txt": b"hello"}, "", "holds no .trace or .pat"),
        ({"gears.trace": TRACE}, "geras.trace", r"did you mean gears.trace\?"),
        ({"a/long/way/down/x.trace": TRACE}, "x.trace", r"did you mean a/long/way/down/x.trace\?"),
        ({"gears.trace": TRACE}, "zzz", "its traces are: gears.trace"),
    ],
)
def test_an_unclear_member_is_an_error_that_helps(members, member, cause):
    with refused("trace-unreadable", cause):
        content_of(tar_of(members), member)


@pytest.mark.parametrize("pack", [tar_of, zip_of])
@pytest.mark.parametrize(
    "escape", [{"../out": b"x"}, {"d/../../out": b"x"}, {"..\\out": b"x"}, {"d/link": "../../out"}, "absolute"], ids=str
)
def test_a_member_that_escapes_is_refused_and_nothing_is_left(in_tmp, pack, escape):
    escape = {str(in_tmp / "out"): b"x"} if escape == "absolute" else escape
    with refused("trace-unsupported", "escapes its folder"):
        content_of(pack({"a.trace": TRACE} | escape))
    assert [path.name for path in in_tmp.rglob("*") if path.is_file() and path.suffix != ".lock"] == ["a b é"]


def test_an_unreadable_file_says_why():
    Path("folder").mkdir()
    written("late.trace", TRACE)
    for path, cause in [("gone.tgz", "does not exist"), ("folder", "is not a file")]:
        with refused("trace-unreadable", f"{path} {cause}"):
            run_unpack(TraceSource(path=path, sha256=""))
    with refused("interrupted", "late.trace changed during the run"):
        run_unpack(TraceSource(path="late.trace", sha256=""))


def test_placeholders_are_named():
    with refused("trace-damaged", "is empty"):
        content_of(b"")
    with refused("trace-damaged", "^a b é is a Git LFS pointer"):
        content_of(LFS_POINTER)
    with refused("trace-damaged", "^x.trace in a b é is a Git LFS pointer"):
        content_of(zip_of({"x.trace": LFS_POINTER}))


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("end", [300, 1500, -3])
def test_a_cut_archive_is_an_error(packer, end):
    archive = PACKERS[packer]({"a.trace": TRACE, "b.trace": OTHER})
    if (packer, end) == ("tar", -3):
        end = archive.index(b"b.trace") + 100  # its tail is only padding, so cut into the second header
    with refused("trace-damaged", "a b é is cut or damaged"):
        content_of(archive[:end], "a.trace")


def test_a_whole_tar_with_a_name_of_megabytes_is_refused():
    with refused("trace-damaged", "a b é is cut or damaged"):
        content_of(tar_of({"a.trace": TRACE, "b" * 2**21: OTHER}), "a.trace")


def test_a_damaged_member_harms_only_its_own_cases():
    archive = tar_of({"good.trace": TRACE, "bad.pat.gz": gzip.compress(PAT)[:-20]})
    assert content_of(archive, "good.trace") == TRACE
    with refused("trace-damaged", "bad.pat.gz in a b é is cut"):
        content_of(archive, "bad.pat.gz")


@given(st.sampled_from(["zip", "tar.gz", "tar.bz2", "tar.xz"]), st.integers(-200, 200), st.integers(1, 255))
def test_a_flipped_byte_never_yields_another_trace(packer, position, mask):
    archive = bytearray(PACKERS[packer]({"a.trace": TRACE}))
    archive[position] ^= mask
    with suppress(StepError):
        assert content_of(archive) in (TRACE, archive)  # with no magic number it is passed on, and mapping refuses it
    assert format_of(Path("a b é"), "") in ("apitrace", None)


@pytest.mark.parametrize("packer", PACKERS)
def test_limits_on_an_archive(packer):
    archive = PACKERS[packer]({"a.trace": TRACE, "b": b"1", "c": b"2"})
    with refused("limit-exceeded", r"limits\.archive_members"):
        content_of(archive, archive_members=2)
    with refused("limit-exceeded", r"limits\.unpacked_bytes"):
        content_of(archive, unpacked_bytes=len(TRACE) + 1)
    assert content_of(archive, archive_members=3, unpacked_bytes=len(TRACE) + 2) == TRACE


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_the_size_limit_holds_where_no_size_is_declared(suffix):
    compressed = COMPRESSORS[suffix](TRACE + bytes(3 * 2**20))
    for file in (compressed, tar_of({f"x.trace.{suffix}": compressed})):
        with refused("limit-exceeded", r"limits\.unpacked_bytes"):
            content_of(file, unpacked_bytes=2**20)


@pytest.mark.parametrize(
    ("member_type", "kind", "cause"),
    [(tarfile.REGTYPE, "limit-exceeded", "unpacked_bytes"), (tarfile.GNUTYPE_LONGNAME, "trace-damaged", "damaged")],
)
def test_a_declared_terabyte_is_refused_unread(member_type, kind, cause):
    member = tarfile.TarInfo("a.trace")
    member.type, member.size = member_type, 2**40
    with refused(kind, cause):
        content_of(member.tobuf(tarfile.GNU_FORMAT))


def test_a_zip_that_declares_millions_of_members_is_refused_unlisted():
    end_record = b"PK\x06\x06" + struct.pack("<QHHIIQQQQ", 44, 45, 45, 0, 0, 10**7, 10**7, 10**9, 0)
    with refused("limit-exceeded", "archive_members"):
        content_of(b"PK\x03\x04" + end_record + b"PK\x06\x07" + bytes(16) + b"PK\x05\x06" + bytes(18))


def test_the_cache_is_used_and_refilled():
    source = source_of(written("a.tar", tar_of({"a.trace": TRACE})))
    path = unpacked(source, Limits())
    Path("a.tar").rename("away")
    assert unpacked(source, Limits()) == path
    Path("away").rename("a.tar")
    for lose in (path.unlink, lambda: shutil.rmtree(UNPACKED.parent)):
        lose()
        assert unpacked(source, Limits()).read_bytes() == TRACE


def test_what_a_killed_step_left_neither_counts_nor_stays():
    source = source_of(written("a.tar", tar_of({"a.trace": TRACE})))
    path = unpacked(source, Limits())
    path.write_bytes(TRACE[:10])
    shutil.copytree(path.parent, UNPACKED / "another.partial")
    path.parent.rename(path.parent.with_suffix(".partial"))
    assert unpacked(source, Limits()).read_bytes() == TRACE
    assert not list(UNPACKED.glob("*.partial"))


def test_steps_may_ask_at_once():
    trace = TRACE * 1000
    source = source_of(written("a.tar", tar_of({"a.trace": trace})))
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: unpacked(source, Limits()).read_bytes(), range(6))) == {trace}


def test_new_content_is_not_filed_under_the_old_hash():
    source = source_of(written("a.tar", tar_of({"a.trace": TRACE})))
    written("a.tar", tar_of({"a.trace": OTHER}))
    with refused("interrupted", "changed during the run"):
        unpacked(source, Limits())
    assert not (UNPACKED / source.sha256).exists()


def test_a_missing_zstd_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with refused("tool-missing", "needs the program zstd"):
        content_of(COMPRESSORS["zst"](TRACE))


@pytest.mark.parametrize(
    ("name", "content", "member", "expected"),
    [
        ("gone.PAT.gz", None, "", "patrace"),
        ("gone.tgz", None, "d/x.trace", "apitrace"),
        ("gone.tgz", None, "", None),
        ("a\0b", None, "", None),
        ("x", PAT, "", "patrace"),
        ("x", gzip.compress(PAT), "", "patrace"),
        ("x", gzip.compress(b"\x06\x06\x00"), "", "apitrace"),
        ("x", zip_of({"._a.trace": b"", "a.pat": PAT}), "", "patrace"),
        ("x", tar_of({"a.trace": TRACE, "b": PAT}), "./b", "patrace"),
        ("x", gzip.compress(tar_of({"a.pat": PAT}))[:30], "", None),
        ("x", LFS_POINTER, "", None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else repr(value),
)
def test_format_of(name, content, member, expected):
    assert format_of(written(name, content) if content else Path(name), member) == expected


def test_the_scripts_write_their_records():
    source = source_of(ROOT / "tests/samples/patrace/window.pat.gz")
    for script, spec in [
        ("unpack", UnpackSpec(digest="u", record="out/unpack.json", source=source)),
        ("map_swap", MapSpec(digest="m", record="out/map.json", source=source, target_call=40)),
    ]:
        subprocess.run(command_for(script, spec), check=True)
    assert read_json("out/unpack.json", UnpackRecord).members == ("window.pat.gz",)
    assert read_json("out/map.json", MapRecord).target.swap_call == 43
