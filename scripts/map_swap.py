"""Record a trace's facts, and the call and the swap at which a case's picture and capture are taken."""

from swapshot.records.specs import MapSpec
from swapshot.steps.program import main
from swapshot.traces.mapping import map_swap

if __name__ == "__main__":
    main(MapSpec, map_swap)
