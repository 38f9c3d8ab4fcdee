"""Users' text as text: on a terminal, in a shell command, in a spreadsheet and in Markdown."""

import re
from collections.abc import Container, Iterable, Sequence

# Control characters, those that turn text round or break its line, and those that XML forbids.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*\[\]|~#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")
# Code that can do no harm even where a reader takes the backticks for text.
_CODE = re.compile(r"(?<![^\s(])(`[\w./=,+-][\w ./=,+:-]*`)(?![^\s.,:;)])")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def is_utf8(name: str) -> bool:
    """Python gives the other bytes of a file name or an argument as surrogates."""
    return not re.search("[\udc80-\udcff]", name)


def printable(text: str) -> str:
    """One line in which control characters are spelt out."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def printable_lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs()) for line in text.split("\n"))


def guarded(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def markdown_text(text: str) -> str:
    """For the middle of a line or a table's cell."""
    return _MARKUP.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)


def markdown_sentence(text: str) -> str:
    """Like `markdown_text`, for our own messages, in which backticks mark a command or a key."""
    return "".join(part if index % 2 else markdown_text(part) for index, part in enumerate(_CODE.split(text)))


def markdown_code(lines: Iterable[str]) -> str:
    text = printable_lines("\n".join(lines))
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", text)])))
    return f"{fence}\n{text}\n{fence}"


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]], sentences: Container[str] = ()) -> str:
    """`sentences` names the columns that hold our own messages."""
    escapes = [markdown_sentence if column in sentences else markdown_text for column in header]
    cells = ([escape(str(value)) for escape, value in zip(escapes, row, strict=True)] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))
