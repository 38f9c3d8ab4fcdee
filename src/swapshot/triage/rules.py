"""The shipped rules and a workspace's additions to them."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from msgspec import Meta, Struct

from swapshot.records import layout
from swapshot.records.errors import Blame, UsageError
from swapshot.triage.patterns import Pattern

_SHIPPED = Path(__file__).with_name("rules.yaml")

Text = Annotated[str, Meta(min_length=1)]
Role = Literal["driver", "layer", "replayer", "skip", "dispatcher"]


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A message that explains a failure."""

    kind: Text
    blame: Blame
    match: Annotated[tuple[Pattern, ...], Meta(min_length=1)]  # the most telling first
    remedy: Text
    when: tuple[Pattern, ...] = ()  # one of these must stand somewhere in the log too
    survivable: bool = False  # a replay may go on after it, so any other cause is preferred
    any_process: bool = False  # in a logcat
    blame_with_layer: Blame | None = None
    blame_on_host: Blame | None = None  # for a replay on this machine, where trying again cannot help


class Owner(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Whose code a stack frame is, by globs that ignore case."""

    owner: Role
    modules: tuple[Text, ...] = ()  # base names
    paths: tuple[Text, ...] = ()  # of the module or the source file, with forward slashes
    functions: tuple[Text, ...] = ()


class Fact(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: Text
    match: tuple[Pattern, ...]  # the last group is the value


class RuleFile(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    rules: tuple[Rule, ...] = ()
    owners: tuple[Owner, ...] = ()
    facts: tuple[Fact, ...] = ()
    noise: tuple[Pattern, ...] = ()  # lines that no rule may match
    finished: tuple[Pattern, ...] = ()
    fatal: tuple[Pattern, ...] = ()  # the process died, and the line does not say why
    layers: tuple[Pattern, ...] = ()  # a translation layer is in use


class Rules(RuleFile, frozen=True, kw_only=True):
    """Both files as one, the workspace's entries first."""

    own_rules: int = 0  # how many of `rules` are the workspace's


_LISTS_OF_TEXT = {"match", "when", "modules", "paths", "functions", "noise", "finished", "fatal", "layers"}
_HINTS = {
    "rules": "A rule has kind, blame (trace, replayer, layer, driver, device, config or unknown), match and remedy.",
    "owners": "An entry has owner (driver, layer, replayer, skip or dispatcher) and modules, paths or functions.",
    "facts": "A fact has name and match.",
}
_SECTIONS_HINT = f"The file may have these lists: {', '.join(RuleFile.__struct_fields__)}."


def load_rules() -> Rules:
    """The shipped rules, extended by the workspace's file if there is one."""
    own, shipped = _read(layout.TRIAGE_RULES) if layout.TRIAGE_RULES.exists() else RuleFile(), _shipped()
    sections = {name: getattr(own, name) + getattr(shipped, name) for name in RuleFile.__struct_fields__}
    return Rules(**sections, own_rules=len(own.rules))


@cache
def _shipped() -> RuleFile:
    return _read(_SHIPPED)


class _RulesLoader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, which would silently drop rules, and let one text stand for a list of one."""
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` stands twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return {
            key: [value] if key in _LISTS_OF_TEXT and isinstance(value, str) else value
            for key, value in super().construct_mapping(node, deep).items()
            if value is not None
        }


def _read(path: Path) -> RuleFile:
    try:
        with path.open("rb") as stream:
            content = yaml.load(stream, _RulesLoader)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}. Make it a readable file or remove it.") from None
    except (yaml.YAMLError, ValueError) as error:
        problem = " ".join(str(error).split())
        raise UsageError(f"{path}: {problem}. Write it as UTF-8 YAML, with patterns in single quotes.") from None
    try:
        return msgspec.convert(content or {}, RuleFile, dec_hook=_pattern)
    except msgspec.ValidationError as error:
        raise UsageError(_mistake(path, str(error))) from None


def _pattern(_: type, expression: object) -> Pattern:
    if not isinstance(expression, str):
        raise TypeError(f"The pattern {expression!r} is not text; put it in single quotes")
    try:
        pattern = Pattern(expression)
    except (re.error, OverflowError) as error:
        raise ValueError(
            f"'{expression}' is not a regular expression ({error}); put \\ before a literal bracket"
        ) from None
    if pattern.regex.search(""):
        raise ValueError(f"'{expression}' matches even an empty line; give some of the message's text")
    return pattern


def _mistake(path: Path, error: str) -> str:
    problem, _, place = error.partition(" - at `$")
    entry = re.match(r"\.(\w+)\[(\d+)\]\.?(\w*)", place)
    if not entry:
        return f"{path}: {error}. {_SECTIONS_HINT}"
    section, index, key = entry.groups()
    where = f"entry {int(index) + 1} of `{section}`" + (f", key `{key}`" if key else "")
    return f"{path}: {where}: {problem}. {_HINTS.get(section, '')}".rstrip()
