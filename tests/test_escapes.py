import html
import re
import subprocess

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from swapshot.escapes import (
    markdown_code,
    markdown_sentence,
    markdown_table,
    printable,
    printable_lines,
)
from swapshot.host.shell import shell_word

MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()!|~#$@<>&'\" aé:/\n\r\t\x1b\u202e", "```", "&lt;", "<b>", "<http://a>"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1).map("".join)


@given(TEXTS)
def test_a_markdown_cell_stays_text(text):
    cell = MARKDOWN.render(markdown_table(["h"], [[text]])).partition("<td>")[2].partition("</td>")[0]
    assert "<" not in cell
    assert html.unescape(cell) == printable(text).strip()


@given(st.lists(st.one_of(TEXTS, st.just(" `a_ b` "))).map("".join))
def test_a_sentence_gets_code_and_no_other_markup(text):
    table = MARKDOWN.render(markdown_table(["h"], [[text]], sentences=["h"]))
    cell = re.sub("</?code>", "`", table.partition("<td>")[2].partition("</td>")[0])
    assert "<" not in cell
    assert html.unescape(cell) == printable(text).strip()


def test_the_commands_in_a_sentence_are_code():
    rendered = MARKDOWN.renderInline(markdown_sentence("Set `target_call`, or use `swapshot run -j 1`. `<b>`"))
    assert rendered == "Set <code>target_call</code>, or use <code>swapshot run -j 1</code>. `&lt;b&gt;`"


@given(TEXTS)
def test_nothing_leaves_a_markdown_code_block(text):
    (block,) = MARKDOWN.parse(markdown_code([text]))
    assert block.content == printable_lines(text) + "\n"


@given(TEXTS)
def test_a_shell_word_is_printable_and_arrives_whole(text):
    word = shell_word(text)
    assert word.isprintable()
    assert subprocess.check_output(["bash", "-c", f"printf %s {word}"]) == text.encode()
