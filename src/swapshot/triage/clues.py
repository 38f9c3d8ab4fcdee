"""One pass over a log, which keeps what our own process said and nothing else."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import BinaryIO, NamedTuple

from swapshot.triage import crashes, processes
from swapshot.triage.crashes import Crash, CrashReader
from swapshot.triage.lines import lines_with
from swapshot.triage.patterns import Pattern
from swapshot.triage.processes import Process, Processes
from swapshot.triage.rules import Rules

_MOST_PROCESSES_PER_PATTERN = 500
_AFTER_THE_LOG = 1 << 60


class Mention(NamedTuple):
    position: int
    text: str
    process: Process
    value: str  # the pattern's last group


@dataclass
class Clues:
    mentions: dict[Pattern, list[Mention]]  # each process's first
    crashes: list[Crash]

    def all(self, patterns: Iterable[Pattern]) -> list[Mention]:
        """In the order of the patterns, then of the log."""
        return [mention for pattern in patterns for mention in self.mentions.get(pattern, ())]

    def append(self, later: "Clues") -> None:
        """Take in the mentions of a text that comes after the whole log."""
        for pattern, mentions in later.mentions.items():
            self.mentions[pattern] += [s._replace(position=_AFTER_THE_LOG + s.position) for s in mentions]


def gather(stream: BinaryIO, rules: Rules, package: str) -> Clues:
    patterns = [
        *(pattern for rule in rules.rules for pattern in rule.match + rule.when),
        *(pattern for fact in rules.facts for pattern in fact.match),
        *rules.finished,
        *rules.fatal,
        *rules.layers,
    ]
    by_keyword = defaultdict(list)
    for pattern in patterns:
        by_keyword[pattern.keyword].append(pattern)
    keywords = {*by_keyword, *processes.KEYWORDS}
    known, reader = Processes(package), CrashReader()
    seen: dict[Pattern, dict[Process, Mention]] = {pattern: {} for pattern in patterns}

    for line in lines_with(stream, keywords, crashes.OPENERS):
        process = known.read(line)
        reader.read(line)
        process = reader.quoted_process(line) or process
        for pattern in (pattern for keyword in line.keywords for pattern in by_keyword[keyword]):
            firsts = seen[pattern]
            if process in firsts or not (found := pattern.search(line)):
                continue
            if not any(noise.regex.search(line.message) for noise in rules.noise):
                firsts[process] = Mention(line.position, line.message, process, found[found.lastindex or 0])
            if len(firsts) > _MOST_PROCESSES_PER_PATTERN:
                del firsts[next(iter(firsts))]

    for crash in reader.crashes:
        known.name(crash.pid, crash.process)
        known.uses(crash.pid, " ".join(frame.module_name for frame in crash.frames))
    for pid, _ in (process for pattern in rules.finished for process in seen[pattern]):
        known.finished_a_replay(pid)
    is_ours = cache(known.is_ours)
    global_patterns = {pattern for rule in rules.rules if rule.any_process for pattern in rule.match}
    return Clues(
        {
            pattern: [mention for mention in firsts.values() if pattern in global_patterns or is_ours(mention.process)]
            for pattern, firsts in seen.items()
        },
        [crash for crash in reader.crashes if is_ours((crash.pid, crash.process))],
    )
