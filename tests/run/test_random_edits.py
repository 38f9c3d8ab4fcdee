"""Whatever came before, a run gives the verdicts of a fresh workspace."""

import pytest

from tests.support.edits import Edited, edit_at_random, fresh_verdicts


@pytest.mark.slow
def test_incremental_verdicts_equal_fresh_ones(tmp_path):
    workspace = Edited(tmp_path / "edited")
    assert workspace.verdicts()[0] == 0
    for seed in range(4):
        story = edit_at_random(workspace, seed)
        assert workspace.verdicts() == fresh_verdicts(workspace), (seed, story)
