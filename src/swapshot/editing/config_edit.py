"""Add keys to config.yaml by inserting text, so that its comments and layout stay."""

import math
from collections.abc import Mapping

import yaml

from swapshot.corpus.cells import key_of

Backends = Mapping[str, Mapping[str, str]]  # their keys, by name


def with_backends(text: str, backends: Backends) -> str:
    """`text` must be valid YAML. The caller checks the result by loading it."""
    if not backends:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    root = yaml.compose(text, yaml.SafeLoader)
    entries = root.value if isinstance(root, yaml.MappingNode) else []
    index = next((index for index, (key, _) in enumerate(entries) if key_of(str(key.value)) == "backends"), None)
    if root is None or index is None:
        return _insert_lines(text, len(text), _block({"backends": backends}, 0), newline)
    key, listed = entries[index]
    if isinstance(listed, yaml.MappingNode) and listed.flow_style:
        brace = listed.end_mark.index - 1
        comma = "" if text[:brace].rstrip().endswith(("{", ",")) else ", "
        inline = yaml.safe_dump(backends, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
        return text[:brace] + comma + inline.strip()[1:-1] + text[brace:]
    indent = listed.value[0][0].start_mark.column if isinstance(listed, yaml.MappingNode) else key.start_mark.column + 2
    end = entries[index + 1][0].start_mark if index + 1 < len(entries) else root.end_mark
    return _insert_lines(text, end.index, _block(backends, indent), newline)


def with_key(text: str, key: str, value: str) -> str:
    """A key that the top level does not have yet."""
    root = yaml.compose(text, yaml.SafeLoader)
    end = root.end_mark.index if root else len(text)
    return _insert_lines(text, end, _block({key: value}, 0), "\r\n" if "\r\n" in text else "\n")


def _block(mapping: Mapping[str, object], indent: int) -> list[str]:
    lines = []
    for key, value in mapping.items():
        dumped = yaml.safe_dump({key: value}, sort_keys=False, allow_unicode=True)
        lines += ["", *(" " * indent + line for line in dumped.splitlines())]
    return lines


def _insert_lines(text: str, before: int, added: list[str], newline: str) -> str:
    """The blank lines and unindented comments just above `before` belong to what follows."""
    above = text[:before].splitlines(keepends=True)
    while above and (not above[-1].strip() or above[-1].startswith("#")):
        above.pop()
    head = "".join(above)
    unended = newline if head and not head.endswith("\n") else ""
    return head + unended + "".join(line + newline for line in added) + text[len(head) :]
