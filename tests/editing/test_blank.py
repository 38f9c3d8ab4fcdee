from pathlib import Path

import pytest

from swapshot.corpus.load import load_corpus
from swapshot.editing.candidates import Candidate, Choice, refuse_blank
from swapshot.images.files import save_png
from swapshot.records.outputs import ReplayRecord, Target
from swapshot.records.specs import Region
from tests.support.pictures import flat, painted


@pytest.fixture
def refusal(table):
    """Why a grey picture with a small mark at 20,20 is refused for the first pair."""
    save_png(Path("actual.png"), painted(flat(40, 40, 16), Region(2, 2, 20, 20), (16, 16, 200)))
    target = Target(call=90, swap=9, swap_call=90, mapping="last-swap")

    def run(rows, shared=False):
        table.write_text(f"name,trace,backends,crop,ignore,checksum\n{rows}\n")
        corpus = load_corpus()
        replay = ReplayRecord(trace=None, target=target, actual="actual.png")
        choice = Choice([Candidate(corpus.entries[0], replay, None)])
        refuse_blank(choice, corpus, shared)
        assert len(choice.candidates) + len(choice.refused) == 1
        return "".join(choice.refused.values())

    return run


@pytest.mark.parametrize("cells", ["10x10+0+0", ",4x4+19+19"])
def test_only_the_judged_part_counts(refusal, cells):
    reason = refusal(f"x,t,a,{cells}")
    assert "only the colour #101010 in the part" in reason
    assert "`target_swap`, such as 4" in reason


@pytest.mark.parametrize("cells", ["", "10x10+15+15", "99x99+0+0", f"10x10+0+0,,{'0' * 32}"])
def test_a_picture_that_shows_something_is_taken(refusal, cells):
    assert refusal(f"x,t,a,{cells}") == ""


def test_a_shared_golden_must_show_something_to_each_backend(refusal):
    rows = "x,t,a\nx,t,b,10x10+0+0"
    assert (bool(refusal(rows)), bool(refusal(rows, shared=True))) == (False, True)
