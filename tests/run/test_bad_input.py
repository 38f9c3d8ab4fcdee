"""A mistake in the settings stops everything; a problem with one case's files stops that case."""

import io
import tarfile

import pytest
from PIL import Image

from tests.support.demo import BLOOM, CHECKOUT, CUBE, FRACTAL, SKYLINE
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("command", [("swapshot", "run"), ("snakemake", "-s", CHECKOUT / "Snakefile")])
def test_all_mistakes_are_listed_before_any_job(workspace, command):
    workspace.configure({"llvmpipe": {**LLVMPIPE, "replyer": "apitrace"}})
    workspace.table(row(CUBE, treshold="1"), row(BLOOM, backends="lvmpipe"), row(CUBE, target_call="x"))
    output = workspace.swapshot(*command[1:], program=command[0], code=2)
    for expected in (
        "'replayer'?",
        "csv:1: unknown column 'treshold'",
        "csv:3: backends",
        "csv:4: target_call",
        "line 2",
    ):
        assert expected in output
    assert not (workspace / "results").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--case", "cueb"], "did you mean 'cube'"),
        (["--backend", "llvmpipe", "--backend", "zinc"], "unknown backend 'zinc'"),
        (["--tag", "nightly"], "unknown tag"),
        (["--case", "bloom"], "Every selected pair is skipped"),
        (["--shard", "3/2"], "K/N"),
    ],
)
def test_a_selection_of_nothing_is_no_pass(workspace, arguments, message):
    workspace.table(row(CUBE), row(BLOOM, expect="skip"))
    assert message in workspace.swapshot("status", *arguments, code=2)


def test_a_watch_path_that_leads_nowhere_stops_only_its_backend(workspace):
    workspace.configure({"llvmpipe": LLVMPIPE, "built": {**LLVMPIPE, "watch": ["biuld/libGL.so"]}})
    workspace.table(row(CUBE))
    assert "backends.built.watch: nothing is at 'biuld/libGL.so'" in workspace.swapshot("run", code=2)
    workspace.swapshot("run", "--backend", "llvmpipe")


def test_each_bad_case_is_an_error_row_and_the_rest_finish(workspace):
    workspace.write("lfs.trace", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    workspace.write("words.trace", "no trace at all\n" * 9)
    workspace.write("words.png", "no picture")
    (workspace / "cut.trace").write_bytes(CUBE.path.read_bytes()[:-99])
    Image.new("RGB", (64, 64)).save(workspace / "small.png")
    with tarfile.open(workspace / "escape.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("../../escaped.trace"), io.BytesIO())
    odd = "it's {a} $(touch pwned) /../ name"
    (workspace / "examples/goldens/cube.png").rename(workspace / "{odd} golden.png")
    bad = {
        "missing": ({"trace": "nowhere.trace"}, "nowhere.trace"),
        "lfs": ({"trace": "lfs.trace"}, "LFS"),
        "words": ({"trace": "words.trace"}, "words.trace"),
        "cut": ({"trace": "cut.trace"}, "cut"),
        "escape": ({"trace": "escape.tar"}, "escaped.trace"),
        "past-end": ({"target_call": 10**6}, "1000000"),
        "no-golden-file": ({"golden": "nowhere.png"}, "nowhere.png"),
        "bad-golden": ({"golden": "words.png", "expect": "fail"}, "words.png"),
        "size": ({"golden": "small.png"}, "64x64"),
    }
    workspace.table(
        *(row(CUBE, name=name, **cells) for name, (cells, _) in bad.items()),
        row(CUBE, name=odd, golden="{odd} golden.png"),
        row(SKYLINE, golden=""),
        row(BLOOM, expect="fail"),
        row(FRACTAL, golden="", target_call=""),
        row(CUBE, expect="skip", reason="=not today"),
    )
    workspace.swapshot("run", code=1)

    rows = {case: cells for (case, _), cells in workspace.summary().items()}
    assert list(rows) == sorted(rows)
    for name, (_, clue) in bad.items():
        cells = rows.pop(name)
        assert cells["status"] == "error"
        assert clue in cells["cause"]
        assert all(cells[column] for column in ("failed_step", "kind", "blame", "remedy", "evidence"))
        assert cells["kind"] != "internal-error"
    statuses = {case: cells["status"] for case, cells in rows.items()}
    assert statuses == {odd: "pass", "skyline": "new", "bloom": "xpass", "fractal": "pass", "cube": "skipped"}
    assert (rows["fractal"]["image"], rows["cube"]["cause"]) == ("", "'=not today")
    assert not [*workspace.root.parent.rglob("escaped.trace"), *workspace.root.rglob("pwned")]


def test_the_wrong_renderer_and_a_demanded_capture_are_errors(workspace):
    workspace.configure(
        {
            "other": {**LLVMPIPE, "renderer": "zink"},
            "auto": {**LLVMPIPE, "capture": "auto"},
            "always": {**LLVMPIPE, "capture": "always"},
        },
        renderdoc={"module": "nowhere"},
    )
    workspace.table(row(CUBE))
    assert "renderdoc.module is nowhere" in workspace.swapshot("run", code=1)
    rows = {backend: cells for (_, backend), cells in workspace.summary().items()}
    assert (rows["other"]["status"], rows["other"]["kind"]) == ("error", "wrong-renderer")
    assert rows["other"]["renderer"].startswith("llvmpipe")
    assert rows["other"]["actual"] == ""
    assert [rows["auto"][column] for column in ("status", "image", "capture")] == ["pass", "match", "unsupported"]
    assert [rows["always"][column] for column in ("status", "image", "capture")] == ["error", "match", "unsupported"]
