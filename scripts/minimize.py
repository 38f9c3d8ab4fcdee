"""Cut a failing pair's trace down to a small one that still fails."""

from swapshot.minimizing.minimize import minimize
from swapshot.records.inquiries import MinimizeSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(MinimizeSpec, minimize, replays=True)
