import re

import typer

from swapshot.cli.main import build_app
from swapshot.verdicts.row import COLUMNS
from tools.write_reference import CHECKOUT, contents

PAGES = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("[cer]*/README.md")]


def test_the_generated_reference_is_current():
    stale = [path.name for path, text in contents().items() if path.read_text() != text]
    assert not stale, "run `make reference`"


def test_every_summary_column_is_explained():
    page = (CHECKOUT / "docs/reference/verdicts.md").read_text()
    assert [column for column in COLUMNS if f"`{column}`" not in page] == []


def test_the_options_in_every_example_exist():
    commands = typer.main.get_command(build_app()).commands
    options = {name: {flag for one in command.params for flag in one.opts} for name, command in commands.items()}
    example = re.compile(rf"swapshot ({'|'.join(options)}) ([^`#|;&\n]*)")
    used = {
        (page.name, name, flag)
        for page in PAGES
        for name, rest in example.findall(page.read_text())
        for flag in re.findall(r"(?<!\S)--\w[\w-]*", f" {rest}".partition(" -- ")[0])
    }
    assert len(used) > 30
    assert [(page, name, flag) for page, name, flag in used if flag not in options[name] | {"--help"}] == []


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """The file and the anchor of each."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """As GitHub and GitLab make them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings_that_exist():
    broken = [
        f"{page.relative_to(CHECKOUT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(CHECKOUT.glob("docs/**/*.md")) <= {target for target, _ in links(CHECKOUT / "README.md")}
