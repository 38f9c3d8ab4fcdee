"""Change the cases table as a careful person would: all that is not meant to change stays byte for byte."""

import re
from collections import defaultdict
from collections.abc import Mapping

from swapshot.corpus.cells import key_of
from swapshot.corpus.table import Table, TableRow

Cells = Mapping[str, str | int | float]  # by column

_DECIMAL_COLUMNS = ("threshold", "tile_threshold", "timeout")


class TableEdit:
    def __init__(self, table: Table) -> None:
        self.table = table
        self._columns = list(table.columns)
        self._changed: dict[int, Cells] = {}  # these two by a row's first line
        self._copies: dict[int, list[Cells]] = defaultdict(list)
        self._appended: list[tuple[str, Cells]] = []
        self._newline = _line_end(table.lines[table.header_line - 1]) or "\n"
        self._decimal_mark = _decimal_mark(table)

    def change(self, row: TableRow, cells: Cells) -> None:
        self._changed[row.line] = self._with_columns(cells)

    def copy(self, row: TableRow, cells: Cells) -> None:
        """Put a copy of the row as it was below it, with these cells changed."""
        self._copies[row.line].append(self._with_columns(cells))

    def append(self, cells: Cells, comment: str = "") -> None:
        self._appended.append((comment, self._with_columns(cells)))

    def text(self) -> str:
        lines = self._lines_with_new_columns()
        for row in self.table.rows:
            if row.line in self._changed or row.line in self._copies:
                span = slice(row.line - 1, row.last_line)
                old = "".join(lines[span])
                end = _line_end(old)
                versions = [self._changed.get(row.line, {}), *self._copies.get(row.line, [])]
                new = (end or self._newline).join(self._row(old.removesuffix(end), cells) for cells in versions)
                lines[span] = [new + end] + [""] * (row.last_line - row.line)
        text = "".join(lines)
        if self._appended and not _line_end(text):
            text += self._newline
        added = []
        for comment, cells in self._appended:
            added += [f"# {' '.join(comment.split())}"] if comment else []
            added.append(self._row(self.table.separator * (len(self._columns) - 1), cells))
        return text + "".join(line + self._newline for line in added)

    def _with_columns(self, cells: Cells) -> Cells:
        """Add the columns that these cells need. An empty cell needs none."""
        self._columns += [column for column, value in cells.items() if value != "" and column not in self._columns]
        return {column: value for column, value in cells.items() if column in self._columns}

    def _lines_with_new_columns(self) -> list[str]:
        """Only the header grows, wherever it is repeated: a row may be shorter than it."""
        lines = list(self.table.lines)
        if added := "".join(self.table.separator + column for column in self._columns[len(self.table.columns) :]):
            inside_rows = {number for row in self.table.rows for number in range(row.line, row.last_line + 1)}
            for number, line in enumerate(self.table.lines, 1):
                if number == self.table.header_line or (number not in inside_rows and self._is_header(line)):
                    lines[number - 1] = line.rstrip("\r\n") + added + _line_end(line)
        return lines

    def _is_header(self, line: str) -> bool:
        return [key_of(field.strip().strip('"')) for field in self._fields(line)] == self.table.columns

    def _fields(self, text: str) -> list[str]:
        """A row's cells as they are written, with their quotes and spaces."""
        separator = self.table.separator
        return re.findall(rf'( *"(?:[^"]|"")*"|[^{separator}]*){separator}', text + separator)

    def _row(self, text: str, cells: Cells) -> str:
        fields = self._fields(text)
        if cells:
            fields += [""] * (len(self._columns) - len(fields))
        for column, value in cells.items():
            fields[self._columns.index(column)] = self._written(value)
        return self.table.separator.join(fields)

    def _written(self, value: str | int | float) -> str:
        if isinstance(value, float):
            value = f"{value:.15f}".rstrip("0").rstrip(".").replace(".", self._decimal_mark)
        text = str(value)
        return '"' + text.replace('"', '""') + '"' if set(text) & {self.table.separator, '"', "\r", "\n"} else text


def _line_end(text: str) -> str:
    return text[len(text.rstrip("\r\n")) :]


def _decimal_mark(table: Table) -> str:
    """The one that its numbers have. Before there are any, semicolons tell of a spreadsheet that wants commas."""
    cells = (pair for row in table.rows for pair in zip(table.columns, row.cells, strict=False))
    marks = (mark for column, cell in cells if column in _DECIMAL_COLUMNS for mark in ",." if mark in cell)
    return next(marks, "," if table.separator == ";" else ".")
