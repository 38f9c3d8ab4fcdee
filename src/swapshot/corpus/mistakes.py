"""Turn what pydantic refuses into sentences with a suggestion."""

import difflib
import textwrap
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from swapshot.corpus.cells import key_of

_SHAPES = {
    "dict_type": "needs `key: value` lines below it",
    "model_type": "needs `key: value` lines below it",
    "list_type": "needs a list, such as [a, b]",
    "tuple_type": "needs a list, such as [a, b]",
    "string_type": "needs a single value",
    "missing": "is required",
}


class Model(BaseModel):
    """Settings whose docstrings are their documentation. A key with no value counts as left out."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        return {key_of(str(key)): value for key, value in data.items() if value is not None}


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is not known, and what was perhaps meant."""
    by_lower = {choice.lower(): choice for choice in known}
    if close := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f"unknown {what} {name!r}: did you mean {by_lower[close[0]]!r}?"
    choices = textwrap.shorten(", ".join(by_lower.values()), 300, placeholder=" ...")
    return f"unknown {what} {name!r}: " + (f"use one of {choices}." if choices else "there is none.")


def sentences(error: ValidationError, model: type[BaseModel]) -> list[tuple[tuple[str, ...], str]]:
    """Each mistake with the keys that lead to it."""
    return [(tuple(map(str, detail["loc"])), _sentence(detail, model)) for detail in error.errors()]


def _sentence(detail: ErrorDetails, model: type[BaseModel]) -> str:
    kind, context = detail["type"], detail.get("ctx", {})
    if kind == "extra_forbidden":
        keys = _keys_at(model, detail["loc"][:-1])
        place = " A key of your own goes under `custom`." if "custom" in keys else ""
        return unknown("key", str(detail["loc"][-1]), keys) + place
    if kind == "literal_error":
        return unknown("value", str(detail["input"]), context["expected"].split("'")[1::2])
    if kind == "value_error":
        return f"{context['error']}."
    return (_SHAPES.get(kind) or detail["msg"].replace("Input", repr(detail["input"]), 1)) + "."


def _keys_at(model: type[BaseModel], keys: tuple[int | str, ...]) -> list[str]:
    schema = root = model.model_json_schema()
    for key in keys:
        schema = schema.get("properties", {}).get(key) or schema["additionalProperties"]
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return list(schema["properties"])
