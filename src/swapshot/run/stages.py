"""What one invocation of Snakemake is for: bringing pairs up to date, or diagnosing them."""

from typing import Protocol

from swapshot.plan.plan import Plan
from swapshot.plan.selection import select
from swapshot.run.diagnosing import Diagnosing, check_reference, never_run
from swapshot.run.jobs import Job
from swapshot.run.order import Ending, Order
from swapshot.run.updating import Updating


class Stage(Protocol):
    @property
    def backends(self) -> set[str]:
        """Those that it may replay on."""

    def jobs(self) -> dict[str, Job]:
        """Every job that the rules may be asked about, by its record."""

    def targets(self) -> list[str]:
        """The records to make."""

    def outdated_records(self) -> set[str]:
        """Those to make anew, whether or not they exist."""

    def begin(self) -> None:
        """Called under the workspace's lock, and never in a dry run."""

    def finish(self, interrupted: bool) -> Ending:
        """Write and print what came of it."""


def stage_for(plan: Plan, order: Order) -> Stage:
    pairs = select(plan, order.selection)
    if order.question:
        check_reference(plan, order.question)
    if not order.question or order.stage == "run":
        return Updating(plan, pairs, order)
    if order.stage == "catch-up" and (pending := never_run(plan, pairs)):
        return Updating(plan, pending, order)
    return Diagnosing(plan, pairs, order, order.question)
