"""Replay and capture a pair again, to see whether it is stable."""

from swapshot.diagnosis.repeats import repeat
from swapshot.records.diagnosis import RepeatSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(RepeatSpec, repeat, replays=True)
