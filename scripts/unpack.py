"""Unpack an archive or a compressed trace into the cache, and record which traces it holds."""

from swapshot.records.specs import UnpackSpec
from swapshot.steps.program import main
from swapshot.traces.unpack import unpack

if __name__ == "__main__":
    main(UnpackSpec, unpack)
