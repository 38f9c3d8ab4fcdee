"""The page of a run on four backends, with odd goldens and errors of several causes, in windows of several sizes."""

import contextlib
import re
from dataclasses import replace

import msgspec
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from swapshot.plan.plan import make_plan
from swapshot.records.specs import Region
from swapshot.report.html.index import write_html
from swapshot.verdicts.gate import judge_all
from tests.support.browser import open_pair, watched_page
from tests.support.demo import CUBE
from tests.support.workspace import LLVMPIPE, Workspace, row

pytestmark = [pytest.mark.browser, pytest.mark.slow]
BACKENDS = ("adreno", "llvmpipe", "mobilegl, direct-vulkan", "zink")  # names only: llvmpipe draws for all
REASON = "The planet stays black until mipmaps of sRGB textures are generated."
LAPTOP, PHONE = (1280, 800), (390, 760)


@pytest.fixture(scope="module")
def odd(tmp_path_factory, x_display):
    workspace = Workspace(tmp_path_factory.mktemp("odd"))
    workspace.configure(dict.fromkeys(BACKENDS, LLVMPIPE))
    golden, rotation = Image.open(CUBE.golden).convert("RGB"), Image.Exif()
    rotation[ExifTags.Base.Orientation] = 6
    golden.save(workspace / "rotated.png", exif=rotation)
    golden.crop((100, 80, 220, 200)).save(workspace / "part.png")
    golden.resize((1080, 2400)).save(workspace / "tall.png")
    workspace.write("sabotage", 'case "$*" in */pairs/stuck/*) exec sleep 60;; esac')
    workspace.table(
        row(CUBE, name="sum", backends="adreno", checksum="0" * 32, golden="rotated.png"),
        row(CUBE, name="part", backends="llvmpipe", golden="part.png", crop="120x120+100+80"),
        row(CUBE, name="tall", backends="zink", golden="tall.png"),
        row(CUBE, name="lost", backends="adreno", golden="first.png"),
        row(CUBE, name="lost", backends="zink", golden="second.png"),
        row(CUBE, name="stuck", backends="zink", timeout=1),
        *(row(CUBE, name=f"skipped{number}", expect="skip", reason=REASON) for number in range(10)),
    )
    workspace.swapshot("run", code=1)
    return workspace


@pytest.fixture
def page(browser, odd):
    with watched_page(browser, odd / "results/report", LAPTOP) as opened:
        yield opened


def cut_texts(page, selector):
    """Those that are clipped, or reach beyond the window."""
    is_cut = "one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > innerWidth"
    return page.locator(selector).evaluate_all(f"(all) => all.filter((one) => {is_cut}).map((one) => one.textContent)")


def values_at(page, x, y):
    """What the viewer reads out for that pixel, by the picture's name."""
    page.goto(f"{page.url}&zoom=1000&x={x + 0.5}&y={y + 0.5}")
    expect(page.locator("#zoom")).to_have_text("1000%")
    page.locator(".stage canvas").first.hover()
    expect(page.locator("#readout")).to_contain_text(f"x {x} y {y}")
    return dict(re.findall(r"(golden|actual) (\d+ \d+ \d+)", page.locator("#readout").text_content()))


def test_four_backends_are_readable_under_headings_that_stay(page):
    expect(page.locator(".why").last).to_have_text(REASON)
    assert cut_texts(page, "html, #matrix th, .cell, .words, .why") == []
    page.locator(".cell").last.scroll_into_view_if_needed()
    expect(page.locator(".cell").first).not_to_be_in_viewport()
    for backend in BACKENDS:
        heading = page.get_by_role("columnheader", name=backend)
        expect(heading).to_be_in_viewport(ratio=1)
        box = heading.bounding_box()
        assert page.evaluate(f"document.elementFromPoint({box['x'] + 20}, {box['y'] + 5}).textContent") == backend


def test_a_backend_with_a_comma_in_its_name_can_be_chosen(page):
    page.select_option("#backend", BACKENDS[2])
    expect(page.locator("thead th")).to_have_text(["Case", BACKENDS[2]])


def test_a_phone_shows_everything_within_its_width(browser, odd):
    with watched_page(browser, odd / "results/report", PHONE) as page:
        assert page.locator(".top").bounding_box()["height"] < 60
        expect(page.locator(".cell .backend").first).to_be_visible()
        page.locator(".tick").first.check()
        assert cut_texts(page, "html, .cell, .why, .count, #ticked button") == []
        page.locator(".count b").evaluate_all("(all) => all.forEach((one) => one.textContent = '1,234')")
        assert cut_texts(page, ".count") == []
        open_pair(page, "sum", "adreno")
        assert cut_texts(page, "html, #pair :is(button, .button, .verdict, dd)") == []
        assert page.locator(".heading").bounding_box()["height"] < 80
        assert page.locator(".stage canvas").first.bounding_box()["width"] > 300


def test_a_wrong_checksum_is_named_beside_a_matching_golden(page):
    expect(page.locator(".cell.fail .why")).to_have_text("checksum differs")
    page.locator("#plot > svg").hover(position={"x": 60, "y": 50})
    expect(page.locator("#plot .caption")).to_contain_text("but checksum differs")
    open_pair(page, "sum", "adreno")
    expect(page.locator(".verdict.fail")).to_contain_text("checksum differs")


def test_the_search_finds_what_the_overview_shows(page):
    for words, cases in (("timeout", ["stuck"]), ("checksum differs", ["sum"]), ("fits both", ["tall"])):
        page.fill("#search", words)
        expect(page.locator("tbody th")).to_have_text(cases)


def test_causes_and_bug_reports_have_the_real_values(page, odd):
    titles = ["first.png does not exist. (and 1 more like it)", "The picture is 320x240 and the golden 1080x2400"]
    for title in titles:
        expect(page.locator("#groups")).to_contain_text(title)
        assert title in (odd / "results/summary.md").read_text()
        assert any(title in path.read_text().partition("\n")[0] for path in (odd / "results/bugs").iterdir())
    expect(page.locator("#groups code", has_text="crop")).to_be_attached()
    expect(page.locator("#overview")).not_to_contain_text("`")

    open_pair(page, "lost", "zink")
    page.locator("summary", has_text="Bug report").click()
    expect(page.locator(".file pre")).to_contain_text("second.png")
    expect(page.locator(".file pre")).not_to_contain_text(re.compile("first.png|adreno"))


def test_a_tall_picture_gets_room_and_a_full_screen(page):
    def percent():
        return int(page.locator("#zoom").text_content().removesuffix("%"))

    open_pair(page, "tall", "zink")
    assert (in_the_page := percent()) >= 24
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("document.fullscreenElement")
    expect(page.locator(".verdicts")).to_be_hidden()
    page.wait_for_url(re.compile("full=1"))
    page.reload()
    expect(page.locator(".stage")).to_be_in_viewport(ratio=1)
    assert percent() > in_the_page
    page.keyboard.press("Escape")
    expect(page.locator(".verdicts")).to_be_visible()
    page.wait_for_url(re.compile("backend=zink$"))


@pytest.mark.parametrize(("case", "backend"), [("sum", "adreno"), ("part", "llvmpipe")], ids=["rotated", "cropped"])
def test_a_golden_lies_where_it_was_scored(page, case, backend):
    open_pair(page, case, backend)
    scored = "{} {} {}".format(*Image.open(CUBE.golden).getpixel((130, 142)))
    assert values_at(page, 130, 142)["golden"] == scored


def test_a_golden_of_the_recorded_window_is_shown_beside_that_part(browser, odd, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{odd / 'bin'}:{odd.env['PATH']}")
    monkeypatch.setattr("swapshot.records.layout.REPORT", tmp_path / "index.html")
    with contextlib.chdir(odd.root):
        plan = make_plan()
        gate = judge_all(plan, plan.pairs, False, None)
        (verdict,) = (one for one in gate.verdicts if one.row.case == "part")
        replay = msgspec.structs.replace(verdict.current.replay, window_part=Region(120, 120, 110, 90))
        verdicts = [replace(verdict, current=msgspec.structs.replace(verdict.current, replay=replay))]
        write_html(plan, replace(gate, verdicts=verdicts, selected=verdicts), [])
    with watched_page(browser, tmp_path) as page:
        open_pair(page, "part", "llvmpipe")
        drawn = Image.open(odd / verdict.row.actual).getpixel((130, 142))
        assert values_at(page, 20, 52)["actual"] == "{} {} {}".format(*drawn)
