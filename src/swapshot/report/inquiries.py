"""Reproducers and timings on a terminal, and timing.csv."""

from collections.abc import Sequence

import pandas as pd
from rich.table import Table
from rich.text import Text

from swapshot.escapes import printable
from swapshot.records import layout
from swapshot.records.inquiries import BenchSpec, MinimizeSpec, ReproRecord, TimingRecord
from swapshot.records.step import read_record
from swapshot.report.console import console
from swapshot.report.csv_files import write_csv
from swapshot.report.diagnoses import failure_lines, print_about

_MEASURED = ("reference", "ratio", "low", "high", "verdict", "method", "rounds", "loops", "note")
_STYLES = {"slower": "bold red", "faster": "green", "same": "green", "inconclusive": "yellow"}


def print_repros(specs: Sequence[MinimizeSpec]) -> bool:
    """Whether each pair got one."""
    found = [read_record(spec, ReproRecord) for spec in specs]
    for spec, repro in zip(specs, found, strict=True):
        print_about(spec.replay, _repro_lines(spec, repro) if repro else _no_repro_lines(spec), bool(repro))
    if not specs:
        console().print("No selected pair fails, so there is nothing to minimize.")
    return all(found)


def _repro_lines(spec: MinimizeSpec, repro: ReproRecord) -> list[str]:
    draws = f"{repro.draws:,} draw{'s' * (repro.draws != 1)}"
    return [
        f"Cut from {repro.calls_before:,} calls to {repro.calls:,}, with {draws}, in {repro.replays:,} replays.",
        repro.doubt
        if repro.is_complete
        else "Time ran out. Give the command again, or more --minutes, for a smaller trace.",
        f"See {repro.report}. For a bug tracker, {spec.folder / layout.REPRO}.zip holds its folder.",
    ]


def _no_repro_lines(spec: MinimizeSpec) -> list[str]:
    folder = spec.folder / layout.REPRO
    stopped = "The search was stopped." + (f" The smallest trace so far is in {folder}." if folder.exists() else "")
    return failure_lines(spec) or [stopped]


def write_timing(specs: Sequence[BenchSpec]) -> None:
    records = ((spec.replay, read_record(spec, TimingRecord)) for spec in specs)
    rows = [
        [pair.case, pair.backend.name, *(getattr(found, key) for key in _MEASURED)] for pair, found in records if found
    ]
    write_csv(layout.TIMING, pd.DataFrame(rows, columns=["case", "backend", *_MEASURED]))


def print_timing(specs: Sequence[BenchSpec]) -> bool:
    """Whether all were measured, and none is slower."""
    screen, table = console(), Table("case", "backend", "reference", "verdict", "ratio", "interval", "method", box=None)
    found = [read_record(spec, TimingRecord) for spec in specs]
    for spec, one in zip(specs, found, strict=True):
        names = map(printable, (spec.replay.case, spec.replay.backend.name, one.reference if one else ""))
        figures = [f"{one.ratio:.3f}", f"{one.low:.3f} to {one.high:.3f}", one.method] if one and one.ratio else []
        table.add_row(*names, Text(one.verdict, _STYLES[one.verdict]) if one else "not measured", *figures)
    screen.print(table)
    for spec, one in zip(specs, found, strict=True):
        if lines := [one.note] if one and one.note else failure_lines(spec):
            print_about(spec.replay, lines, bool(one))
    if any(one and one.ratio for one in found):
        screen.print(f"A ratio above 1 is slower than the reference. See {layout.TIMING} and {layout.REPORT}.")
    return all(one and one.verdict != "slower" for one in found)
