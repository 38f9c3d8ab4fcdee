import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swapshot.corpus.load import load_corpus
from swapshot.corpus.table import read_table
from swapshot.editing.staging import staged_table
from swapshot.editing.table_edit import TableEdit
from swapshot.records.errors import UsageError
from tests.support.files import users_files


def pairs(*cases):
    return {(case, backend) for case in cases for backend in "abc"}


def save(corpus, edit, meant):
    with staged_table(corpus, edit, meant):
        pass


def test_a_spreadsheets_table_keeps_its_bytes(table):
    before = (
        "\ufeffNightly traces;;\r\n"
        "Name; Trace ;Threshold;Reason\r\n"
        '# a stray " in a comment\r\n'
        '"one"; one.trace ;0,95;"two\r\nlines; and ""quotes"""\r\n'
        ";;;\r\n"
        "Name;Trace;Threshold;Reason\r\n"
        "two;two.trace"
    )
    table.write_bytes(before.encode())
    corpus = load_corpus()
    edit = TableEdit(corpus.table)
    edit.copy(corpus.table.rows[0], {"backends": "b", "golden": "b;1.png", "crop": ""})
    edit.append({"name": "Zoë", "trace": "z.trace", "threshold": 0.995}, comment="a\nremark")
    save(corpus, edit, {("one", "b"), *pairs("Zoë")})
    assert table.read_bytes().decode() == (
        "\ufeffNightly traces;;\r\n"
        "Name; Trace ;Threshold;Reason;backends;golden\r\n"
        '# a stray " in a comment\r\n'
        '"one"; one.trace ;0,95;"two\r\nlines; and ""quotes"""\r\n'
        '"one"; one.trace ;0,95;"two\r\nlines; and ""quotes""";b;"b;1.png"\r\n'
        ";;;\r\n"
        "Name;Trace;Threshold;Reason;backends;golden\r\n"
        "two;two.trace\r\n"
        "# a remark\r\n"
        "Zoë;z.trace;0,995;;;\r\n"
    )


@pytest.mark.parametrize(
    ("text", "appended"),
    [
        ("name,trace,threshold\n", "n,n.trace,0.5\n"),
        ("name;trace;threshold", "\nn;n.trace;0,5\n"),
        ("name;trace;threshold\no;o.trace;0.9\n", "n;n.trace;0.5\n"),
        ('name,trace,threshold\no,o.trace,"0,9"\n', 'n,n.trace,"0,5"\n'),
        ("name\ttrace\tthreshold\r", "n\tn.trace\t0.5\r"),
    ],
)
def test_a_new_row_is_written_like_the_rest(table, text, appended):
    table.write_bytes(text.encode())
    edit = TableEdit(read_table(table))
    edit.append({"name": "n", "trace": "n.trace", "threshold": 0.5})
    assert edit.text() == text + appended


CELLS = st.text('ab ,;\t"\r\né', max_size=6).map(str.strip)


@given(
    rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4),
    new=CELLS,
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    data=st.data(),
)
def test_a_change_reads_back_and_touches_nothing_else(table, rows, new, separator, quoting, data):
    expected = [[f"case{number}", *cells] for number, cells in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([["name", "trace", "reason"], *expected])
    table.write_bytes(text.getvalue().encode())
    before, index = read_table(table), data.draw(st.sampled_from(range(len(rows))))
    edit, row = TableEdit(before), before.rows[index]
    edit.change(row, {"trace": new})
    table.write_bytes(edit.text().encode())

    expected[index][1] = new
    assert [row.cells for row in read_table(table).rows] == expected
    assert edit.text().startswith("".join(before.lines[: row.line - 1]))
    assert edit.text().endswith("".join(before.lines[row.last_line :]))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"name": "new", "threshold": 2.0}, "config/cases.csv as edited:3: threshold"),
        ({"name": "#new"}, "would not be read back"),
        ({"name": "old", "backends": "b", "trace": "other.trace"}, "'old' on b would not be read back"),
    ],
)
def test_an_edit_that_does_not_load_as_meant_is_not_saved(table, cells, message):
    table.write_text("name,trace\nold,old.trace\n")
    before, corpus = users_files(), load_corpus()
    edit = TableEdit(corpus.table)
    edit.append({"trace": "new.trace", **cells})
    with pytest.raises(UsageError, match=message):
        save(corpus, edit, pairs(cells["name"]) - pairs("old"))
    assert users_files() == before


def test_what_the_user_saved_meanwhile_is_not_lost(table):
    corpus = load_corpus()
    edit = TableEdit(corpus.table)
    edit.append({"name": "new", "trace": "new.trace"})
    table.write_text("name,trace\nmine,mine.trace\n")
    with pytest.raises(UsageError, match="was changed while"):
        save(corpus, edit, pairs("new"))
    assert table.read_text() == "name,trace\nmine,mine.trace\n"


def test_a_link_and_the_permissions_stay(table):
    real = table.rename(Path("real.csv"))
    real.chmod(0o640)
    table.symlink_to("../real.csv")
    corpus = load_corpus()
    edit = TableEdit(corpus.table)
    edit.append({"name": "new", "trace": "new.trace"})
    save(corpus, edit, pairs("new"))
    assert table.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("name,trace\nnew,new.trace\n", 0o640)
