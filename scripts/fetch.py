"""Download a trace or a golden into the user's cache, unless it is there, and link it into the workspace."""

from swapshot.downloads.fetch import fetch
from swapshot.records.specs import FetchSpec
from swapshot.steps.program import main

if __name__ == "__main__":
    main(FetchSpec, fetch)
