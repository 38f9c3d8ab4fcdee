import json
from pathlib import Path

import pytest

from swapshot.cli.explain import explain
from swapshot.records.errors import UsageError
from tests.support.logs import SAMPLES

TRACES = Path(__file__).parents[2] / "examples" / "traces"
PATRACES = SAMPLES.parent / "patrace"


@pytest.fixture
def printed(capsys, in_tmp):
    def run(file, as_json=False, **options):
        explain(file, as_json, **options)
        output = capsys.readouterr().out
        return json.loads(output) if as_json else output

    return run


def test_a_stack(printed):
    answer = printed(SAMPLES / "tombstone-mali.log", as_json=True)
    assert (answer["kind"], answer["module"], answer["entry_call"]) == ("driver-crash", "libGLES_mali.so", "glFlush")
    assert "module      libGLES_mali.so+0x7b2230\n" in printed(SAMPLES / "tombstone-mali.log")


def test_a_files_text_stays_text(printed, log):
    log.write_text(json.dumps({"error_description": ["[bold]red[/bold] \x1b]0;title\x07"]}))
    output = printed(log)
    assert "[bold]red[/bold]" in output
    assert output.replace("\n", "").isprintable()


def test_a_trace_in_an_archive_leaves_nothing_behind(printed, in_tmp):
    answer = printed(TRACES / "scenes.tar.gz", as_json=True, trace_file="bloom.trace")
    assert (answer["kind"], answer["problems"]) == ("healthy", [])
    assert answer["trace"]["frames"] == len(answer["trace"]["swaps"]) > 0
    assert not list(in_tmp.iterdir())
    with pytest.raises(UsageError, match=r"several traces.*--trace-file"):
        printed(TRACES / "scenes.tar.gz")


def test_a_patrace_shows_its_facts(printed):
    output = printed(PATRACES / "window.pat.gz")
    for expected in ("OpenGL ES through EGL", "535,499 bytes", "frames      5", "33, 38, 43, 48, 53", "healthy"):
        assert expected in output


def test_a_compute_trace_has_its_problems_predicted(printed):
    answer = printed(PATRACES / "compute-unclosed.pat.gz", as_json=True)
    kinds = [problem["kind"] for problem in answer["problems"]]
    assert kinds == ["egl-config-rejected", "offscreen-zero-size", "unclean-exit", "no-frame"]
    assert "-noscreen -msaa 0" in answer["remedy"]


@pytest.mark.parametrize(
    "content", [(TRACES / "cube.trace").read_bytes()[:-50], b"version https://git-lfs", b""], ids=len
)
def test_a_damaged_trace_is_an_answer(content, printed, in_tmp):
    (in_tmp / "a.trace").write_bytes(content)
    assert printed(in_tmp / "a.trace", as_json=True)["kind"] == "trace-damaged"
    assert "trace-damaged" in printed(in_tmp / "a.trace")


def test_an_absent_trace_is_bad_usage(printed):
    with pytest.raises(UsageError, match=r"absent\.trace: No such file"):
        printed(Path("absent.trace"))
