"""A case's `options` for a replayer that would ignore a misspelt one."""

import difflib
import re

from msgspec import Struct

from swapshot.records.errors import step_error

Value = bool | int | str

_TRUTH = dict.fromkeys(("", "true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_NUMBER = re.compile(r"-?[0-9]{1,9}")  # it must fit 32 bits


class KnownOptions(Struct, frozen=True, kw_only=True):
    replayer: str
    switches: tuple[str, ...]
    numbers: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    refused: dict[tuple[str, ...], str]  # why a case may not give those whose names start like this

    def check(self, options: dict[str, str]) -> list[str]:
        return [mistake for key, value in options.items() if (mistake := self._mistake(key, value))]

    def typed(self, options: dict[str, str]) -> dict[str, Value]:
        if mistakes := self.check(options):
            raise step_error(
                " ".join(mistakes), kind="bad-option", blame="config", remedy="Correct the case's `options`."
            )
        return {
            key: _TRUTH[value.lower()] if key in self.switches else int(value) if key in self.numbers else value
            for key, value in options.items()
        }

    def _mistake(self, key: str, value: str) -> str:
        option = f"{self.replayer}'s option {key}"
        if key in self.switches:
            return "" if value.lower() in _TRUTH else f"{option} is true or false, not {value!r}."
        if key in self.numbers:
            return (
                "" if _NUMBER.fullmatch(value) else f"{option} is a whole number of up to nine digits, not {value!r}."
            )
        if key in self.texts:
            return ""
        if reason := next((reason for starts, reason in self.refused.items() if key.startswith(starts)), ""):
            return f"{option} cannot be used: {reason}."
        known = {name.lower(): name for name in (*self.switches, *self.numbers, *self.texts)}
        if close := difflib.get_close_matches(key.lower(), known, n=1):
            return f"{self.replayer} has no option {key!r}: did you mean {known[close[0]]!r}?"
        return f"{self.replayer} has no option {key!r}: use one of {', '.join(known.values())}."
