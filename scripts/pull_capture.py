"""Deliver the capture that a replay made, with its manifest, and write the pull record."""

from swapshot.captures.pull import pull
from swapshot.records.specs import PullSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(PullSpec, pull)
