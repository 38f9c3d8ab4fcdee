"""Take the picture of one case on one backend."""

from swapshot.records.specs import ReplaySpec
from swapshot.replayers.replay import replay
from swapshot.steps.program import main

if __name__ == "__main__":
    main(ReplaySpec, replay, replays=True)
