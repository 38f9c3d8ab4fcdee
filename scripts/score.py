"""Judge a replay's picture by its goldens and checksum, and write the score record and the diff heat map."""

from swapshot.images.score import score
from swapshot.records.specs import ScoreSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(ScoreSpec, score)
