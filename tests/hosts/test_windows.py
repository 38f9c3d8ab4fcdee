"""Rig phones, driven by Windows' Python under Wine."""

import json
import re
import shutil

import pytest

from tests.support.demo import CHECKOUT, CUBE, MISSING_TOWER, SKYLINE
from tests.support.rig.phone import MOBILEGL
from tests.support.waiting import wait_until
from tests.support.wine import windows as wine
from tests.support.workspace import Workspace, row

pytestmark = [pytest.mark.hosts, pytest.mark.wine, pytest.mark.android, pytest.mark.lavapipe, pytest.mark.timeout(900)]

ON_PHONES = {"DirectGLES": {"replayer": "mobilegl", "devices": "any"}}
AWKWARD = "con", "Tower", "tower", 'it\'s a "東京" & 100%.'


@pytest.fixture(scope="module", autouse=True)
def installed():
    wine.install()


@pytest.fixture
def workspace(rig, tmp_path):
    return Workspace(tmp_path / "Zoë's 東京 work space")


@pytest.fixture
def windows(workspace):
    with wine.Windows(workspace.root).booted() as windows:
        yield windows


def launches(rig):
    return sum(launch["package"] == MOBILEGL for phone in rig.phones for launch in phone.launches())


def backslashed_paths(workspace):
    files = [path for folder in ("results", "config") for path in (workspace / folder).rglob("*")]
    texts = (path.read_text() for path in files if path.suffix in (".json", ".csv", ".xml", ".md", ".html", ".yaml"))
    pattern = r"(?:results|\.swapshot|examples|goldens|traces)\\+\w[^\s\"]*"
    return {found for text in texts for found in re.findall(pattern, text)}


def test_an_imported_manifest_runs_on_two_phones_and_no_system_replays_it_again(rig, workspace, windows):
    phones = [rig.add_phone(), rig.add_phone()]
    before = [phone.state() for phone in phones]
    defaults = {"trace_archive": "traces/scenes.tar.gz", "trace_file": SKYLINE.member, "width": 320, "height": 240}
    cases = [
        {"name": name, "golden": "goldens/missing-tower.png", "target_call": MISSING_TOWER.target} for name in AWKWARD
    ]
    cases[2] |= {"golden": "goldens/skyline.png", "target_call": SKYLINE.target}
    workspace.write("trace_cases.json", json.dumps({"defaults": defaults, "cases": cases}))
    shutil.rmtree(workspace / "config")

    assert "on any phone" in windows.swapshot("init")
    windows.swapshot("import", "trace_cases.json", "--files", "examples")
    assert all(phone.serial in said for said in map(windows.swapshot, ("doctor", "devices")) for phone in phones)
    assert "東京" in windows.swapshot("run")
    rows = workspace.summary()
    assert {(cells["status"], cells["capture"]) for cells in rows.values()} == {("pass", "valid")}
    assert (len(rows), {cells["device"] for cells in rows.values()}) == (8, {phone.serial for phone in phones})
    assert len({cells["actual"].lower() for cells in rows.values()}) == len(rows)
    assert backslashed_paths(workspace) == set()
    assert [phone.state() for phone in phones] == before

    replays = launches(rig)
    assert "Everything is up to date" in windows.swapshot("run")
    assert "replay" not in workspace.swapshot("run")  # another RenderDoc validates the captures again
    assert (launches(rig), workspace.statuses()) == (replays, {"/".join(pair): "pass" for pair in rows})


def test_a_picture_is_accepted_and_that_is_undone_and_a_local_backend_is_refused(phone, workspace, windows):
    workspace.configure(ON_PHONES | {"here": {}})
    workspace.table(
        row(CUBE, golden=SKYLINE.golden.relative_to(CHECKOUT), name="nul"), row(CUBE, trace="examples/gone.trace")
    )
    assert "only Linux can do" in windows.swapshot("run", code=2)
    windows.swapshot("run", "--backend", "DirectGLES", code=1)
    table = (workspace / "config/cases.csv").read_bytes()
    undo = (
        windows.swapshot("accept", "--backend", "DirectGLES", "--case", "n*")
        .partition("To undo it: ")[2]
        .splitlines()[0]
    )
    assert (workspace.statuses()["nul/DirectGLES"], backslashed_paths(workspace)) == ("pass", set())
    windows.run(*undo.split())
    assert (workspace / "config/cases.csv").read_bytes() == table


def test_capture_delivers_an_rdc_and_its_manifest(phone, workspace, windows):
    before = phone.state()
    trace = [
        "--trace",
        r"examples\traces\scenes.tar.gz",
        "--trace-file",
        SKYLINE.member,
        "--target-call",
        MISSING_TOWER.target,
    ]
    flags = [
        "--backend",
        "DirectGLES",
        "--width",
        320,
        "--height",
        240,
        "--golden",
        r"examples\goldens\missing-tower.png",
    ]
    windows.swapshot("capture", *trace, *flags, "--output", r"my captures\frame.rdc")
    folder = workspace / "my captures"
    manifest = json.loads((folder / "frame.rdc.json").read_text())
    assert (manifest["success"], manifest["validation"]["verdict"], manifest["score"]["image"]) == (
        True,
        "valid",
        "match",
    )
    assert (folder / "frame.rdc").read_bytes().startswith(b"RDOC")
    assert (list(folder.glob("*/")), phone.state()) == ([], before)


def test_after_a_power_cut_the_next_run_restores_the_phone_and_finishes(phone, workspace):
    before = phone.state()
    workspace.configure(ON_PHONES, capture="always")
    workspace.table(row(CUBE))
    phone.misbehave("slow", "5")
    with wine.Windows(workspace.root).booted() as windows:
        run = windows.start("swapshot", "run")
        wait_until(lambda: phone.path("rig/settings/enable_gpu_debug_layers").exists(), 240)
    run.communicate()
    assert phone.state() != before
    phone.mend()
    with wine.Windows(workspace.root).booted() as windows:
        windows.swapshot("run")
    assert (workspace.summary()["cube", "DirectGLES"]["capture"], phone.state()) == ("valid", before)


def test_a_command_that_is_killed_takes_its_steps_along_and_they_restore_the_phone(phone, workspace, windows):
    before = phone.state()
    workspace.configure(ON_PHONES)
    workspace.table(row(CUBE))
    phone.misbehave("slow", "200")
    with windows.start("swapshot", "run") as run:
        wait_until(phone.launches, 240)
        windows.run("taskkill", "/F", "/IM", "swapshot.exe")
        assert "Traceback" not in run.communicate(timeout=100)[0]  # all that share its output have ended
    assert phone.state() == before
