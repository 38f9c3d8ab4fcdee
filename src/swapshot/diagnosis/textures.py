"""The textures that a draw reads and that differ between two backends, and the calls that made them."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from swapshot.diagnosis.bindings import Bindings
from swapshot.diagnosis.noise import SLIGHT
from swapshot.diagnosis.subject import Subject
from swapshot.traces.arguments import arguments
from swapshot.traces.index import calls
from swapshot.traces.reader import Call

_LABEL = re.compile(r"GL_TEXTURE(?P<unit>\d+), (?P<target>\w+)(?:, level = (?P<level>\d+))?")
_FILLS = re.compile(r"gl(Compressed|Copy)?(Multi)?Tex(ture)?(Sub)?Image[123]D[A-Z]*").fullmatch
_GENERATES = re.compile(r"glGenerate(Texture|MultiTex)?Mipmap[A-Z]*").fullmatch
_FLOATS = (b"Pf", b"PF", b"PX")
_GENERATED = -1  # in place of a level: all but the first


class Difference(NamedTuple):
    texture: str
    levels: list[int]
    maker: Call | None  # the last call that filled the first of them; None if it was drawn into

    def __str__(self) -> str:
        first, last = self.levels[0], self.levels[-1]
        levels = f"level {first}" if first == last else f"{len(self.levels)} levels from {first} to {last}"
        origin = f", made by call {self.maker.number}, {self.maker.name}" if self.maker else ""
        return f"{self.texture} differs in {levels}{origin}"


def differing_textures(
    subject: Subject, draw: int, own: Mapping[str, bytes], theirs: Mapping[str, bytes]
) -> list[Difference]:
    """The images are those of a state dump, by its labels."""
    levels: dict[tuple[str, str], set[int]] = defaultdict(set)
    for label in sorted(own.keys() & theirs.keys()):
        if (place := _LABEL.match(label)) and own[label] != theirs[label] and _differ(own[label], theirs[label]):
            levels[place["unit"], re.sub("_(POSITIVE|NEGATIVE)_.*", "", place["target"])].add(int(place["level"] or 0))
    return list({found.texture: found for found in _with_makers(subject, draw, levels)}.values()) if levels else []


def _with_makers(subject: Subject, draw: int, levels: Mapping[tuple[str, str], set[int]]) -> Iterator[Difference]:
    bindings = Bindings()
    makers: dict[str, dict[int, Call]] = defaultdict(dict)  # by texture and level
    with closing(calls(subject.trace, 0, draw)) as played:
        for call in played:
            bindings.follow(call)
            context = bindings.of(call)
            if _FILLS(call.name) or _GENERATES(call.name):
                given = arguments(call)
                name = (
                    f"texture {given['texture']}" if "texture" in given else context.texture_at(given.get("target", ""))
                )
                makers[name][int(given.get("level", _GENERATED))] = call
    for (unit, target), differing in levels.items():
        name, first = context.textures.get((unit, target), f"the texture of unit {unit}"), min(differing)
        candidates = [makers[name].get(level) for level in ((first, _GENERATED) if first else (0,))]
        maker = max(filter(None, candidates), key=lambda call: call.number, default=None)
        drawn = (write.call for write in subject.timeline if write.surface == name and write.call < draw)
        is_drawn_since = maker and not first and max(drawn, default=-1) > maker.number
        yield Difference(name, sorted(differing), None if is_drawn_since else maker)


def _differ(first: bytes, second: bytes) -> bool:
    """By more than rounding."""
    one, other = _texels(first), _texels(second)
    return one.shape != other.shape or not np.allclose(one, other, rtol=0, atol=SLIGHT + 0.5, equal_nan=True)


def _texels(image: bytes) -> NDArray[np.float32]:
    """In levels of 255. apitrace writes eight bits a channel as PNG, and all else as floats behind three lines."""
    if image[:2] in _FLOATS:
        return np.frombuffer(image.split(b"\n", 3)[3], np.float32) * np.float32(255)
    return np.asarray(Image.open(io.BytesIO(image)), np.float32)
