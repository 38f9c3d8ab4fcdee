from pathlib import Path

import pytest
import typer

from swapshot.cli.merge import merge
from swapshot.plan.merging import noting_builds
from swapshot.plan.plan import make_plan
from swapshot.report.summary import write_summary
from tests.support.demo import CUBE
from tests.support.workspace import Workspace, row


@pytest.mark.usefixtures("x_display")
def test_an_optional_backend_that_a_shard_ran_is_not_skipped_where_its_replayer_is_absent(tmp_path, monkeypatch):
    shard, joined = Workspace(tmp_path / "shard"), Workspace(tmp_path / "joined")
    for machine in (shard, joined):
        machine.configure({"one": {"program": "bin/replayer", "optional": True}})
        machine.table(row(CUBE))
    shard.write("bin/replayer", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.chdir(shard.root)
    plan = make_plan()
    with noting_builds(plan.corpus.settings, plan.builds, {"one"}):
        write_summary(plan, plan.pairs)

    monkeypatch.chdir(joined.root)
    with pytest.raises(typer.Exit) as ended:
        merge([Path(shard.root)])
    assert (ended.value.exit_code, joined.statuses()) == (1, {"cube/one": "pending"})
