"""Time a pair's target frame against the reference."""

from swapshot.records.inquiries import BenchSpec
from swapshot.steps.program import main
from swapshot.timing.bench import bench

if __name__ == "__main__":
    main(BenchSpec, bench, replays=True)
