"""The report in Chromium, opened from a folder that was zipped and moved."""

import re
import shutil
from dataclasses import replace

import pytest
from PIL import Image
from playwright.sync_api import expect

from swapshot.records.layout import REPORT, SUMMARY
from swapshot.report.html.index import write_html
from swapshot.report.summary import summarise
from swapshot.verdicts.gate import judge_all
from swapshot.verdicts.reading import read_rows
from tests.support.browser import open_pair, watched_page
from tests.support.demo import CUBE, WRONG_TINT
from tests.support.reviewed import NASTY, SPELT

pytestmark = [pytest.mark.browser, pytest.mark.slow]
ON_THE_CUBE = (130, 142)  # orange in the golden, blue when tinted


@pytest.fixture(scope="module")
def moved(reviewed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("moved")
    shutil.unpack_archive(shutil.make_archive(folder / "artifact", "zip", reviewed / "results/report"), folder / "a b")
    return folder / "a b"


@pytest.fixture
def page(browser, moved):
    with watched_page(browser, moved) as opened:
        yield opened


def place_of(page, x, y):
    """Where a pixel's middle lies on the first pane, while the picture is fitted."""
    box = page.locator(".stage canvas").first.bounding_box()
    zoom = min(box["width"] / 320, box["height"] / 240)
    return {"x": box["width"] / 2 + (x + 0.5 - 160) * zoom, "y": box["height"] / 2 + (y + 0.5 - 120) * zoom}


def colour_at(page, x, y):
    read = "(canvas, {x, y}) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
    return page.locator(".stage canvas").first.evaluate(read, place_of(page, x, y))


def shows_golden(page):
    red, _, blue, _ = colour_at(page, *ON_THE_CUBE)
    return red > blue


def test_the_overview_counts_filters_and_searches(page):
    cells = page.locator(".cell")
    expect(page.locator("#headline")).to_have_text("Failed: 5 of 7 pairs need attention")
    expect(page.locator(".count")).to_have_text(["2error", "2fail", "1new", "1pass", "1skipped"])
    page.wait_for_function("document.images.length === 4 && [...document.images].every((image) => image.naturalWidth)")

    page.click("#count-fail")
    expect(cells.locator(".badge")).to_have_text(["fail", "fail"])
    page.click("#count-new")
    expect(cells).to_have_count(3)
    page.select_option("#backend", "good")
    expect(cells.locator(".badge")).to_have_text(["new"])
    page.reload()
    expect(cells).to_have_count(1)

    page.click("#clear-filters")
    page.get_by_role("button", name="Show 2 pairs").click()
    expect(cells.locator(".badge")).to_have_text(["error", "error"])
    page.click("#clear-filters")
    page.fill("#search", "SMOKE cube")
    expect(cells.locator(".badge")).to_have_text(["pass"])
    for shown_under_the_causes in ("libGLES_mali.so", "glClear", "swapshot bisect"):
        page.fill("#search", shown_under_the_causes)
        expect(cells.locator(".badge")).to_have_text(["error", "error"])
    page.fill("#search", "nothing like it")
    expect(page.locator("#matrix")).to_have_text("No pair matches these filters.")


@pytest.mark.renderdoc
def test_the_plot_leads_to_its_pairs(page):
    plot = page.locator("#plot > svg")
    plot.click(position={"x": plot.bounding_box()["width"] - 20, "y": 50})
    expect(page.locator("h1")).to_have_text("cube on good")
    answers = [re.compile("Ran in"), "Matches", "Frame 8", "Replays"]
    expect(page.locator(".verdict strong")).to_have_text(answers)
    page.get_by_text("Capture manifest").click()
    expect(page.locator(".file pre")).to_contain_text('"captureFrame": 8')
    expect(page.locator("a[download]")).to_have_attribute("href", "../pairs/cube/good/capture.rdc")


def test_the_keyboard_goes_through_the_failures_first(page):
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    for place, status in enumerate(["error", "error", "fail", "fail", "new", "pass", "skipped"], 1):
        expect(page.locator(".heading")).to_contain_text(f"{place} of 7")
        expect(page.locator(".heading .badge")).to_have_text(status)
        expect(page.locator(".verdict")).to_have_count(4)
        page.keyboard.press("j")
    page.keyboard.press("k")
    expect(page.locator("h1")).to_have_text("cube on good")
    page.keyboard.press("Escape")
    expect(page.get_by_label("cube on good: pass")).to_be_focused()
    page.keyboard.type("/skyline")
    expect(page.locator(".cell")).to_have_count(2)


def test_slider_and_flicker_show_both_pictures(page):
    open_pair(page, "cube", "tinted")
    expect(page.locator(".stage canvas")).to_have_count(3)
    page.keyboard.press("o")
    page.keyboard.press("2")
    assert shows_golden(page)
    for _ in range(4):
        page.keyboard.press("ArrowLeft")
    assert not shows_golden(page)
    box = page.get_by_role("slider").bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"] + 5, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 100)
    page.mouse.up()
    assert shows_golden(page)

    page.keyboard.press("3")
    for title in ("Golden", "Actual"):
        page.wait_for_function(f"document.querySelector('.stage figcaption').textContent.startsWith('{title}')")
    page.keyboard.press("ArrowRight")
    first = shows_golden(page)
    page.keyboard.press("ArrowRight")
    assert shows_golden(page) != first


def test_zoom_reads_the_values_that_were_scored(page, reviewed):
    """This golden is wholly transparent, which scoring ignores."""
    open_pair(page, "cube", "tinted")
    expect(page.locator(".viewer .legend")).to_contain_text("cropignoredworst tile")
    outlined = colour_at(page, 50, 18.5)
    page.keyboard.press("o")
    assert colour_at(page, 50, 18.5) != outlined

    page.keyboard.press("w")
    page.keyboard.type("+++")
    expect(page.locator("#zoom")).to_have_text("9600%")
    page.locator(".stage canvas").first.hover(position={"x": 30, "y": 30})
    readout = page.locator("#readout").text_content()
    place = tuple(map(int, re.match(r"x (\d+) y (\d+)", readout).groups()))
    for name, path in (("golden", CUBE.golden), ("actual", reviewed / "results/pairs/cube/tinted/actual.png")):
        assert "{} {} {} {}".format(name, *Image.open(path).getpixel(place)) in readout


def test_a_diagnosis_is_shown_whole(page):
    open_pair(page, "cube", "tinted")
    diagnosis = page.locator("section", has=page.locator(".exhibits"))
    expect(diagnosis.locator("h2")).to_contain_text(f"call {WRONG_TINT.first_bad_call}")
    expect(diagnosis.locator("canvas")).to_have_count(6)
    expect(diagnosis.locator(".facts")).to_contain_text("glDrawArraysInstanced")
    expect(diagnosis.locator(".command").first).to_contain_text("eglretrace")


def test_nasty_text_stays_text(page):
    expect(page.locator("tbody th").first).to_have_text(f"{SPELT}<b>")
    open_pair(page, NASTY, "crashing")
    expect(page.locator("h1")).to_have_text(f"{SPELT} on crashing")
    expect(page.locator("#pair")).to_contain_text("libGLES_mali.so glClear")
    page.get_by_text("Replay log").click()
    expect(page.locator(".file pre")).to_contain_text(f"{SPELT}\n```\n\\x00")
    expect(page.locator("#pair :is(img, script, b)")).to_have_count(0)


def test_back_undoes_each_filter_and_a_whole_search(page):
    page.click("#count-fail")
    page.select_option("#backend", "tinted")
    page.locator("#search").press_sequentially("invisible")
    expect(page.locator(".cell")).to_have_count(1)
    page.click("#clear-filters")
    expect(page.locator(".cell")).to_have_count(7)
    for cells, search, backend in ((1, "invisible", "tinted"), (2, "", "tinted"), (2, "", ""), (7, "", "")):
        page.go_back()
        expect(page.locator(".cell")).to_have_count(cells)
        expect(page.locator("#search")).to_have_value(search)
        expect(page.locator("#backend")).to_have_value(backend)


def test_filters_that_the_report_lacks_are_shown_and_can_be_removed(page):
    page.goto(f"{page.url}#status=fail,xpass&on=gone&change=constructor&group=old")
    expect(page.locator("#shown")).to_have_text("0 of 7 pairs")
    for label in ("Status: xpass", "Backend: gone", "Since the baseline: constructor", "Cause: old"):
        page.get_by_role("button", name=label).click()
    expect(page.locator(".cell .badge")).to_have_text(["fail", "fail"])
    expect(page.locator("#stray-filters button")).to_have_count(0)


@pytest.mark.renderdoc
def test_the_link_to_a_capture_downloads_it_or_says_that_it_is_gone(browser, reviewed, moved):
    with watched_page(browser, reviewed / "results/report", absent=r"capture\.rdc") as page:
        open_pair(page, "cube", "good")
        with page.expect_download() as download:
            page.click("a[download]")
        assert download.value.path().read_bytes() == (reviewed / "results/pairs/cube/good/capture.rdc").read_bytes()
    with watched_page(browser, moved, absent=r"capture\.rdc") as page:
        open_pair(page, "cube", "good")
        page.click("a[download]")
        expect(page.get_by_role("alert")).to_contain_text("The capture is not part of the report")


def test_without_its_files_the_page_says_what_is_missing(browser, moved, tmp_path):
    shutil.copy(moved / "index.html", tmp_path)
    with watched_page(browser, tmp_path, absent="/files/") as page:
        for _ in range(2):
            page.get_by_role("button", name="Copy bug report").click()
            expect(page.get_by_role("alert")).to_contain_text("copy the report with its files/ folder")
        expect(page.locator("img")).to_have_count(0)
        page.get_by_label("cube on tinted: fail").click()
        expect(page.locator("#pair").get_by_role("alert")).to_contain_text("is missing")


def test_a_link_holds_the_mode_and_the_zoom(browser, page, moved):
    open_pair(page, "cube", "tinted")
    page.keyboard.type("2w+")
    zoom = page.locator("#zoom").text_content()
    page.wait_for_url(re.compile(f"mode=slider&zoom={zoom.removesuffix('%')}&"))
    picture = "document.querySelector('.stage canvas').toDataURL()"
    with watched_page(browser, moved) as other:
        other.goto(page.url)
        expect(other.locator("#zoom")).to_have_text(zoom)
        assert other.evaluate(picture) == page.evaluate(picture)
        other.keyboard.press("k")  # the next picture keeps the mode, and is shown whole
        other.wait_for_url(re.compile("backend=tinted&mode=slider$"))
        other.goto(f"{other.url}&zoom=-1&x=NaN".replace("slider", "toString"))
        expect(other.locator("#zoom")).to_have_text(re.compile(r"^1\d\d%$"))


def test_light_and_dark(page):
    def brightness():
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    assert brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    page.click("#theme")
    assert brightness() > 200


def test_new_failures_are_marked_and_come_first(browser, plan):
    rows = read_rows(SUMMARY)
    baseline = [replace(row, status="pass") if row.status == "new" else row for row in rows]
    summarise(plan, plan.pairs, baseline=[*baseline, replace(rows[0], case="gone")])
    with watched_page(browser, REPORT.parent.resolve()) as page:
        expect(page.locator("tbody th").first).to_have_text("skyline")
        expect(page.locator("#removed")).to_contain_text("gone on crashing")
        page.select_option("#change", "new failure")
        expect(page.locator(".cell .marks")).to_have_text(["newnew failure"])


def test_flaky_pairs_are_listed(browser, plan):
    gate = judge_all(plan, plan.pairs, False, None)
    row = next(verdict.row for verdict in gate.verdicts if verdict.row.status == "pass")
    row.expect, row.attempts = "flaky", 2
    write_html(plan, gate, [])
    with watched_page(browser, REPORT.parent.resolve()) as page:
        expect(page.locator("#flaky li")).to_have_text([re.compile(f"on {row.backend}: pass at attempt 2")])
        page.click("#flaky a")
        expect(page.locator("#pair")).to_contain_text("Attempts")


def test_thousands_of_pairs_are_drawn_as_they_come_into_view(browser, plan):
    outcome = judge_all(plan, plan.pairs, False, None)
    many = [
        replace(verdict, row=replace(verdict.row, case=f"{verdict.row.case[:7]} {number}"))
        for number in range(715)
        for verdict in outcome.verdicts
    ]
    write_html(plan, replace(outcome, verdicts=many, selected=many), [])
    with watched_page(browser, REPORT.parent.resolve()) as page:
        expect(page.locator("#shown")).to_have_text("5,005 of 5,005 pairs")
        at_first = page.locator(".cell").count()
        assert 0 < at_first < 200
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator(".cell").nth(at_first)).to_be_attached()
        page.fill("#search", "skyline 714")
        expect(page.locator(".cell")).to_have_count(2)
        page.get_by_label("skyline 714 on good: new").click()
        expect(page.locator(".stage canvas")).to_have_count(1)
