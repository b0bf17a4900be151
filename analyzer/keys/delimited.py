"""Where the key lies in delimited text, judged from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import polars as pl

from analyzer.errors import UnreadableInputError
from analyzer.frozen import frozen
from analyzer.patterns import regex
from analyzer.units import counted, listed

# In order of trust: the first two are never part of a value.
DELIMITERS = {"\x01": "Ctrl-A", "\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
_JUDGED_ROWS = 200
_ROWS_ABOVE_HEADER = 20
_REGULAR = 0.8  # of the rows have the same number of fields, under the true delimiter
_NUMBER = regex(r"\s{0,40}[-+]?[.,]?\d[\d.,:/ T+-]{0,60}\s{0,40}")  # or a date
_NAME = regex(r"\s*[^\W\d][\w .()%#/-]{0,80}")


@frozen
class Layout:
    delimiter: str
    quoted: bool
    position: int = 0
    header: tuple[str, ...] | None = None
    rows_above: int = 0  # of the data, blank ones aside

    @property
    def description(self) -> str:
        name = DELIMITERS.get(self.delimiter, repr(self.delimiter))
        return f"column {self.position + 1} of {name}-separated text with {'a' if self.header else 'no'} header"

    @property
    def _field(self) -> str:
        bare = rf"[^\x{ord(self.delimiter):02x}\n]*"
        return rf'(?:"(?:[^"]|"")*"|{bare})' if self.quoted else bare

    def rows(self, block: str) -> pl.Series:
        """Without the blank ones, and those of delimiters alone."""
        text, between = pl.Series([block]), rf"\x{ord(self.delimiter):02x}"
        if self.quoted and '"' in block:
            rows = text.str.extract_all(rf"{self._field}(?:{between}{self._field})*\n").explode().str.strip_suffix("\n")
        else:
            rows = text.str.split("\n").explode()
        return rows.filter(rows.str.contains(rf"[^\s{between}]"))

    def cells(self, rows: pl.Series, position: int) -> pl.Series:
        """Null in a row that is too short."""
        if not self.quoted or not rows.str.contains('"', literal=True).any():
            return rows.str.split_exact(self.delimiter, position).struct[position]
        between = rf"\x{ord(self.delimiter):02x}"
        cells = rows.str.extract(rf"^(?:{self._field}{between}){{{position}}}({self._field})(?:{between}|$)")
        inside = cells.str.extract(r'(?s)^"(.*)"$').str.replace_all('""', '"', literal=True)
        return inside.fill_null(cells) if inside.null_count() else inside

    def table(self, head: str) -> list[list[str]]:
        cell = re.compile(rf"({self._field})(?:\x{ord(self.delimiter):02x}|\Z)")
        return [
            [_unquoted(text) for text in cell.findall(row + self.delimiter)[:-1]]
            for row in islice(self.rows(head), _JUDGED_ROWS)
        ]


def position_of(column: str, names: Sequence[str]) -> int | None:
    """By its name, however its words are joined or capitalised, and with or without Hive's table before it."""
    for spelt in (str.strip, _letters, lambda name: _letters(name.rpartition(".")[2])):
        places = [place for place, name in enumerate(names) if spelt(name) == spelt(column) != ""]
        if len(places) > 1:
            raise UnreadableInputError(f"has {len(places)} columns called {column!r}: give a position from 1")
        if places:
            return places[0]
    return None


def layout_of(head: str, column: str, delimiter: str | None) -> Layout:
    by_name = not column.isdecimal()
    # A line of one key may hold spaces, so they part fields only when a field other than the first is wanted.
    candidates = [delimiter] if delimiter else [each for each in DELIMITERS if each != " " or column != "1"]
    plain = _likeliest(head, candidates)
    table = plain.table(head)
    width = _usual_width(table)[0]
    if by_name:
        for row, cells in enumerate(table[:_ROWS_ABOVE_HEADER]):
            if (len(cells) > 1 or width == 1) and (position := position_of(column, cells)) is not None:
                return Layout(plain.delimiter, plain.quoted, position, tuple(cells), row + 1)
    header_row = _header_row(table, width)
    if by_name:
        known = "it has no header" if header_row is None else f"its columns are {listed(table[header_row], 12)}"
        raise UnreadableInputError(f"has no column called {column!r}: {known}. A position from 1 will do too")
    if not 1 <= int(column) <= width:
        raise UnreadableInputError(f"has no column {column}: its rows have {counted(width, 'column')}, counted from 1")
    if header_row is None:
        titles = next((row for row, cells in enumerate(table[:_ROWS_ABOVE_HEADER]) if not _is_title(cells, width)), 0)
        return Layout(plain.delimiter, plain.quoted, int(column) - 1, None, titles)
    return Layout(plain.delimiter, plain.quoted, int(column) - 1, tuple(table[header_row]), header_row + 1)


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def _is_title(cells: list[str], width: int) -> bool:
    """A spreadsheet pads one with empty cells. Of two columns, that may as well be a record."""
    return len(cells) == 1 < width or (width > 2 and not any(cells[1:]))


def _usual_width(table: list[list[str]]) -> tuple[int, float]:
    """And the share of the rows that have it, titles aside."""
    first = next((row for row, cells in enumerate(table[:_ROWS_ABOVE_HEADER]) if len(cells) > 1), 0)
    widths = Counter(map(len, table[first if 2 * first <= len(table) else 0 :]))
    width, rows = max(widths.items(), key=lambda item: item[::-1], default=(1, 0))
    return width, rows / max(widths.total(), 1)


def _likeliest(head: str, candidates: list[str]) -> Layout:
    judged = []
    for delimiter in candidates:
        # Hadoop and Hive quote nothing, so in their files a quote is only text unless it wraps a whole field.
        edge = re.escape(delimiter)
        quoted = delimiter in ",;" or re.search(rf'(?m)(?:^|{edge})"[^"\n]*"(?:{edge}|$)', head) is not None
        layout = Layout(delimiter, quoted)
        width, regular = _usual_width(layout.table(head))
        if width > 1 and (delimiter in "\x01\t" or regular >= _REGULAR):
            judged.append(((delimiter in "\x01\t", delimiter != " ", regular), layout))
    return max(judged, key=lambda each: each[0])[1] if judged else Layout(candidates[0], head.startswith('"'))


def _header_row(table: list[list[str]], width: int) -> int | None:
    """The first full row, if it is all names, and differs in kind from what stands below it."""
    full = (row for row, cells in enumerate(table) if 2 * sum(map(bool, cells)) > width or len(table) == 1)
    row = next(full, None)
    if row is None or not all(_NAME.fullmatch(cell) or not cell for cell in table[row]):
        return None
    below = [cells for cells in table[row + 1 :] if len(cells) == len(table[row])]
    columns = [(name, values) for name, *values in zip(table[row], *below, strict=True) if name and values]
    if any(name in values[:_ROWS_ABOVE_HEADER] and values.count(name) > 1 for name, values in columns):
        return None
    of_numbers = any(2 * sum(bool(_NUMBER.fullmatch(each)) for each in values) > len(values) for _, values in columns)
    repeating = any(2 * len(set(values)) <= len(values) and name not in values for name, values in columns)
    return row if of_numbers or repeating else None
