"""A backend is skipped only for a trace that is really of another format."""

import gzip
import io
import tarfile
from pathlib import Path

import pytest

from swapshot.corpus.load import load_corpus
from tests.support.trace_writer import PatWriter, snappy_packed

pytestmark = pytest.mark.usefixtures("in_tmp")

TRACE, PAT = snappy_packed(b"\x06\x06 calls"), PatWriter().packed()
APITRACE, BOTH = "{api: {}}", "{api: {}, pat: {replayer: paretrace}}"


def tar_of(name, content, behind=0):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for number in range(behind):
            archive.addfile(tarfile.TarInfo(f"{number}.txt"), io.BytesIO())
        member = tarfile.TarInfo(name)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("backends", "name", "member", "content", "skipped"),
    [
        (APITRACE, "x.pat", "", PAT, ["api"]),
        (APITRACE, "x.pat.gz", "", gzip.compress(PAT), ["api"]),
        (APITRACE, "x.tgz", "x.pat.gz", tar_of("x.pat.gz", gzip.compress(PAT)), ["api"]),
        (APITRACE, "x.tgz", "x.pat", tar_of("x.pat", PAT, behind=300), ["api"]),
        (APITRACE, "absent.pat", "", None, []),
        (APITRACE, "absent.tgz", "x.pat", None, []),
        (APITRACE, "x.pat", "", TRACE, []),
        (APITRACE, "x.pat", "", b"", []),
        (APITRACE, "x.pat", "", b"version https://git-lfs.github.com/spec/v1\n", []),
        (APITRACE, "x.tgz", "", tar_of("x.pat", TRACE), []),
        (APITRACE, "x.tgz", "", tar_of("x.pat.gz", gzip.compress(TRACE)), []),
        (APITRACE, "x.tgz", "x.pat", tar_of("x.pat", TRACE, behind=300), []),
        (APITRACE, "x.tgz", "absent.pat", tar_of("x.pat", PAT), []),
        ("{pat: {replayer: paretrace}}", "absent.trace", "", None, []),
        (BOTH, "x.pat", "", TRACE, ["pat"]),
        (BOTH, "x.trace", "", PAT, ["api"]),
        (BOTH, "absent.pat", "", None, ["api"]),  # the other backend reports it
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value),
)
def test_which_backends_are_skipped(backends, name, member, content, skipped):
    Path("config").mkdir()
    Path("config/config.yaml").write_text(f"backends: {backends}")
    Path("config/cases.csv").write_text(f"name,trace,trace_file\nx,{name},{member}\n")
    if content is not None:
        Path(name).write_bytes(content)
    assert [entry.backend for entry in load_corpus().entries if entry.skipped] == skipped


@pytest.mark.parametrize("optional", [True, False])
def test_only_an_optional_renderdoc_backend_is_skipped_where_renderdoc_is_absent(optional):
    Path("config").mkdir()
    keys = f"replayer: renderdoc, optional: {optional}"
    Path("config/config.yaml").write_text(f"renderdoc: {{folder: absent}}\nbackends: {{rdc: {{{keys}}}}}")
    Path("config/cases.csv").write_text("name,trace\nx,x.rdc\n")
    (entry,) = load_corpus().entries
    assert ("rdc is optional" in entry.skipped) == optional


def test_a_mistake_in_its_settings_does_not_skip_an_optional_backend_whose_renderdoc_is_there():
    for file in ("unpacked/bin/qrenderdoc", "unpacked/lib/librenderdoc.so", "config/config.yaml"):
        Path(file).parent.mkdir(parents=True)
        Path(file).touch()
    backends = "backends: {rdc: {replayer: renderdoc, optional: true}}"
    Path("config/config.yaml").write_text(f"renderdoc: {{folder: unpacked, vulkan_icd: unbuilt.json}}\n{backends}")
    Path("config/cases.csv").write_text("name,trace\nx,x.rdc\n")
    (entry,) = load_corpus().entries
    assert not entry.skipped
