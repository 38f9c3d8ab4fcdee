import shutil

import pytest
import yaml

from swapshot.images.files import checksum
from swapshot.records.files import sha256_of
from tests.support.demo import BLOOM, CHECKOUT, CUBE, FRACTAL
from tests.support.server import answer, pointer_to
from tests.support.workspace import Workspace, row

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("x_display")]

SECRET = "t0ken-s3cr3t"


def served(server, path):
    return server.serve(f"/db/{path.name}", path.read_bytes())


def cached(own_cache):
    return sorted(path.parent.name for path in own_cache.glob("swapshot/downloads/*/content"))


@pytest.mark.renderdoc
def test_a_traces_yml_passes_with_two_commands_and_again_without_its_server(own_cache, workspace, server):
    workspace.table(row(CUBE, target_call="", golden=""))
    workspace.swapshot("run", code=1)
    expected = {"soft": {"checksum": checksum(workspace / "results/pairs/cube/llvmpipe/actual.png", 10**6)}}
    for folder in ("config", "results", ".swapshot"):
        shutil.rmtree(workspace / folder)
    server.serve("/db/my%20demos/cube.trace", CUBE.path.read_bytes())
    listed = {"traces-db": {"download-url": f"{server.url}/db/"}, "traces": {"my demos/cube.trace": expected}}
    workspace.write("traces.yml", yaml.safe_dump(listed))

    assert "will download 1 file" in workspace.swapshot("import", "traces.yml")
    assert server.asked() == []
    assert "Downloading cube.trace" in workspace.swapshot("run")
    assert len(server.asked()) == 1

    server.stop()
    workspace.replays()
    shutil.rmtree(workspace / ".swapshot")
    workspace.swapshot("run", "--redo")
    assert (len(workspace.replays()), list(workspace.statuses().values())) == (2, ["pass"])  # one is the capture

    # Results need no file, but a replay does.
    assert "swapshot/downloads" in workspace.swapshot("clean")
    assert cached(own_cache) == []
    assert "Everything is up to date" in workspace.swapshot("run")


def test_a_failed_download_is_its_own_cases_error_which_no_baseline_excuses(own_cache, workspace, server):
    workspace.env["TRACES_TOKEN"] = SECRET
    workspace.write("sabotage", "env")
    workspace.write("lfs/fractal.trace.gz", pointer_to(FRACTAL.path.read_bytes()))
    workspace.write("lfs/fractal.png", pointer_to(FRACTAL.golden.read_bytes()))
    served(server, FRACTAL.path), served(server, FRACTAL.golden)
    cut = server.serve("/cut.trace", answer(b"at", Content_Length=100))
    tokens = {f"{server.url}/db": {"variable": "TRACES_TOKEN"}}
    workspace.configure(mirror=f"{server.url}/db", downloads={"tokens": tokens, "cache_gb": 0})
    workspace.table(
        row(FRACTAL, trace="lfs/fractal.trace.gz", golden="lfs/fractal.png"),
        row(CUBE, name="cut", trace=cut),
        row(CUBE, name="wrong", trace=served(server, CUBE.path), trace_sha256="0" * 64, expect="fail"),
        row(CUBE, name="no golden", golden=f"{server.url}/db/absent.png"),
        row(BLOOM, trace=served(server, BLOOM.path), tags="other"),
    )
    chosen = "--case", "[cfnw]*"
    workspace.swapshot("run", "-n")
    assert server.asked() == []
    output = workspace.swapshot("run", *chosen, code=1)
    assert {
        case: (cells["status"], cells["failed_step"], cells["kind"]) for (case, _), cells in workspace.summary().items()
    } == {
        "fractal": ("pass", "", ""),
        "cut": ("error", "fetch", "download-failed"),
        "wrong": ("error", "fetch", "download-wrong"),
        "no golden": ("error", "fetch", "download-failed"),
        "bloom": ("pending", "", ""),
    }
    assert set(server.requests) == {
        ("/cut.trace", None),
        *(
            (f"/db/{name}", f"Bearer {SECRET}")
            for name in ("fractal.trace.gz", "fractal.png", "cube.trace", "absent.png")
        ),
    }
    files = [path for root in (workspace.root, own_cache) for path in root.rglob("*") if path.is_file()]
    assert SECRET not in output
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []
    assert cached(own_cache) == []

    shutil.copy(workspace / "results/summary.csv", workspace / "baseline.csv")
    assert "3 of 4" in workspace.swapshot("status", *chosen, "--baseline", "baseline.csv", code=1)


def test_the_first_download_is_held_to_and_merged(own_cache, workspace, server, tmp_path):
    joined = Workspace(tmp_path / "joined")
    for machine in (workspace, joined):
        machine.table(row(CUBE, trace=served(server, CUBE.path), golden=served(server, CUBE.golden)))
    workspace.swapshot("-s", CHECKOUT / "Snakefile", "-c1", program="snakemake")
    assert cached(own_cache) == sorted(map(sha256_of, (CUBE.path, CUBE.golden)))
    shutil.rmtree(own_cache / "swapshot/downloads")
    joined.swapshot("merge", workspace.root)
    assert (joined.statuses(), len(server.asked())) == ({"cube/llvmpipe": "pass"}, 2)

    # Scoring again needs the golden, and not the trace.
    server.serve("/db/cube.png", BLOOM.golden.read_bytes())
    workspace.configure(defaults={"threshold": 0.995})
    workspace.swapshot("run", code=1)
    (cells,) = workspace.summary().values()
    assert (cells["kind"], server.asked()) == ("download-wrong", ["/db/cube.png"])
    (workspace / cells["remedy"].rpartition("delete ")[2].rstrip(".")).unlink()
    workspace.swapshot("run", code=1)
    assert (workspace.statuses(), workspace.replays()) == ({"cube/llvmpipe": "fail"}, ["cube/llvmpipe"])


def test_messages_name_a_download_by_its_url(own_cache, workspace, server):
    wrong, broken = served(server, BLOOM.golden), server.serve("/db/broken.png", b"no picture") + "?key=secret"
    cut = server.serve("/db/cut.trace", CUBE.path.read_bytes()[:5000])
    workspace.table(row(CUBE, golden=wrong), row(CUBE, name="broken", golden=broken), row(CUBE, name="cut", trace=cut))
    workspace.swapshot("run", code=1)
    causes = {case: cells["cause"] for (case, _), cells in workspace.summary().items()}
    assert f"differs from {wrong} in" in causes["cube"]
    assert f"{server.url}/db/broken.png is not a PNG" in causes["broken"]
    assert causes["cut"].startswith(f"{cut} is cut")
