"""What a Snakemake user does with any workflow: targets, own rules, hooks, modules, --touch and --report."""

import re
import shutil
import zipfile

import pytest
from PIL import Image

from tests.support.demo import BLOOM, CHECKOUT, CUBE, FRACTAL
from tests.support.waiting import wait_until
from tests.support.workspace import LLVMPIPE, row

pytestmark = pytest.mark.slow

PAIR = "results/pairs/cube/llvmpipe"
WRONG = row(CUBE, golden="examples/goldens/bloom.png")
COPY = """
rule copy:
    input: "results/pairs/{case}/{backend}/actual.png"
    output: "copies/{case}/{backend}.png"
    shell: "cp {input} {output}"
"""
MODULE = """
from swapshot.run.location import WORKFLOW
module swapshot:
    snakefile: str(WORKFLOW / "Snakefile")
    config: config
use rule * from swapshot as %s
"""
OWN_HOOKS = 'onsuccess:\n    print("all is well")\nonerror:\n    print("all is lost")\n'


@pytest.fixture
def workspace(workspace):
    shutil.rmtree(workspace / "config")
    workspace.swapshot("init", ".")
    workspace.configure()
    workspace.table(row(CUBE))
    return workspace


def add_rules(workspace, text):
    workspace.write("Snakefile", (workspace / "Snakefile").read_text() + text)


def snakemake(workspace, *arguments, code=0):
    return workspace.swapshot(*arguments, program="snakemake", code=code)


def change_the_driver(workspace):
    workspace.configure({"llvmpipe": {**LLVMPIPE, "args": ["--ignore-calls=302,389"]}})  # a draw of two frames


@pytest.mark.parametrize("form", ["own hooks", "renamed module", "module without hooks"])
def test_no_hook_decides_the_exit_code_or_writes_the_summary(workspace, form):
    flags = ["--no-hooks"] if "without" in form else []
    if "module" in form:
        workspace.write("Snakefile", MODULE % ("gl_*" if "renamed" in form else "*"))
    add_rules(workspace, OWN_HOOKS)
    workspace.configure({"llvmpipe": {**LLVMPIPE, "resources": {"mem_mb": 100}}})  # so that rules are copied too

    assert ("all is well" in snakemake(workspace, *flags)) == (not flags)
    workspace.table(WRONG)
    snakemake(workspace, *flags, code=1)
    assert workspace.statuses() == {"cube/llvmpipe": "fail"}
    workspace.swapshot("run", "--", *flags, code=1)

    workspace.table(row(CUBE), row(BLOOM))
    workspace.write("sabotage", "exit 3")
    assert "1 error, 1 pass" in snakemake(workspace, *flags, code=1)
    assert workspace.statuses() == {"bloom/llvmpipe": "error", "cube/llvmpipe": "pass"}


@pytest.mark.renderdoc
@pytest.mark.parametrize("certain", [True, False], ids=["declared by its step", "handed over"])
def test_each_result_is_a_target_that_needs_only_its_own_steps(workspace, certain):
    workspace.configure(capture="always" if certain else "auto")
    workspace.table(row(CUBE) if certain else row(CUBE, target_call=""), row(BLOOM))
    for file, replays in (
        ("actual.png", ["cube/llvmpipe"]),
        ("capture.rdc", ["cube/llvmpipe+capture"]),
        ("diff.png", []),
    ):
        snakemake(workspace, f"{PAIR}/{file}")
        assert (workspace / PAIR / file).stat().st_size > 500
        assert workspace.replays() == replays
    snakemake(workspace, *(f"{PAIR}/{file}" for file in ("capture.rdc", "actual.png", "diff.png")))
    assert workspace.replays() == []

    snakemake(workspace, "results/summary.csv")  # a wrong picture does not keep it from being written
    assert workspace.statuses() == {"bloom/llvmpipe": "pass", "cube/llvmpipe": "pass" if certain else "fail"}


def test_a_target_that_cannot_exist_fails_with_the_reason_and_harms_nothing(workspace):
    workspace.configure(capture="auto")
    workspace.table(
        row(FRACTAL, golden="", target_call=""), row(CUBE, capture="never"), row(BLOOM, expect="skip", reason="Later.")
    )
    for target, code, reason in (
        ("fractal/llvmpipe/actual.png", 1, "The trace has no swap"),
        ("fractal/llvmpipe/diff.png", 1, "The case has no golden"),
        ("fractal/llvmpipe/capture.rdc", 1, "No swap follows the target"),
        ("cube/llvmpipe/capture.rdc", 2, "`capture: never`"),
        ("bloom/llvmpipe/actual.png", 2, "it is skipped. Later."),
        ("cueb/llvmpipe/actual.png", 2, "has no such pair"),
    ):
        assert reason in snakemake(workspace, f"results/pairs/{target}", code=code)
        assert not (workspace / "results/pairs" / target).exists()
    workspace.replays()
    workspace.swapshot("run")
    assert workspace.replays() == ["cube/llvmpipe"]
    assert workspace.empty_files() == []


@pytest.mark.parametrize("cells", [{}, {"target_call": ""}], ids=["declared by its step", "handed over"])
def test_an_own_rule_gets_the_picture_of_the_present_driver(workspace, cells):
    workspace.table(row(CUBE, **cells))
    add_rules(workspace, COPY)
    copy = workspace / "copies/cube/llvmpipe.png"
    snakemake(workspace, "copies/cube/llvmpipe.png")
    first, made = copy.read_bytes(), copy.stat().st_mtime_ns
    snakemake(workspace, "copies/cube/llvmpipe.png")
    assert (copy.stat().st_mtime_ns, workspace.replays()) == (made, ["cube/llvmpipe"])

    change_the_driver(workspace)
    snakemake(workspace, "copies/cube/llvmpipe.png")
    assert first != copy.read_bytes() == (workspace / PAIR / "actual.png").read_bytes()

    workspace.replays()
    workspace.write("Snakefile", (workspace / "Snakefile").read_text().replace("cp {input}", "echo edited >"))
    snakemake(workspace, "copies/cube/llvmpipe.png")
    assert (copy.read_text(), workspace.replays()) == ("edited\n", [])


def test_run_makes_own_targets_beside_the_summary_and_fails_if_they_do(workspace):
    add_rules(workspace, COPY + 'rule broken:\n    output: "never"\n    shell: "exit 7"\n')
    assert "copy copies/cube/llvmpipe.png" in workspace.swapshot("run", "copies/cube/llvmpipe.png")
    assert (workspace / "copies/cube/llvmpipe.png").exists()
    assert "Error in rule broken" in workspace.swapshot("run", "--", "broken", code=1)
    assert workspace.statuses() == {"cube/llvmpipe": "pass"}
    assert "--case cube" in workspace.swapshot("run", "cube", code=2)

    # A baseline excuses a known error of a step, but not the rule.
    workspace.write("sabotage", "exit 3")
    workspace.swapshot("run", "--redo", code=1)
    workspace.swapshot("run", "--baseline", "results/summary.csv")
    workspace.swapshot("run", "--baseline", "results/summary.csv", "--", "broken", code=1)
    unmade = workspace.swapshot("run", "--baseline", "results/summary.csv", "copies/cube/llvmpipe.png", code=1)
    assert "Snakemake failed" in unmade


def test_run_gates_even_if_an_own_default_target_does_not(workspace):
    add_rules(workspace, 'rule all:\n    default_target: True\n    output: touch("done")\n')
    workspace.table(WRONG)
    workspace.swapshot("run", code=1)
    assert (workspace.statuses(), (workspace / "done").exists()) == ({"cube/llvmpipe": "fail"}, True)


def test_run_obeys_the_workspaces_profile_and_own_keys_reach_own_rules(workspace):
    profile = workspace / "profiles/default/config.yaml"
    profile.write_text(profile.read_text() + "config: [colour=red]\n")
    workspace.configure(custom={"size": 64}, defaults={"threshold": 0.5})
    own = """rule keys:\n    output: "keys"\n    params: config["colour"], config["custom"]["size"] + 1\n"""
    snakefile = (workspace / "Snakefile").read_text()
    workspace.write(
        "Snakefile", f'configfile: "config/config.yaml"\n{snakefile}{own}    shell: "echo {{params}} >keys"'
    )
    workspace.swapshot("run", "keys")
    assert (workspace / "keys").read_text() == "red 65\n"

    shutil.move(workspace / "config/cases.csv", workspace / "other.csv")
    workspace.swapshot("run", "--", "--config", "cases=other.csv", "colour=blue")
    assert "did you mean 'cases'" in workspace.swapshot("run", "--", "--config", "case=other.csv", code=2)
    workspace.configure(size=64)
    assert "goes under `custom`" in workspace.swapshot("status", code=2)


def test_touch_keeps_the_records_and_makes_none_current(workspace):
    workspace.swapshot("run")
    workspace.replays()
    change_the_driver(workspace)
    snakemake(workspace, "--touch")
    workspace.swapshot("run", "--", "--touch", code=1)
    assert workspace.statuses() == {"cube/llvmpipe": "pending"}
    workspace.configure()
    workspace.swapshot("run")
    assert workspace.replays() == []

    change_the_driver(workspace)
    snakemake(workspace, "--touch")
    snakemake(workspace, code=1)
    assert (workspace.statuses(), workspace.replays()) == ({"cube/llvmpipe": "fail"}, ["cube/llvmpipe"])


@pytest.mark.parametrize("variant", ["plain", "if any", "on a backend"])
def test_forcing_a_rule_reaches_current_jobs(workspace, variant):
    resources = {"resources": {"mem_mb": 100}} if variant == "on a backend" else {}
    workspace.configure({"llvmpipe": LLVMPIPE | resources})
    workspace.table(row(CUBE, target_call="", golden="") if variant == "if any" else row(CUBE))
    code = int(variant == "if any")  # it is new
    workspace.swapshot("run", code=code)
    for flags, steps in (
        (["--forcerun", "score"], ["score"]),
        (["--forcerun=replay"], ["replay", "score"]),
        (["--forceall"], ["replay", "score"]),
    ):
        before = workspace.records()
        workspace.swapshot("run", "--", *flags, code=code)
        assert [step.rpartition("/")[2] for step in workspace.steps_since(before) if "/" in step] == steps

    workspace.replays()
    shutil.rmtree(workspace / "results/traces")
    workspace.swapshot("run", "--", "-R", "score", code=code)
    assert workspace.replays() == []


def test_no_option_of_snakemakes_keeps_run_from_judging(workspace):
    add_rules(workspace, 'rule hello:\n    output: touch("hello")\n')
    for flags, status in ((["-R", "hello"], "fail"), (["-Rhello"], "pending")):
        workspace.table(row(CUBE))
        workspace.swapshot("run")
        workspace.table(WRONG)
        workspace.swapshot("run", "hello", "--", *flags, code=1)
        assert workspace.statuses() == {"cube/llvmpipe": status}
    shutil.copytree(workspace / "config", workspace / "other/config")
    assert "swapshot -C" in workspace.swapshot("run", "results/summary.csv", "--", "--directory", "other", code=2)


def test_own_rules_may_follow_the_gate_write_among_the_results_and_use_any_wildcard(workspace):
    own = """
rule all:
    default_target: True
    input: rules.gate.output, "results/nightly.copy"
rule keep:
    input: "results/summary.csv"
    output: "results/{archive}.copy"
    shell: "cp {input} {output}"
"""
    add_rules(workspace, own)
    for run in (lambda: workspace.swapshot("run"), lambda: snakemake(workspace)) * 2:
        (workspace / "results/nightly.copy").unlink(missing_ok=True)
        run()
        assert "pass" in (workspace / "results/nightly.copy").read_text()
    workspace.table(WRONG)
    snakemake(workspace, code=1)
    assert "fail" in (workspace / "results/nightly.copy").read_text()


def test_an_own_python_rule_needs_none_of_our_files(workspace):
    workspace.root = workspace.root.rename(workspace.root.with_name("a work space"))
    add_rules(workspace, 'rule n:\n    output: "n"\n    run: open("n", "w").write(str(len(corpus.pairs)))\n')
    snakemake(workspace, "n")
    assert ((workspace / "n").read_text(), workspace.replays()) == ("1", [])


def test_diagnose_fails_if_snakemake_does(workspace):
    workspace.swapshot("run")
    assert "absent" in workspace.swapshot("diagnose", "--", "absent", code=1)


def test_values_that_snakemake_cannot_read_are_taken_as_written(workspace):
    workspace.write("config/config.yaml", "backends: {llvmpipe: {capture: never, env: {BUILD: 2024-13-45}}}")
    workspace.swapshot("run")


def test_the_report_shows_the_summary_and_the_wrong_pictures(workspace):
    workspace.table(WRONG, row(BLOOM), row(FRACTAL, golden="", target_call=""))
    workspace.swapshot("run", code=1)
    snakemake(workspace, "--report", "report.zip")
    with zipfile.ZipFile(workspace / "report.zip") as report:
        shown = {name.rpartition("/")[2]: report.read(name) for name in report.namelist()}
    for path in ("results/summary.csv", f"{PAIR}/actual.png", f"{PAIR}/diff.png"):
        assert shown[path.rpartition("/")[2]] == (workspace / path).read_bytes()


def test_a_dry_run_beside_a_real_one_disturbs_nothing(workspace):
    workspace.write("sabotage", "touch waiting; while [ ! -f go ]; do sleep 0.1; done")
    with workspace.start("run") as run:
        wait_until((workspace / "waiting").exists)
        assert "score cube on llvmpipe" in workspace.swapshot("run", "-n", "--redo")
        assert "replay" in snakemake(workspace, "--dag")
        assert "Another run is in progress" in snakemake(workspace, code=2)
        workspace.write("go", "")
        output, _ = run.communicate()
    assert run.returncode == 0, output


def test_a_snakemake_whose_insides_have_moved_warns_and_gives_the_same_verdicts(workspace):
    assert "warning" not in workspace.swapshot("run")
    bare = "from swapshot.run.inputs import open_corpus\nopen_corpus(object(), {})\n"
    shared = "from swapshot.run import inputs\ninputs._opened[id(workflow)] = inputs._opened.popitem()[1]\n"
    workspace.write("Snakefile", bare + shared + (workspace / "Snakefile").read_text())
    workspace.table(WRONG, row(BLOOM))
    assert "warning: swapshot is not made for this Snakemake" in workspace.swapshot("run", code=1)
    assert workspace.statuses() == {"bloom/llvmpipe": "pass", "cube/llvmpipe": "fail"}


def test_the_manuals_example(workspace):
    # Snakemake starts a `run:` block through a shell, which would expand the `$` in this folder's name.
    workspace.root = workspace.root.rename(workspace.root.with_name("a work space"))
    page = (CHECKOUT / "docs/reference/own-rules.md").read_text()
    (rules, *_), (settings,) = (re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL) for kind in ("python", "yaml"))
    (command,) = re.findall(r"```sh\nswapshot (.*)\n```", page)
    add_rules(workspace, rules)
    workspace.write("config/config.yaml", (workspace / "config/config.yaml").read_text() + settings)
    workspace.table(row(CUBE), row(BLOOM))
    workspace.swapshot(*command.split())
    with Image.open(workspace / "review/cube/llvmpipe.png") as thumbnail:
        assert thumbnail.width == 96
    assert (workspace / "review/bloom/llvmpipe.png").exists()
    assert "llvmpipe" in (workspace / "review/seconds.csv").read_text()
