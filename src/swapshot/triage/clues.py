"""One pass over a log, which keeps what our own process said and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import BinaryIO, NamedTuple

from swapshot.triage import crashes, processes
from swapshot.triage.crashes import Crash, CrashReader
from swapshot.triage.lines import lines_with, shape_of
from swapshot.triage.patterns import Pattern
from swapshot.triage.processes import Process, Processes
from swapshot.triage.rules import Rules

_MOST_PROCESSES_PER_PATTERN = 500
_AFTER_THE_LOG = 1 << 60


class Sighting(NamedTuple):
    position: int
    text: str
    process: Process
    value: str  # the pattern's last group


@dataclass
class Clues:
    sightings: dict[Pattern, list[Sighting]]  # each process's first
    crashes: list[Crash]

    def all(self, patterns: Iterable[Pattern]) -> list[Sighting]:
        """In the order of the patterns, then of the log."""
        return [sighting for pattern in patterns for sighting in self.sightings.get(pattern, ())]

    def append(self, later: "Clues") -> None:
        """Take in the sightings of a text that comes after the whole log."""
        for pattern, sightings in later.sightings.items():
            self.sightings[pattern] += [s._replace(position=_AFTER_THE_LOG + s.position) for s in sightings]


def gather(stream: BinaryIO, rules: Rules, package: str) -> Clues:
    patterns = [
        *(pattern for rule in rules.rules for pattern in rule.match + rule.when),
        *(pattern for fact in rules.facts for pattern in fact.match),
        *rules.finished,
        *rules.fatal,
        *rules.layers,
    ]
    candidates = lru_cache(4096)(lambda shape: [pattern for pattern in patterns if pattern.keyword in shape])
    keywords = {pattern.keyword for pattern in patterns}.union(processes.KEYWORDS)
    known, reader = Processes(package), CrashReader()
    seen: dict[Pattern, dict[Process, Sighting]] = {pattern: {} for pattern in patterns}

    for line in lines_with(stream, keywords, crashes.OPENERS):
        shape = shape_of(line.whole.encode())
        process = known.read(line, shape)
        reader.read(line)
        for pattern in candidates(shape):
            firsts = seen[pattern]
            if process in firsts or not (found := pattern.search(line)):
                continue
            if not any(noise.search(line) for noise in rules.noise):
                firsts[process] = Sighting(line.position, line.message, process, found[found.lastindex or 0])
            if len(firsts) > _MOST_PROCESSES_PER_PATTERN:
                del firsts[next(iter(firsts))]

    for crash in reader.crashes:
        known.name(crash.pid, crash.process)
    is_ours = cache(known.is_ours)
    global_patterns = {pattern for rule in rules.rules if rule.any_process for pattern in rule.match}
    return Clues(
        {
            pattern: [
                sighting for sighting in firsts.values() if pattern in global_patterns or is_ours(sighting.process)
            ]
            for pattern, firsts in seen.items()
        },
        [crash for crash in reader.crashes if is_ours((crash.pid, crash.process))],
    )
