"""Which reference a diagnosis is planned with."""

import pytest

from swapshot.plan.inquiries import plan_diagnosis
from swapshot.plan.plan import make_plan
from swapshot.records.diagnosis import Question
from tests.support.demo import CUBE
from tests.support.workspace import LLVMPIPE, row


@pytest.fixture
def planned(workspace, monkeypatch):
    monkeypatch.chdir(workspace.root)
    backends = dict.fromkeys(("subject", "with-row", "without-row"), LLVMPIPE)
    workspace.configure(backends | {"unbuilt": {"watch": ["driver"]}}, defaults={"options": {"samples": "1"}})
    workspace.table(
        row(CUBE, backends="subject", options="ignore-calls=302"), row(CUBE, backends="with-row", options="samples=4")
    )
    plan = make_plan()
    pair = next(pair for pair in plan.pairs if pair.backend == "subject")
    return lambda reference: plan_diagnosis(plan, pair, pair.steps, Question(reference=reference))


def test_its_options_come_from_its_own_row_or_the_defaults(planned):
    assert planned("with-row").reference.options == {"samples": "4"}
    assert planned("without-row").reference.options == {"samples": "1"}


def test_one_that_is_the_subject_or_lacks_its_build_is_not_used(planned):
    for name, why in (("subject", "is the reference itself"), ("unbuilt", "nothing is at 'driver'")):
        assert planned(name).reference is None
        assert why in planned(name).no_reference
