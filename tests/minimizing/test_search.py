"""The search's own logic, without replays."""

from hypothesis import given
from hypothesis import strategies as st

from swapshot.minimizing.cuts import read_cut
from swapshot.minimizing.search import drop_most
from swapshot.traces.cutting import ranges_of
from swapshot.traces.index import calls
from tests.support.demo import CUBE
from tests.support.trace_writer import TraceWriter


def left_of(count, needed):
    left, probes = set(range(count)), []

    def try_dropping(part):
        probes.append(part)
        if is_spare := needed.isdisjoint(part):
            left.difference_update(part)
        return is_spare

    drop_most(range(count), try_dropping)
    return left, len(probes)


@given(st.integers(0, 300), st.sets(st.integers(0, 300)))
def test_exactly_what_is_needed_is_left(count, needed):
    left, probes = left_of(count, needed)
    assert left == {item for item in needed if item < count}
    assert probes <= 2 * count


@given(st.integers(0, 2**17 - 1))
def test_one_needed_call_among_many_takes_few_probes(needed):
    assert left_of(2**17, {needed})[1] <= 2 * 17 + 2


@given(st.sets(st.integers(0, 60)))
def test_ranges_name_the_same_numbers(numbers):
    ends = [[int(end) for end in text.split("-")] for text in ranges_of(numbers)]
    assert [number for pair in ends for number in range(pair[0], pair[-1] + 1)] == sorted(numbers)


def test_a_cut_keeps_its_set_up_its_last_clear_and_its_target(in_tmp):
    whole = read_cut(CUBE.path, CUBE.target, True, 60)
    cut = whole.without({piece for unit in whole.units() for piece in unit}, in_tmp / "cut.trace", 60)
    names = [call.name for call in calls(cut.path)]
    assert names == [piece.name for piece in cut.pieces]
    assert names[-4:] == ["eglMakeCurrent", "eglSwapBuffers", "glClear", "eglSwapBuffers"]
    assert [piece.origin for piece in cut.pieces[-3:]] == [CUBE.swaps[0], 292, CUBE.target]


def test_an_immediate_mode_draw_goes_as_a_whole(in_tmp):
    trace = TraceWriter()
    for name in ("glColor3f", "glBegin", "glVertex2f", "glEnd", "glColor3f", "glFlush"):
        trace.call(name)
    assert [len(unit) for unit in read_cut(trace.write(in_tmp / "a.trace"), 5, False, 60).units()] == [1, 3, 1]
