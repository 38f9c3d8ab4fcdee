"""The report of a picture that SSIM passes and another gate fails."""

import pytest
from playwright.sync_api import expect

from swapshot.images.files import load_rgb, save_png
from swapshot.plan.plan import make_plan
from swapshot.records.specs import Region
from swapshot.report.html.index import write_html
from swapshot.verdicts.gate import judge_all
from tests.support.browser import watched_page
from tests.support.demo import CUBE
from tests.support.pictures import brightened
from tests.support.workspace import Workspace, row

pytestmark = [pytest.mark.browser, pytest.mark.slow, pytest.mark.usefixtures("x_display")]


def test_the_page_names_the_gate_the_driver_and_its_errors(browser, in_tmp, monkeypatch):
    workspace = Workspace(in_tmp)
    save_png(workspace / "bluer.png", brightened(load_rgb(CUBE.golden), Region(32, 32, 120, 100), (0, 0, 20)))
    workspace.table(row(CUBE, golden="bluer.png"), row(CUBE, name="right"))
    workspace.swapshot("run", code=1)
    monkeypatch.setenv("PATH", f"{workspace / 'bin'}:{workspace.env['PATH']}")
    plan = make_plan()
    gate = judge_all(plan, plan.pairs, False, None)
    failed = next(verdict.row for verdict in gate.verdicts if verdict.row.status == "fail")
    assert (failed.tolerance, failed.wrong_pixels) == ("normal", 32 * 32)
    failed.driver, failed.gl_errors = "Mesa 1.2 in libown.so", "link failed | GL_INVALID_ENUM"
    write_html(plan, gate, [])

    with watched_page(browser, workspace / "results/report") as page:
        expect(page.locator(".cell.fail .why")).to_have_text("fails the colour gate")
        expect(page.locator("#plot")).to_contain_text("above its threshold failed another gate")
        page.click(".cell.fail a")
        expect(page.locator(".verdict.fail")).to_contain_text("failed gate: colour")
        for words in ("has 20 levels less blue", "ssim-only", "link failed", "GL_INVALID_ENUM"):
            expect(page.locator("#pair .notice")).to_contain_text(words)
        expect(page.locator("#pair")).to_contain_text("Mesa 1.2 in libown.so")
