"""What a summary writes beside summary.csv."""

import csv
import hashlib
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from swapshot.plan.plan import make_plan
from swapshot.records.files import sha256_of
from swapshot.records.hashes import FileHashes
from swapshot.records.layout import JUNIT, MARKDOWN, SUMMARY, VERDICTS
from swapshot.report.failures import bug_report, group_failures
from swapshot.report.html.store import Store
from swapshot.report.junit import write_junit
from swapshot.report.markdown import write_markdown
from swapshot.report.summary import summarise, write_summary
from swapshot.verdicts.gate import judge_all
from swapshot.verdicts.reading import read_rows
from tests.support.demo import CUBE
from tests.support.reviewed import SPELT

pytestmark = pytest.mark.slow
FILES = Path("results/report/files")


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def junit_results(path):
    tests = ElementTree.parse(path).iter("testcase")
    return {(test.get("name"), test.get("classname")): test[0].tag if len(test) else "" for test in tests}


def test_junit_has_a_test_for_each_pair(reviewed):
    assert junit_results(reviewed / JUNIT) == {
        ("cube", "good"): "",
        ("cube", "tinted"): "failure",
        ("cube", "crashing"): "error",
        (SPELT, "tinted"): "failure",
        (SPELT, "crashing"): "error",
        ("skyline", "good"): "failure",
        ("skyline", "tinted"): "skipped",
    }
    root = ElementTree.parse(reviewed / JUNIT).getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["7", "3", "2", "1"]
    assert SPELT in root.find(".//skipped").get("message")
    attached = [out.text.removeprefix("[[ATTACHMENT|").removesuffix("]]") for out in root.iter("system-out")]
    assert [(reviewed / path).is_file() for path in attached] == [True] * 3


def test_one_driver_bug_is_one_group_with_a_report_to_send(reviewed):
    (group,) = rows_of(reviewed / "results/failures.csv")
    assert (group["count"], group["blame"], group["module"]) == ("2", "driver", "libGLES_mali.so")
    report = (reviewed / group["report"]).read_text()
    trace_hash = hashlib.sha256(CUBE.path.read_bytes()).hexdigest()
    for fact in ("| cube |", trace_hash, "| Device | the host |", "| Driver | llvmpipe", "libGLES_mali.so glClear"):
        assert fact in report


def test_a_bug_report_lists_the_files_to_attach(plan):
    (group,) = group_failures(judge_all(plan, plan.pairs, False, None).verdicts)
    parameters = group.verdicts[0].pair.folder / "replay/parameters.json"
    parameters.write_text("{}")
    listed = re.findall(r"To attach \| (.*) \|", bug_report(group).replace("\\", ""))
    assert listed == [group.verdicts[0].row.log, str(parameters)]


def test_the_commands_of_a_bug_report_reproduce_the_crash(plan):
    (report,) = Path("results/bugs").glob("driver-crash-*")
    *_, bare, rerun = (block.content for block in MarkdownIt().parse(report.read_text()) if block.type == "fence")
    assert b"caught signal 11" in subprocess.run(["bash", "-c", bare], capture_output=True).stderr
    path = f"{os.environ['PATH']}:{Path(sys.executable).parent}"
    done = subprocess.run(["bash", "-c", rerun], capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert "\n1 error." in done.stdout


def test_nasty_text_stays_text_in_markdown_and_csv(reviewed):
    for path in (reviewed / MARKDOWN, *(reviewed / "results/bugs").iterdir()):
        blocks = MarkdownIt().enable("table").parse(path.read_text())
        spans = [span for block in blocks for span in block.children or ()]
        assert SPELT in [span.content for span in spans] or path.name.startswith("wrong-picture-cube-")
        assert not {token.type for token in blocks + spans} & {"html_block", "html_inline", "link_open", "em_open"}
    for name, column in (("summary", "case"), ("matrix", "case"), ("failures", "cases")):
        assert rows_of(reviewed / f"results/{name}.csv")[0][column].startswith(f"'{SPELT}")
    for path in (reviewed / "results").glob("*.*"):
        assert path.read_text().replace("\n", "").isprintable(), path


def test_a_baseline_excuses_known_failures_only(plan):
    baseline = read_rows(SUMMARY)
    assert summarise(plan, plan.pairs, baseline=baseline) == 0
    assert "Passed: no new failure in 7 pairs" in MARKDOWN.read_text()

    better = [replace(row, status="pass") if row.status == "new" else row for row in baseline]
    assert summarise(plan, plan.pairs, baseline=better) == 1
    assert "### New failure (1)" in MARKDOWN.read_text()
    assert summarise(plan, [pair for pair in plan.pairs if pair.case == "cube"], baseline=better) == 0


def test_a_selected_pair_that_never_ran_is_never_excused(plan):
    Path("results/pairs/cube/good/score.json").unlink()
    write_summary(plan, plan.pairs)
    baseline = read_rows(SUMMARY)
    assert summarise(plan, plan.pairs, baseline=baseline) == 1
    assert junit_results(JUNIT)["cube", "good"] == "error"
    assert summarise(plan, [pair for pair in plan.pairs if pair.backend == "tinted"], baseline=baseline) == 0
    assert junit_results(JUNIT)["cube", "good"] == "skipped"


def test_an_unknown_build_fails_junit_and_markdown_too(plan):
    passing = [pair for pair in plan.pairs if (pair.case, pair.backend) == ("cube", "good")]
    outcome = replace(judge_all(plan, passing, False, None), doubts=["good: no phone answers"])
    write_junit(outcome)
    write_markdown(outcome)
    assert junit_results(JUNIT)["good: no phone answers", "swapshot"] == "error"
    assert "Failed: the build under test is unknown" in MARKDOWN.read_text()


def test_files_are_written_once_and_stale_ones_go(plan):
    def written():
        return {path: path.stat().st_mtime_ns for path in [*FILES.iterdir(), *Path("results/bugs").iterdir()]}

    write_summary(plan, plan.pairs)
    before = written()
    for path in VERDICTS:
        path.unlink()
    write_summary(plan, plan.pairs)
    assert written() == before

    table = Path("config/cases.csv")
    table.write_text("\n".join(table.read_text().split("\n")[:2]))
    write_summary(shorter := make_plan(), shorter.pairs)
    assert rows_of(Path("results/failures.csv")) == []
    assert not any(Path("results/bugs").iterdir())
    assert len(written()) <= 7  # details, log, manifest, thumbnail and three pictures


def test_rewriting_a_golden_in_place_leaves_the_report_alone(plan):
    write_summary(plan, plan.pairs)
    before = {path: path.read_bytes() for path in FILES.iterdir()}
    for path in [*Path("examples/goldens").iterdir(), *Path("results/pairs").rglob("*.png")]:
        path.write_bytes(b"rewritten")
    assert {path: path.read_bytes() for path in FILES.iterdir()} == before


def test_small_opaque_pictures_need_no_image_library(in_tmp):
    program = f"""if True:
        import sys, pathlib, swapshot.report.summary
        from swapshot.records.hashes import FileHashes
        from swapshot.report.html.store import Store
        hashes, path = FileHashes(), {str(CUBE.golden)!r}
        store = Store(pathlib.Path("files"), hashes, 10**6)
        assert store.picture(path) and store.thumbnails({{hashes.of(path): path}})
        assert "PIL" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_store_shrinks_what_is_large_and_leaves_out_what_is_broken(in_tmp):
    store = Store(Path("files"), FileHashes(), 10**7)
    Image.new("RGB", (1920, 1080), "teal").save("large.png")
    (name,) = store.thumbnails({sha256_of(Path("large.png")): "large.png"}).values()
    assert Image.open(f"files/{name}").size == (240, 135)

    Path("long.log").write_text("first\n" + "noise\n" * 10**6 + "last\n")
    kept = Path(f"files/{store.text('long.log')}.js").read_text()
    assert len(kept) < 200_000
    assert all(part in kept for part in ("first", "bytes are left out", "last"))

    Path("cut.png").write_bytes(CUBE.golden.read_bytes()[:2000])
    assert [store.picture("cut.png"), store.picture("absent.png"), store.text("absent.log")] == ["", "", ""]
    assert store.picture("large.png", sha256="of an earlier picture") == ""
