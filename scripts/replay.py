"""Replay one case on one backend, for its picture and its capture."""

from swapshot.records.specs import ReplaySpec
from swapshot.records.step import main
from swapshot.replayers.replay import replay

if __name__ == "__main__":
    main(ReplaySpec, replay)
