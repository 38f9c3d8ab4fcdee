"""Write the table of what `bench` measured."""

import sys
from pathlib import Path

from swapshot.records.inquiries import BenchSpec
from swapshot.report.inquiries import write_timing
from swapshot.run.agenda import load_agenda

if __name__ == "__main__":
    write_timing(load_agenda(Path(sys.argv[1])).asking(BenchSpec))
