"""Keys that stand twice in config.yaml in two spellings, of which one would silently replace the other."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

import yaml

from swapshot.corpus.cells import key_of
from swapshot.corpus.mistakes import Model
from swapshot.corpus.yaml_file import YamlFile


def keys_spelt_twice(file: YamlFile, model: type[Model]) -> Iterator[str]:
    for first, second in _clashes(file, file.root, model):
        yield (
            f"{file.path}:{second.start_mark.line + 1}: {second.value!r} is the same key as {first.value!r} on line "
            f"{first.start_mark.line + 1}: join the two, or remove one."
        )


def _clashes(file: YamlFile, node: yaml.Node | None, shape: Any) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    """Only among our own keys: names that the user chooses, as of backends and variables, are taken as written."""
    entries = node.value if isinstance(node, yaml.MappingNode) else []
    if get_origin(shape) is dict:
        for _, value in entries:
            yield from _clashes(file, value, get_args(shape)[1])
    elif isinstance(shape, type) and issubclass(shape, Model):
        seen: dict[tuple[yaml.Node, str], yaml.Node] = {}
        for key, value in entries:
            name = key_of(str(key.value))
            if name in shape.model_fields and not value.tag.endswith(":null"):
                # A key may override one that `<<` has merged in from another mapping.
                if (first := seen.setdefault((file.written_in[key], name), key)) is not key:
                    yield first, key
                yield from _clashes(file, value, shape.model_fields[name].annotation)
