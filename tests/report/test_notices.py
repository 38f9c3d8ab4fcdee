"""What the terminal and summary.md tell beside the verdicts."""

from dataclasses import replace

import pytest

from swapshot.records.layout import MARKDOWN
from swapshot.report.markdown import write_markdown
from swapshot.report.terminal import print_outcome
from swapshot.verdicts.changes import changes_between
from swapshot.verdicts.gate import Gate
from swapshot.verdicts.row import Row, Verdict


@pytest.fixture
def shown(in_tmp, capsys):
    def show(rows, baseline=None):
        verdicts = [Verdict(row, None, None) for row in rows]
        gate = Gate(verdicts, verdicts, baseline and changes_between(baseline, rows), [])
        assert gate.passed
        write_markdown(gate)
        print_outcome(gate.outcome)
        return MARKDOWN.read_text(), capsys.readouterr().out

    return show


def test_another_renderer(shown):
    rows = [Row(name, "gl", "pass", renderer="llvmpipe") for name in "ab"]
    for text in shown(rows, [replace(row, renderer="Radeon") for row in rows]):
        assert text.count("Radeon") == 1


@pytest.mark.parametrize(
    ("own", "others", "sign", "headline"),
    [
        ("pass", "fail error", "⚠️", "Only the selection passed: 1 selected pair as expected. Of 2 other pairs, 2 need"),
        ("pass", "pending pass", "✅", "Passed: 1 selected pair as expected. Of 2 other pairs, 1 has not run"),
        ("fail", "new pending", "❌", "Of 2 other pairs, 1 needs attention and 1 has not run"),
    ],
)
def test_the_headline_tells_the_selection_from_the_whole(in_tmp, capsys, own, others, sign, headline):
    verdicts = [Verdict(Row(status, "gl", status), None, None) for status in (own, *others.split())]
    gate = Gate(verdicts, verdicts[:1], None, [])
    write_markdown(gate)
    print_outcome(gate.outcome)
    assert gate.passed == (own == "pass")
    assert MARKDOWN.read_text().startswith(f"## swapshot {sign}")
    assert headline in MARKDOWN.read_text()
    assert headline in capsys.readouterr().out


def test_a_case_that_no_backend_can_replay(shown):
    rows = [
        Row("nowhere", "gl", "skipped", expect="pass"),
        Row("meant", "gl", "skipped", expect="skip"),
        Row("elsewhere", "gl", "skipped", expect="pass"),
        Row("elsewhere", "pat", "pass", expect="pass"),
    ]
    for text in shown(rows):
        assert "Nothing checks nowhere here" in text
