import re
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swapshot.records.errors import UsageError
from swapshot.records.layout import TRIAGE_RULES
from swapshot.triage.clues import gather
from swapshot.triage.crashes import OPENERS
from swapshot.triage.lines import lines_with
from swapshot.triage.patterns import required_text
from swapshot.triage.rules import load_rules
from tests.support.demo import CHECKOUT

DOCS = (CHECKOUT / "docs/reference/failures.md").read_text()
RULE = "rules:\n- {kind: k, blame: driver, match: boom, remedy: r}\n"


@pytest.fixture
def own_rules(in_tmp):
    TRIAGE_RULES.parent.mkdir()
    return TRIAGE_RULES


def test_the_documented_example_extends_and_outranks_the_shipped_rules(own_rules, explained):
    own_rules.write_text(re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1])
    assert explained("adb: device offline", "thermal shutdown at 95 C").kind == "overheated"
    assert explained("adb: device offline").kind == "device-unreachable"
    assert explained("#00 pc 00001000  /vendor/lib64/libacme_gl.so").blame == "layer"


@pytest.mark.parametrize("content", ["", "# nothing yet\n", "rules:\nowners: []\n"])
def test_an_empty_file_adds_nothing(content, own_rules):
    shipped = load_rules()
    own_rules.write_text(content)
    assert load_rules() == shipped


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RULE + "- {kind: k, blame: gpu, match: a, remedy: r}", "entry 2 of `rules`, key `blame`.*'gpu'.*driver"),
        (RULE.replace("boom", "'a('"), "entry 1 of `rules`, key `match`.*not a regular expression"),
        (RULE.replace("boom", "'a*'"), "even an empty line"),
        (RULE.replace("boom", "[404]"), "put it in single quotes"),
        (RULE.replace(", remedy: r", ""), "entry 1 of `rules`.*`remedy`"),
        (RULE.replace("match", "matches"), "unknown field `matches`"),
        (RULE + RULE, "`rules` stands twice.*line 3"),
        ("owners: [{owner: me}]", "entry 1 of `owners`.*replayer"),
        ("rule: []", "unknown field `rule`.*rules, owners"),
        ("- kind: k", "may have these lists"),
        ("rules: [", "line 2.*YAML"),
        ("[a]: b", "YAML"),
        ("rules: !!map a", "YAML"),
    ],
)
def test_a_mistake_names_file_entry_and_remedy(content, message, own_rules):
    own_rules.write_text(content)
    with pytest.raises(UsageError, match=f"^config/triage.yaml: .*{message}"):
        load_rules()


PARTS = ["a", "bc", " ", r"\.", r"\(", r"\d", r"\b", "[a(]", "[]|]", "(a|x)", "(?:b(c))", "|", ".", r"\x61", "(?!z)"]
QUANTIFIED = st.tuples(st.sampled_from(PARTS), st.sampled_from(["", "", "?", "*", "+", "{0,2}", "+?"])).map("".join)


@settings(max_examples=150)
@given(st.lists(QUANTIFIED, min_size=1, max_size=5).map("".join), st.data())
def test_the_prefilter_never_hides_a_match(expression, data):
    try:
        re.compile(expression)
    except re.error:
        return
    assert required_text(expression) in data.draw(st.from_regex(expression, alphabet=st.characters(codec="ascii")))


def test_ordinary_lines_do_not_pass_the_prefilter():
    ordinary = (
        b"05-19 13:02:51.077  9311  9350 E Service : error: the process failed to find a device (code 7)\n"
        b"2280: warning: glGetError(glEnable) = GL_INVALID_ENUM\n"
    )
    keywords = {pattern.keyword for pattern in gather(BytesIO(), load_rules(), "").mentions}
    assert list(lines_with(BytesIO(ordinary), keywords, OPENERS)) == []
