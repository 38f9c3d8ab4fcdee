"""Read YAML with every scalar left as text, so that `007`, `on` and `3.10` stay what the user wrote."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import yaml

from swapshot.corpus.cells import key_of
from swapshot.corpus.text import read_text
from swapshot.records.errors import UsageError


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.written_in: dict[yaml.Node, yaml.Node] = {}

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} stands twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
            self.written_in[key] = node
        return node


def spellings_of(wanted: str, keys: Collection[Any]) -> list[Any]:
    """The keys that stand for it. An exact one stands alone, since `gl` and `GL` may be two backends."""
    return [wanted] if wanted in keys else [key for key in keys if key_of(str(key)) == key_of(wanted)]


class YamlFile:
    def __init__(self, path: Path, if_absent: str) -> None:
        self.path = path
        try:
            loader = _Loader(read_text(path, if_absent))
            self.root = loader.get_single_node()
            self.written_in = loader.written_in  # each key's own mapping, from which `<<` copies it into others
            self.data: Any = self.root and loader.construct_document(self.root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            advice = "Indent with spaces, give each key once, and put single quotes around a value with `:` or `\\`."
            raise UsageError(f"{path}:{line}: {error.problem}. {advice}") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise UsageError(f"{path}: not YAML text ({str(error).splitlines()[0]}). Save it as UTF-8.") from error

    def place(self, keys: Sequence[str]) -> str:
        """`file:line: a.b.c`, with the line of the deepest of those keys that the file has."""
        node, line = self.root, 1
        for wanted in keys:
            entries = node.value if isinstance(node, yaml.MappingNode) else []
            meant = spellings_of(wanted, [key.value for key, _ in entries])
            for key, value in entries:
                if key.value in meant:
                    node, line = value, key.start_mark.line + 1
        return f"{self.path}:{line}: {'.'.join(keys)}".removesuffix(": ")
