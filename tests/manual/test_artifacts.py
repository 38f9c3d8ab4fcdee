"""What the CI recipes keep of a failing run."""

import re

import pytest
import yaml

from tests.support.demo import CUBE, DROPPED_CUBE
from tests.support.manual import blocks, page
from tests.support.workspace import Workspace, row

pytestmark = pytest.mark.slow


def kept_by(service):
    recipe = yaml.safe_load(blocks(page("docs/ci.md").partition(f"## {service}\n")[2])[0][1])
    if service == "GitLab":
        return [*recipe["traces"]["artifacts"]["paths"], recipe["traces"]["artifacts"]["reports"]["junit"]]
    [upload] = (step for step in recipe["jobs"]["traces"]["steps"] if "upload-artifact" in step.get("uses", ""))
    return upload["with"]["path"].splitlines()


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("failed"))
    workspace.table(
        row(CUBE, name="games/wrong", options=f"ignore-calls={DROPPED_CUBE.ignore}"),
        row(CUBE, name="new", golden=""),
        row(CUBE, name="checksum", golden="", checksum="f" * 32),
        row(CUBE, name="error", golden="absent.png"),
    )
    workspace.swapshot("run", code=1)
    return workspace


@pytest.mark.parametrize("service", ["GitLab", "GitHub"])
def test_a_recipe_keeps_the_report_and_every_picture_that_junit_attaches(failed, service):
    attached = {
        failed / path for path in re.findall(r"ATTACHMENT\|(.*?)]]", (failed / "results/junit.xml").read_text())
    }
    assert len(attached) == 4
    assert {picture.name for picture in attached} == {"diff.png", "actual.png"}

    matches = {pattern: list(failed.root.glob(pattern.rstrip("/"))) for pattern in kept_by(service)}
    assert [pattern for pattern, paths in matches.items() if not paths] == []
    kept = {file for paths in matches.values() for path in paths for file in (path, *path.rglob("*"))}
    assert attached | {failed / "results/junit.xml", failed / "results/report/index.html"} <= kept
