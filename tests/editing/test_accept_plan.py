"""Which files and rows an `accept` changes. Short texts stand for the pictures."""

import subprocess
from pathlib import Path

import pytest

from swapshot.corpus.load import load_corpus
from swapshot.editing.accept_apply import apply_accept
from swapshot.editing.accept_plan import describe, plan_accept
from swapshot.editing.candidates import Candidate
from swapshot.records import layout
from swapshot.records.errors import UsageError
from swapshot.records.outputs import ReplayRecord, ScoreRecord
from tests.support.files import users_files

OLD_SUM, NEW_SUM = "0" * 32, "1" * 32


@pytest.fixture
def accept(table):
    """Accept pictures, given by case/backend, and give what then judges each pair. It must be possible to undo."""
    for name in ("old", "other"):
        Path(f"{name}.png").write_text(name)

    def run(text, pictures, alternate=False, shared=False):
        table.write_text(text)
        before, corpus = users_files(), load_corpus()
        candidates = [candidate(entry, pictures[key(entry)]) for entry in corpus.entries if key(entry) in pictures]
        undo = apply_accept(corpus, plan_accept(corpus, candidates, alternate=alternate, shared=shared))
        run.table, run.files = table.read_text(), users_files()
        judges = {key(entry): judge_of(entry.case) for entry in load_corpus().entries}
        subprocess.run(["sh", undo], check=True)
        assert users_files() == before
        return judges

    return run


def key(entry):
    return f"{entry.case.name}/{entry.backend}"


def judge_of(case):
    return "|".join(filter(None, [*(Path(golden).read_text() for golden in case.golden), case.checksum]))


def candidate(entry, picture):
    actual = layout.RESULTS / f"{picture}.png"
    actual.parent.mkdir(exist_ok=True)
    actual.write_text(picture)
    case = entry.case
    replay = ReplayRecord(trace=None, target=None, actual=str(actual), actual_sha256=picture)
    score = ScoreRecord(image="mismatch", golden="".join(case.golden[-1:]), checksum=case.checksum and NEW_SUM)
    return Candidate(entry, replay, score)


ONE_ROW = "name,trace,golden\nx,x.trace,old.png\n"


def test_one_backend_gets_a_row_and_a_golden_of_its_own(accept):
    assert accept(ONE_ROW, {"x/b": "new"}) == {"x/a": "old", "x/b": "new", "x/c": "old"}
    assert accept.table == "name,trace,golden,backends\nx,x.trace,old.png\nx,x.trace,x.b.png,b\n"


def test_an_undo_keeps_the_table_that_it_replaces(accept):
    accept(ONE_ROW, {"x/b": "new"})
    (kept,) = Path("replaced-goldens").glob("*/table-before-undo.txt")
    assert kept.read_text() == accept.table != ONE_ROW


def test_it_leaves_a_row_that_names_it(accept):
    accept("name,trace,golden,backends\nx,x.trace,old.png,c|b|a\n# end\n", {"x/b": "new"})
    assert accept.table == "name,trace,golden,backends\nx,x.trace,old.png,c|a\nx,x.trace,x.b.png,b\n# end\n"


def test_a_golden_that_nobody_else_needs_is_replaced_where_it_is(accept):
    assert set(accept(ONE_ROW, {"x/a": "new", "x/b": "new", "x/c": "new"}).values()) == {"new"}
    assert accept.table == ONE_ROW


def test_different_pictures_part_and_the_reference_keeps_the_file(accept):
    pictures = {"x/a": "first", "x/b": "second", "x/c": "second"}
    assert accept(ONE_ROW, pictures) == pictures
    assert accept.table == "name,trace,golden,backends\nx,x.trace,old.png\nx,x.trace,x.b.png,b|c\n"


@pytest.mark.parametrize("spelling", ["old.png", "config/../old.png", "link.png", "{}/old.png"])
@pytest.mark.parametrize("expect", ["pass", "skip"])
def test_another_case_keeps_the_file_however_it_names_it(accept, spelling, expect):
    Path("link.png").symlink_to("old.png")
    text = f"name,trace,golden,backends,expect\nx,t.trace,old.png,a\ny,t.trace,{spelling.format(Path.cwd())},a,{expect}"
    assert accept(text, {"x/a": "new"}, shared=True) == {"x/a": "new", "y/a": "old"}


def test_a_golden_of_the_defaults_is_never_replaced(accept):
    layout.CONFIG.write_text("defaults: {golden: old.png}\nbackends: {a: {}}\n")
    assert accept("name,trace\nx,x.trace\n", {"x/a": "new"}) == {"x/a": "new"}
    assert accept.files["old.png"] == b"old"


def test_shared_reaches_the_backends_that_have_the_same_golden(accept):
    text = "name,trace,golden,backends,threshold\nx,t.trace,old.png,a\nx,t.trace,old.png,b,0.9\nx,t.trace,other.png,c\n"
    assert accept(text, {"x/b": "new"}, shared=True) == {"x/a": "new", "x/b": "new", "x/c": "other"}
    assert accept.table == text


def test_shared_needs_one_picture(accept):
    with pytest.raises(UsageError, match="different pictures on a and b"):
        accept(ONE_ROW, {"x/a": "first", "x/b": "second"}, shared=True)


@pytest.mark.parametrize(("shared", "others"), [(False, "old"), (True, "old|new")])
def test_an_alternate_is_added(accept, shared, others):
    judges = accept(ONE_ROW, {"x/b": "new"}, alternate=True, shared=shared)
    assert judges == {"x/a": others, "x/b": "old|new", "x/c": others}


def test_old_alternates_no_longer_pass(accept):
    assert accept("name,trace,golden,backends\nx,x.trace,other.png|old.png,a\n", {"x/a": "new"}) == {"x/a": "new"}
    assert (accept.files["other.png"], accept.files["old.png"]) == (b"other", b"new")


def test_a_new_pair_does_not_give_the_others_a_golden(accept):
    assert accept("name,trace\nx,x.trace\n", {"x/a": "new"}) == {"x/a": "new", "x/b": "", "x/c": ""}


def test_a_new_golden_takes_no_name_that_is_in_use(accept):
    Path("goldens").mkdir()
    Path("goldens/x.png").write_text("mine")
    accept("name,trace,golden,backends\nx,t.trace,,a\n", {"x/a": "new"})
    assert (accept.files["goldens/x.png"], accept.files["goldens/x-2.png"]) == (b"mine", b"new")


def test_a_hostile_name_stays_in_the_goldens_folder(accept):
    assert accept("name,trace,backends\n../$(x) 'y'|z,t.trace,a\n", {"../$(x) 'y'|z/a": "new"})
    assert [Path(path).parent.name for path, content in accept.files.items() if content == b"new"] == ["goldens"]


def test_a_checksum_is_replaced_and_no_golden_made(accept):
    judges = accept(f"name,trace,checksum\nx,x.trace,{OLD_SUM}\n", {"x/c": "new"})
    assert judges == {"x/a": OLD_SUM, "x/b": OLD_SUM, "x/c": NEW_SUM}


def test_a_checksum_beside_a_golden_changes_with_it(accept):
    text = f"name,trace,checksum,golden,backends\nx,x.trace,{OLD_SUM},old.png,a\n"
    assert accept(text, {"x/a": "new"}) == {"x/a": f"new|{NEW_SUM}"}


def test_only_the_accepted_pair_is_no_longer_expected_to_fail(accept):
    accept("name,trace,golden,expect,reason\nx,x.trace,old.png,fail,Why\n", {"x/b": "new"}, shared=True)
    assert accept.table.splitlines()[1:] == ["x,x.trace,old.png,fail,Why", "x,x.trace,old.png,,,b"]


def test_a_golden_that_cannot_be_written_leaves_all_as_it_was(accept, table):
    Path("goldens").write_text("a file where the folder should be")
    text = "name,trace,golden,backends\nx,t.trace,old.png,a\ny,t.trace,,a\n"
    table.write_text(text)
    before = users_files()
    with pytest.raises(FileExistsError):
        accept(text, {"x/a": "new", "y/a": "new"})
    assert users_files() == before


def accepted(table, text):
    """Accept a new picture for x on a, and give the script that undoes it."""
    table.write_text(text)
    corpus = load_corpus()
    return apply_accept(
        corpus, plan_accept(corpus, [candidate(corpus.entries[0], "new")], alternate=False, shared=False)
    )


def test_a_second_undo_changes_nothing(table):
    undo = accepted(table, "name,trace\nx,x.trace\n")
    table.write_text(table.read_text() + "before,y.trace\n")
    Path("goldens/x.a.png").write_text("retouched")
    subprocess.run(["sh", undo], check=True)
    table.write_text(table.read_text() + "after,z.trace\n")
    subprocess.run(["sh", undo], check=True)
    assert table.read_text() == "name,trace\nx,x.trace\nafter,z.trace\n"
    assert "before,y.trace" in undo.with_name("table-before-undo.txt").read_text()
    assert undo.with_name("before-undo-x.a.png").read_text() == "retouched"


def test_an_undo_that_failed_halfway_loses_nothing_when_it_is_repeated(table):
    undo = accepted(table, "name,trace\nx,x.trace\n")
    table.write_text(table.read_text() + "by hand,y.trace\n")
    for _ in range(2):
        subprocess.run(["sh", undo], check=True)
        undo.with_name("undone").unlink(missing_ok=True)
    assert "by hand" in undo.with_name("table-before-undo.txt").read_text()


@pytest.mark.parametrize(("mode", "stored"), [(0o644, "new"), (0o444, "old")], ids=["writable", "read-only"])
def test_a_linked_golden_stays_a_link(table, mode, stored):
    store, link = Path("-it's $(stored)"), Path("link.png")
    store.write_text("old")
    store.chmod(mode)
    link.symlink_to(store)
    undo = accepted(table, "name,trace,golden,backends\nx,x.trace,link.png,a\n")
    assert (link.readlink(), store.read_text(), judge_of(load_corpus().entries[0].case)) == (store, stored, "new")
    subprocess.run(["sh", undo], check=True)
    assert (link.readlink(), store.read_text(), judge_of(load_corpus().entries[0].case)) == (store, "old", "old")


def test_a_downloaded_golden_gives_way_to_one_in_the_workspace(table):
    table.write_text("name,trace,golden,backends\nx,x.trace,http://127.0.0.1:1/old.png?sig=secret,a\n")
    corpus = load_corpus()
    score = ScoreRecord(image="mismatch", golden=f"{layout.FETCHED}/0123/old.png")
    found = Candidate(corpus.entries[0], candidate(corpus.entries[0], "new").replay, score)
    planned = plan_accept(corpus, [found], alternate=False, shared=False)
    assert "  stop comparing it with http://127.0.0.1:1/old.png, which is left unchanged" in describe(planned)
    apply_accept(corpus, planned)
    assert load_corpus().entries[0].case.golden == ("goldens/x.a.png",)
