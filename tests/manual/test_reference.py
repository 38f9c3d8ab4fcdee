import re

from swapshot.verdicts.row import COLUMNS
from tools.write_reference import CHECKOUT, contents

PAGES = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("[cer]*/README.md")]


def test_the_generated_reference_is_current():
    stale = [path.name for path, text in contents().items() if path.read_text() != text]
    assert not stale, "run `make reference`"


def test_every_summary_column_is_explained():
    page = (CHECKOUT / "docs/reference/verdicts.md").read_text()
    assert [column for column in COLUMNS if f"`{column}`" not in page] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {
        (page, (page.parent / target).resolve())
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    }
    assert [link for link in links if not link[1].exists()] == []
    assert set(CHECKOUT.glob("docs/**/*.md")) <= {target for page, target in links if page == PAGES[0]}
