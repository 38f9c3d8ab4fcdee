"""Values as people and spreadsheets write them. The types here serve both the table and config.yaml."""

import posixpath
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from swapshot.downloads.urls import checked_url, is_url
from swapshot.records.specs import Region

_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,' \u00a0\u202f]\d{3})+")


def key_of(text: str) -> str:
    """`Target Call` is `target_call`."""
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def _refuse_thousands(text: str) -> None:
    if _THOUSANDS.fullmatch(text):
        raise ValueError(f"{text!r} may have a thousands separator or a decimal mark: write it without one")


def _whole_number(value: Any) -> int:
    text = str(value).strip()
    _refuse_thousands(text)
    if not (match := re.fullmatch(r"([+-]?\d{1,18})([.,]0*)?", text)):
        raise ValueError(f"{text!r} is not a whole number: write one such as 8203")
    return int(match[1])


def _number(value: Any) -> float:
    if isinstance(value, float):
        return value
    text = str(value).strip()
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(\s*%|[eE][+-]?\d+)?", text):
        raise ValueError(f"{text!r} is not a number: write one such as 0.99 or 60")
    return float(text.replace(",", ".").rstrip("%").strip() + ("e-2" if text.endswith("%") else ""))


def _amount(value: Any) -> float:
    if isinstance(value, str):
        _refuse_thousands(value.strip())
    return _number(value)


def _items(value: Any) -> Any:
    return [item.strip() for item in value.split("|") if item.strip()] if isinstance(value, str) else value


def _options(value: Any) -> Any:
    if not isinstance(value, str | list):
        return value
    options: dict[str, str] = {}
    for item in _items(value):
        key, _, setting = (part.strip() for part in str(item).partition("="))
        if not re.fullmatch(r"\w[\w.-]*", key) or key in options:
            raise ValueError(f"{item!r} is not an option of its own: write key=value, joined by |, each key once")
        options[key] = setting
    return options


def _variables(value: Any) -> Any:
    if not isinstance(value, str | list | dict):
        return value
    items = [f"{key}={setting}" for key, setting in value.items()] if isinstance(value, dict) else _items(value)
    variables: dict[str, str] = {}
    for item in items:
        found = re.fullmatch(r"([A-Za-z_][A-Za-z0-9_]*)\s*=\s*([^\0]*)", str(item))
        if not found or found[1] in variables:
            raise ValueError(f"{item!r} does not set a variable of its own: write NAME=value, joined by |, each once")
        variables[found[1]] = found[2]
    return value if isinstance(value, dict) else variables


def _region(value: Any) -> Region:
    if not (match := re.fullmatch(r"(\d{1,9})[xX\u00d7](\d{1,9})\+(\d{1,9})\+(\d{1,9})", str(value).replace(" ", ""))):
        raise ValueError(f"{value!r} is not a region: write WxH+X+Y, such as 320x200+0+40")
    return Region(*map(int, match.groups()))


def _path(text: str) -> str:
    if "\0" in text:
        raise ValueError("a path cannot hold a NUL character")
    return posixpath.normpath(text.replace("\\", "/")) if text else ""


def _path_or_url(text: str) -> str:
    if is_url(text):
        return checked_url(text)
    if found := re.match(r"([A-Za-z][A-Za-z0-9+]+)://", text):
        raise ValueError(f"{found[1]}:// cannot be fetched: write an http or https URL, or a file's path")
    return _path(text)


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is not a regular expression ({error}): put \\ before a literal bracket") from error
    return text


Lowered = BeforeValidator(lambda value: key_of(value) if isinstance(value, str) else value)
Hyphenated = BeforeValidator(lambda value: key_of(value).replace("_", "-") if isinstance(value, str) else value)
Listed = BeforeValidator(_items)

Integer = Annotated[int, BeforeValidator(_whole_number)]
Index = Annotated[int, Field(ge=0), BeforeValidator(_whole_number)]
Positive = Annotated[int, Field(gt=0), BeforeValidator(_whole_number)]
Fraction = Annotated[float, Field(ge=0, le=1), BeforeValidator(_number)]
Seconds = Annotated[float, Field(gt=0, le=1_000_000), BeforeValidator(_amount)]
Gibibytes = Annotated[float, Field(ge=0), BeforeValidator(_amount)]
Options = Annotated[dict[str, str], BeforeValidator(_options)]
Variables = Annotated[dict[str, str], BeforeValidator(_variables)]
Rectangle = Annotated[Region, PlainValidator(_region), WithJsonSchema({"type": "string"})]
FilePath = Annotated[str, AfterValidator(_path)]
Url = Annotated[str, AfterValidator(checked_url)]
PathOrUrl = Annotated[str, AfterValidator(_path_or_url)]
Pattern = Annotated[str, AfterValidator(_pattern)]
# Unlike other lists, one text is one item: a pattern has its own use for |.
Patterns = Annotated[
    tuple[Annotated[str, Field(min_length=1), AfterValidator(_pattern)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
]
