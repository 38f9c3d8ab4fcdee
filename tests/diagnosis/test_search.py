"""The search, on generated frames whose pictures are modelled: a surface is the set of its wrong cells."""

from math import log2

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from swapshot.diagnosis.search import search
from swapshot.diagnosis.timeline import timeline_of
from tests.support.dumps import calls_of

_CELLS = 4


class ModelProbes:
    """The write `fault` spoils one cell. A clear mends its surface, and a draw takes over what it reads."""

    def __init__(self, timeline, fault, at_once):
        self.truth = {}
        for write in timeline:
            inherited = [] if write.is_clear else [write.previous, *write.inputs]
            wrong = write is fault or any(self.truth[source].any() for source in inherited if source)
            self.truth[write] = np.eye(1, _CELLS, dtype=bool) & wrong
        self.masks = {timeline[-1]: self.truth[timeline[-1]]}
        self.at_once, self.rounds, self.skipped_by, self.sides = at_once, 0, {}, ()

    def take(self, writes):
        assert 0 < len(writes) <= self.at_once
        self.rounds += 1
        self.masks |= {write: self.truth[write] for write in writes}

    def tidy(self, _needed):
        pass


def chain(passes, draws, surfaces, frames=1):
    """Each pass clears a surface, copies the pass before into it, and draws."""
    lines = []
    for number in range(1, surfaces + 1):
        lines += [
            f"glBindFramebuffer(target = GL_FRAMEBUFFER, framebuffer = {number})",
            f"glFramebufferTexture(target = GL_FRAMEBUFFER, attachment = GL_COLOR_ATTACHMENT0, texture = {number})",
        ]
    for step in range(passes * frames):
        lines += [
            f"glBindFramebuffer(target = GL_FRAMEBUFFER, framebuffer = {step % surfaces + 1})",
            "glClear()",
            f"glBindTexture(target = GL_TEXTURE_2D, texture = {(step - 1) % surfaces + 1})",
            "glDrawArrays()",
            "glBindTexture(target = GL_TEXTURE_2D, texture = 0)",
            *["glDrawArrays()"] * draws,
            *["eglSwapBuffers()"] * ((step + 1) % passes == 0),
        ]
    return timeline_of(calls_of(lines), len(lines) - 1, is_gles=False)


def rounds_to_find(timeline, position, at_once):
    fault = timeline[int(position * (len(timeline) - 2))]
    probes = ModelProbes(timeline, fault, at_once)
    assert search(timeline, probes).first_bad is fault
    return probes.rounds


positions = st.floats(0, 1)


@given(
    st.integers(1, 6), st.integers(0, 20), st.integers(2, 5), st.integers(1, 5), positions, st.sampled_from([1, 3, 128])
)
def test_the_fault_is_found_through_passes_and_frames(passes, draws, surfaces, frames, position, at_once):
    rounds_to_find(chain(passes, draws, surfaces, frames), position, at_once)


@given(st.sampled_from([(1, 2), (5, 5), (50, 2), (50, 50), (200, 2), (200, 200), (1000, 3)]), positions)
@settings(max_examples=20)
def test_5000_draws_take_four_replays(shape, position):
    passes, surfaces = shape
    assert rounds_to_find(chain(passes, 5000 // passes, surfaces), position, at_once=128) <= 4


@given(positions)
@settings(max_examples=20)
def test_one_probe_a_replay_bisects(position):
    assert rounds_to_find(chain(1, 1000, 2), position, at_once=1) <= log2(1000) + 3
