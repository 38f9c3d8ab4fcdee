"""Judge every pair by its records, and write the summary and the report."""

import gc
import sys
from pathlib import Path

if __name__ == "__main__":
    gc.disable()  # pandas, the plan and the rows all stay alive

    from swapshot.report.console import explained
    from swapshot.report.terminal import print_outcome
    from swapshot.run.agenda import load_agenda

    with explained():
        agenda = load_agenda(Path(sys.argv[1]))
        outcome = agenda.conclude()
        if agenda.options.bare:
            print_outcome(outcome)
    gc.freeze()  # or Python would search them for garbage as it exits
