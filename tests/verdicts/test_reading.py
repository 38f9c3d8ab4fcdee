from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import swapshot
from swapshot.records.errors import UsageError
from swapshot.records.layout import SUMMARY
from swapshot.report.csv_files import write_csv_files
from swapshot.verdicts.changes import changes_between
from swapshot.verdicts.reading import read_rows
from swapshot.verdicts.row import COLUMNS, Row
from swapshot.verdicts.table import rows_of

pytestmark = pytest.mark.usefixtures("in_tmp")
HEADER = "case,backend,status,ssim\n"


def read(content):
    Path("old.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_rows(Path("old.csv"))


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a,gl,fail,0.5\n",
        "\ufeffcase;backend;status;ssim\r\na;gl;fail;0,5\r\n;;;\r\n",
        "Nightly\n\nSSIM\tStatus\tBackend\tCase\tnote\n0.5\tFAIL\tgl\ta\tseen",
    ],
)
def test_reads_what_a_spreadsheet_saved(text):
    assert read(text) == [Row("a", "gl", "fail", ssim=0.5)]


@pytest.mark.parametrize("name", ["=1+1", "'=1+1", "''@x", "'plain", "#1", "-", "+ a", '"a",b'])
def test_undoes_the_guard_against_formulas(name):
    write_csv_files([Row(name, "gl", "pass")])
    assert read_rows(SUMMARY)[0].case == name


@given(st.text("'=+-@ \t\n\r\x00\x1b\u2028\",;\\aé", min_size=1).map(str.strip).filter(bool))
def test_any_failure_is_known_to_its_own_summary(text):
    rows = [Row(text, text, "error", kind="crash", evidence=text)]
    write_csv_files(rows)
    assert [change.kind for change in changes_between(read_rows(SUMMARY), rows)] == ["known failure"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "old.csv:1: no header row"),
        ("name,trace\na,a.trace\n", "old.csv:1: no header row"),
        (HEADER, "lists no pair"),
        (HEADER + "a,gl,pass,1\nb,gl,pass", "old.csv:3: the file is cut"),
        (HEADER + 'a,gl,pass,1\n"b,gl\n', "cut or damaged"),
        (HEADER + "a,gl,fail,0\na,gl,pass,1\n", "old.csv:3: a on gl stands twice"),
        (HEADER + "a,gl,ok,1\n", "old.csv:2: 'ok' is not a status"),
        (HEADER + "a,gl,,1\n", "old.csv:2: `status` is empty"),
        (HEADER + "a,gl,pass,nan\n", "old.csv:2: `ssim` is 'nan'"),
        (b"\x89PNG\r\n", "not UTF-8"),
    ],
)
def test_refuses_what_is_no_whole_summary(content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


@given(st.binary(max_size=3), st.integers(0, 60), st.integers(0, 60))
def test_damage_gives_rows_or_a_message(junk, start, end):
    whole = (HEADER + 'a,gl,pass,1\n"b,c",gl,fail,0.5\n').encode()
    try:
        outcome = read(whole[:start] + junk + whole[end:])
    except UsageError as error:
        outcome = str(error).startswith("old.csv")
    assert outcome


def test_read_summary_gives_every_column_with_its_type():
    rows = [Row("007", "NA", "pass", ssim=0.1 + 0.2, draws=7, rdc_bytes=2**40), Row("=a", "gl", "error", cause="Why.")]
    write_csv_files(rows)
    table = swapshot.read_summary()
    assert list(table.columns) == list(COLUMNS)
    assert [str(table[key].dtype) for key in ("case", "draws", "ssim", "rdc")] == [
        "string",
        "Int64",
        "float64",
        "string",
    ]
    assert rows_of(table) == rows
    assert table.query("status == 'error'")["case"].tolist() == ["=a"]


def test_read_summary_refuses_a_count_that_is_none():
    Path("old.csv").write_text("case,backend,status,draws\na,gl,pass,1.5\n")
    with pytest.raises(UsageError, match=r"old\.csv:2: `draws` is '1\.5'"):
        swapshot.read_summary("old.csv")
