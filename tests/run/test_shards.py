import pytest

from tests.support.demo import BLOOM, CUBE, SKYLINE
from tests.support.workspace import Workspace, row

pytestmark = pytest.mark.slow


def test_shards_split_the_corpus_and_merge_joins_them_on_a_machine_with_another_driver(tmp_path):
    one, two, joined = machines = [Workspace(tmp_path / name) for name in ("one", "two", "joined")]
    for machine in machines:
        machine.table(row(BLOOM), row(CUBE, golden="examples/goldens/bloom.png"), row(SKYLINE))
    joined.env["MESA_NO_ERROR"] = "1"
    one.swapshot("run", "--shard", "1/2")
    two.swapshot("run", "--shard", "2/2", code=1)
    assert (one.replays(), two.replays()) == (["bloom/llvmpipe", "skyline/llvmpipe"], ["cube/llvmpipe"])

    joined.swapshot("merge", one.root, code=1)
    assert joined.statuses()["cube/llvmpipe"] == "pending"  # a lost shard cannot pass
    joined.swapshot("merge", one.root, two / "results", code=1)
    assert list(joined.statuses().values()) == ["pass", "fail", "pass"]
    assert (joined / joined.summary()["cube", "llvmpipe"]["diff"]).is_file()
    assert joined.replays() == []

    # The later attempt counts, even if the earlier one passed.
    two.write("sabotage", "exit 3")
    two.swapshot("run", "--case", "bloom", code=1)
    joined.swapshot("merge", two.root, one.root, code=1)
    assert joined.statuses()["bloom/llvmpipe"] == "error"

    two.env["MESA_NO_ERROR"] = "0"
    two.swapshot("run", "--case", "bloom", code=1)
    assert "another driver" in joined.swapshot("merge", one.root, two.root, code=2)
    (one / "results/summary.csv").unlink()  # as a killed run leaves it
    assert "a run that finished" in joined.swapshot("merge", one.root, code=2)
    (two / "results/builds.json").unlink()
    assert "has no builds.json" in joined.swapshot("merge", two.root, code=2)


def test_a_case_keeps_its_results_when_one_in_other_letters_joins_it(tmp_path):
    shard, joined = machines = [Workspace(tmp_path / name) for name in ("shard", "joined")]
    shard.table(row(CUBE))
    shard.swapshot("run")
    for machine in machines:
        machine.table(row(CUBE), row(SKYLINE, name="Cube"))
    shard.swapshot("run")
    assert [pair.partition("+")[0] for pair in shard.replays()] == ["Cube", "cube/llvmpipe"]
    joined.swapshot("merge", shard.root)
