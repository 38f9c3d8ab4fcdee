"""The review loop: look at the page, give the commands that it offers, and reload it."""

import os
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from swapshot.plan.plan import make_plan
from swapshot.records.files import sha256_of
from swapshot.records.layout import JUNIT, LAST_BASELINE, MARKDOWN, REPORT, SUMMARY
from swapshot.report.csv_files import write_csv
from swapshot.report.summary import summarise
from swapshot.verdicts.reading import read_rows
from swapshot.verdicts.table import table_of
from tests.support.browser import open_pair, watched_page
from tests.support.demo import DROPPED_CUBE, WRONG_TINT
from tests.support.files import users_files
from tests.support.reviewed import NASTY, SPELT
from tests.support.workspace import BIN

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture
def page(browser, plan):
    with watched_page(browser, REPORT.parent.resolve()) as opened:
        yield opened


def shell(command, code=0):
    env = os.environ | {"PATH": f"{os.environ['PATH']}:{BIN}"}
    done = subprocess.run(["bash", "-c", command], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == code, done.stdout
    assert "Traceback" not in done.stdout
    return done.stdout


def offered(page, title):
    return page.locator(f"h3:text-is('{title}') + .command code").text_content()


def copy_ticks(page):
    """Through the clipboard, and back out of the search box."""
    page.locator("#ticked").get_by_text("Copy").click()
    page.keyboard.press("/")
    page.keyboard.press("Control+v")
    command = page.input_value("#search")
    page.fill("#search", "")
    return command


def statuses():
    return {(row.case, row.backend): row.status for row in read_rows(SUMMARY)}


def test_only_the_pictures_that_were_reviewed_are_accepted(page):
    expect(page.locator(".tick")).to_have_count(3)  # no error can be accepted
    page.locator(".tick").first.check()
    for case, backend in (("skyline", "good"), ("cube", "tinted")):
        open_pair(page, case, backend)
        page.keyboard.press("x")
    single = offered(page, "Make this picture the golden")
    page.reload()
    expect(page.locator("#pair .tick")).to_be_checked()
    expect(page.locator("#ticked strong")).to_have_text("Accept 3 pictures")
    all_three = copy_ticks(page)
    in_markdown = re.search("swapshot accept.*", MARKDOWN.read_text())[0]
    in_junit = re.search("swapshot accept --pair cube tinted[^<]*", JUNIT.read_text())[0]

    table = Path("config/cases.csv")
    table.write_text(table.read_text().replace(f"={WRONG_TINT.ignore}", f"={DROPPED_CUBE.ignore}", 1))
    shell("swapshot run --case cube --backend tinted", code=1)
    before = users_files()
    for command in (single, all_three, in_markdown, in_junit):
        assert "cube on tinted\n  Its picture has changed since you reviewed it" in shell(command, code=1)
    assert users_files() == before

    page.reload()
    expect(page.locator("#ticked strong")).to_have_text("Accept 2 pictures")
    expect(page.locator("#notices")).to_contain_text("their pictures have changed: cube on tinted.")
    shell(copy_ticks(page))
    assert [statuses()[key] for key in ((SPELT, "tinted"), ("skyline", "good"), ("cube", "tinted"))] == [
        "pass",
        "pass",
        "fail",
    ]
    page.reload()
    expect(page.locator("#ticked")).to_be_hidden()


def test_every_output_names_the_picture_in_its_accept_command(plan, capsys):
    summarise(plan, plan.pairs)
    digest = sha256_of(Path("results/pairs/skyline/good/actual.png"))[:16]
    for text in (capsys.readouterr().out, MARKDOWN.read_text(), JUNIT.read_text()):
        commands = re.findall("swapshot accept.*", text)
        assert f"--pair skyline good --sha256 {digest}" in " ".join(commands)
        assert all(command.count("--pair") == command.count("--sha256") > 0 for command in commands)


def test_a_digest_that_cannot_be_checked_accepts_nothing(plan):
    before, actual = users_files(), Path("results/pairs/skyline/good/actual.png")
    command = f"swapshot accept --pair skyline good --sha256 {sha256_of(actual).upper()}"
    assert "one after each --pair" in shell(f"{command} --pair cube tinted", code=2)
    assert "hexadecimal" in shell("swapshot accept --pair skyline good --sha256 ''", code=2)
    assert "unreviewed pictures" in shell(f"{command} --backend tinted", code=2)
    assert "add goldens/" in shell(f"{command} -n")
    actual.write_bytes(Path("results/pairs/cube/good/actual.png").read_bytes())
    assert "no longer current" in shell(command, code=1)
    assert users_files() == before


def test_baseline_marks_outlast_the_commands_of_the_page_and_excuse_nothing(page):
    rows = [replace(row, status="fail") if row.status == "pass" else row for row in read_rows(SUMMARY)]
    write_csv(Path("old.csv"), table_of(rows))
    shell("swapshot run --backend tinted --baseline old.csv && rm old.csv")
    page.reload()
    page.select_option("#change", "known failure")
    expect(page.locator("#notices")).to_be_empty()

    open_pair(page, "cube", "good")
    assert "Of 6 other pairs, 5 need attention" in shell(offered(page, "Replay it again"))
    page.go_back()
    page.reload()
    expect(page.locator("#headline")).to_have_text(
        "Only the selection passed: 1 selected pair as expected. Of 6 other pairs, 5 need attention"
    )
    expect(page.locator("#shown")).to_have_text("5 of 7 pairs")
    expect(page.locator("#notices")).to_contain_text("the baseline of an earlier command")

    open_pair(page, NASTY, "tinted")
    shell(offered(page, "Find where it first goes wrong") + " --repeat 0")
    assert MARKDOWN.read_text().startswith("## swapshot ❌ Failed: 5 of 7 pairs need attention")
    shell(offered(page, "Make this picture the golden"))
    shell("swapshot status", code=1)
    assert "Failed: 4 of 7 pairs need attention\n" in MARKDOWN.read_text()
    page.keyboard.press("Escape")
    page.reload()
    expect(page.locator(".change:text-is('known failure')")).to_have_count(4)
    expect(page.locator(".change:text-is('fixed')")).to_have_count(2)


def test_a_remembered_baseline_changes_no_file_that_a_gate_reads(plan):
    def gate():
        return summarise(plan, plan.pairs), [path.read_text() for path in (SUMMARY, JUNIT, MARKDOWN)]

    without = gate()
    assert summarise(plan, plan.pairs, baseline=read_rows(SUMMARY)) == 0
    assert gate() == without
    assert without[0] == 1
    shell("swapshot run --backend tinted", code=1)
    assert LAST_BASELINE.exists()


def test_the_summary_does_not_offer_to_accept_an_expected_failure_that_got_worse(plan):
    table = Path("config/cases.csv")
    cases = pd.read_csv(table, dtype=str)
    cases.loc[cases["golden"] == "invisible.png", "expect"] = "fail"
    cases.to_csv(table, index=False)
    plan = make_plan()
    summarise(plan, plan.pairs)
    milder = [replace(row, wrong_pixels=1) if row.status == "xfail" else row for row in read_rows(SUMMARY)]
    assert summarise(plan, plan.pairs, baseline=milder) == 1
    assert "twice as wrong" in MARKDOWN.read_text()
    assert "swapshot accept" not in MARKDOWN.read_text()


def test_a_damaged_copy_of_the_baseline_costs_only_the_marks(page, plan):
    assert summarise(plan, plan.pairs, baseline=read_rows(SUMMARY)) == 0
    LAST_BASELINE.write_bytes(b"\xff")
    assert summarise(plan, plan.pairs) == 1
    page.reload()
    expect(page.locator(".cell")).to_have_count(7)
    expect(page.locator(".change")).to_have_count(0)
