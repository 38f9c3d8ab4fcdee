"""swapshot against piglit's replayer, on 30 traces of a second each."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks._corpus import MODES, ROUNDS, TimedCorpus, timed_corpus
from swapshot.images.files import checksum


def measure() -> Iterator[tuple[str, str, str]]:
    for mode in MODES:
        yield from _race(mode)


def _race(mode: str) -> list[tuple[str, str, str]]:
    with timed_corpus(mode, traces=30, seconds=1) as corpus:
        _describe(corpus)
        for _ in range(ROUNDS):
            shutil.rmtree(corpus.folder / "piglit", ignore_errors=True)
            corpus.time("piglit", lambda: _piglit(corpus))
            corpus.start_afresh()
            corpus.time("cold", corpus.swapshot)
            corpus.time("again", corpus.swapshot)
            corpus.write_table(first_threshold=0.98)
            corpus.time("threshold", corpus.swapshot)
            corpus.start_afresh(capture="on-failure")
            corpus.time("on-failure", corpus.swapshot)
    return [
        (f"30 one-second traces on {mode}, cold, against piglit", "at most 0.9", corpus.ratio("cold", "piglit")),
        ("Again with nothing changed", "at most 0.15", corpus.ratio("again", "piglit")),
        ("With one threshold changed", "at most 0.25", corpus.ratio("threshold", "piglit")),
        ("Cold with `capture: on-failure`, against `never`", "at most 1.05", corpus.ratio("on-failure", "cold")),
    ]


def _piglit(corpus: TimedCorpus) -> None:
    home = next(Path("/usr/lib").glob("*/piglit"))
    arguments = ["compare", "yaml", "-y", "traces.yml", "-d", "llvmpipe", "-p", ".", "-o", "piglit"]
    corpus.run(["/usr/bin/python3", str(home / "bin/replayer.py"), *arguments], PIGLIT_SOURCE_DIR=str(home))


def _describe(corpus: TimedCorpus) -> None:
    """In the form of traces.yml that Debian's piglit reads."""
    traces = [
        {"path": f"{case}.trace", "expectations": [{"device": "llvmpipe", "checksum": checksum(corpus.golden(case))}]}
        for case in corpus.last_swaps
    ]
    (corpus.folder / "traces.yml").write_text(yaml.safe_dump({"traces": traces}))
