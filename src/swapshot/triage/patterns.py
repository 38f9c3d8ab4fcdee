"""Regular expressions that know a word which every match holds, so that most of a log need not be searched."""

import re

from swapshot.triage.lines import Line, shape_of

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]*\}|.", re.DOTALL)
_TOO_SUBTLE = re.compile(r"\\[xuUN0-9]|\(\?[a-z]*[x#]")  # character codes, verbose mode and comments


class Pattern:
    def __init__(self, expression: str) -> None:
        self.regex = re.compile(expression)
        self.keyword = shape_of(required_text(expression).encode())

    def search(self, line: Line) -> re.Match[str] | None:
        """`^` means the start of the message, yet the expression may also speak of the prefix."""
        if self.keyword not in line.keywords:
            return None
        found = self.regex.search(line.message)
        return found if found or line.whole == line.message else self.regex.search(line.whole)


def required_text(expression: str) -> str:
    """The longest plain text outside all groups, or nothing if no text is certain."""
    if _TOO_SUBTLE.search(expression):
        return ""
    runs, depth = [""], 0
    for token in _TOKEN.findall(expression):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            return ""
        if token[0] in "?*{":
            runs[-1] = runs[-1][:-1]
        if depth or not _is_plain(token):
            runs.append("")
        else:
            runs[-1] += token[-1]
    return max(runs, key=len)


def _is_plain(token: str) -> bool:
    if not token.isascii():
        return False
    return not token[-1].isalpha() if token[0] == "\\" else token[0] not in "()[{.^$*+?"
