"""Weighs the clues of a log against each other."""

import math
import re
from typing import NamedTuple

from msgspec.structs import replace

from swapshot.records.errors import Finding, Kind, finding_of
from swapshot.triage.clues import Clues, Mention
from swapshot.triage.crashes import Crash
from swapshot.triage.own_build import OwnBuild
from swapshot.triage.owners import blame_stack
from swapshot.triage.processes import HOST
from swapshot.triage.rules import Rule, Rules

_NO_STACK_REMEDY = (
    "Get a stack: on Android from `adb logcat -b crash -d` or /data/tombstones, elsewhere by replaying under gdb."
)
_TIMEOUT_REMEDY = (
    "If the replay was only slow, raise {}. If it hangs, replay it under gdb and interrupt it for a stack."
)
_TIMED_OUT = re.compile(r"(?i:timed out|timeout\b)")
_STALLED = re.compile(rf"{_TIMED_OUT.pattern}|ANR in")
_ENDED_FROM_OUTSIDE = re.compile(rf"SIGKILL|SIGTERM|signal (?:9|15)\b|Killed|has died|{_STALLED.pattern}")


class _Cause(NamedTuple):
    position: int
    rank: int
    rule: Rule
    mention: Mention


class _Death(NamedTuple):
    position: int
    pid: int | None
    finding: Finding

    @property
    def from_outside(self) -> bool:
        return not self.finding.stack and bool(_ENDED_FROM_OUTSIDE.search(self.finding.evidence))


def judge(
    clues: Clues, rules: Rules, *, layer: bool, on_host: bool = False, failed: bool = False, own: OwnBuild | None = None
) -> Finding | None:
    """What went wrong, or None if the log shows nothing. `failed` says that something is known to have."""
    layer = layer or bool(clues.all(rules.layers))
    death = _death(clues, rules, layer, own or OwnBuild())
    causes = [cause for cause in _causes(clues, rules) if not death or _may_explain(cause, death)]
    if failed and not (death and not death.from_outside) and (death or clues.all(rules.finished)):
        causes = [cause for cause in causes if not cause.rule.survivable]  # the replay did survive them
    if not causes:
        return death.finding if death else None

    _, _, rule, mention = min(causes, key=lambda c: (c.rank >= rules.own_rules, c.rule.survivable, c.position, c.rank))
    blame = (layer and rule.blame_with_layer) or rule.blame
    if on_host and mention.process[0] is None:
        blame = rule.blame_on_host or blame
    symptom = death.finding if death else Finding(kind=rule.kind, blame=blame)
    return replace(symptom, kind=rule.kind, blame=blame, evidence=mention.text, remedy=rule.remedy, column="")


def facts_of(clues: Clues, rules: Rules) -> dict[str, str]:
    return {fact.name: seen[0].value.strip() for fact in reversed(rules.facts) if (seen := clues.all(fact.match))}


def _causes(clues: Clues, rules: Rules) -> list[_Cause]:
    finished = {mention.process[0]: mention.position for mention in clues.all(rules.finished)}
    finished.pop(HOST[0], None)
    causes = []
    for rank, rule in enumerate(rules.rules):
        mentions = clues.all(rule.match)
        # An app that has finished loses its window, and may be killed, as a matter of course.
        if rule.blame == "device":
            mentions = [s for s in mentions if s.position < finished.get(s.process[0], math.inf)]
        if mentions and (not rule.when or clues.all(rule.when)):
            causes.append(_Cause(min(s.position for s in mentions), rank, rule, mentions[0]))
    # The same goes for one that gave up, even if nobody knows why.
    gave_up = min((cause.position for cause in causes if cause.rule.blame == "unknown"), default=math.inf)
    return [cause for cause in causes if cause.rule.blame != "device" or cause.position <= gave_up]


def _may_explain(cause: _Cause, death: _Death) -> bool:
    if death.from_outside:
        return True
    if cause.rule.survivable and death.finding.blame in ("driver", "layer"):
        return False  # it could have gone on, and such code must not crash over it
    if death.pid and cause.mention.process[0] not in (None, death.pid) and not cause.rule.any_process:
        # The two are unrelated. A stack with no graphics code on top is the likelier bystander.
        return death.finding.kind == Kind.CRASH_IN_UNKNOWN_MODULE and cause.rule.blame != "device"
    # What follows a crash, a lost connection above all, is its effect.
    in_report = cause.mention.text.startswith("Abort message")
    return cause.position <= death.position or (cause.rule.blame != "device" and (in_report or not death.finding.stack))


def _death(clues: Clues, rules: Rules, layer: bool, own: OwnBuild) -> _Death | None:
    """The best told crash: one with a known owner, else with a stack, else any."""
    deaths = [_Death(crash.position, crash.pid, _crash_finding(crash, rules, layer, own)) for crash in clues.crashes]
    end = max((mention.position for mention in clues.all(rules.finished)), default=0)
    signals = [
        _Death(mention.position, mention.process[0], _without_stack(mention.text))
        for mention in clues.all(rules.fatal)
        if mention.position > end or not _STALLED.search(mention.text)  # a stall that the replay got over
    ]
    deaths = [death for death in signals + deaths if death.finding.evidence]
    return min(deaths, key=lambda d: (d.finding.blame == "unknown", not d.finding.module, d.from_outside), default=None)


def _crash_finding(crash: Crash, rules: Rules, layer: bool, own: OwnBuild) -> Finding:
    stack = crash.stack()
    finding = blame_stack(stack, rules.owners, layer=layer, own=own)
    if finding is None:
        headline = crash.headline or (stack[0].text if stack else "")
        finding = replace(_without_stack(headline), stack=tuple(map(str, stack)))
    return replace(finding, facts=crash.facts | finding.facts)


def _without_stack(evidence: str) -> Finding:
    if _TIMED_OUT.search(evidence):
        return finding_of(evidence, kind="replay-timeout", blame="unknown", remedy=_TIMEOUT_REMEDY, column="timeout")
    return finding_of(evidence, kind="crash-without-stack", blame="unknown", remedy=_NO_STACK_REMEDY)
