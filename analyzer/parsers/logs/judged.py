"""A block's lines with the verdicts on their shapes, and what is handed to the reader of those that are wanted."""

from collections.abc import Iterator

import numpy as np

from analyzer.frozen import frozen
from analyzer.parsers.logs.block import Block, Mask, Numbers
from analyzer.parsers.logs.floods import FloodLines
from analyzer.parsers.logs.message_shapes import Idle, PlainError
from analyzer.parsers.logs.phrases import Listener
from analyzer.parsers.logs.record import Record
from analyzer.parsers.logs.shape_table import ShapeTable
from analyzer.parsers.logs.shapes import Use
from analyzer.parsers.logs.storms import Errors, thinned

KnownLine = tuple[Record, tuple[Listener, ...]]


@frozen
class Batch:
    """What is left of a block."""

    numbers: list[int]
    lines: list[str]
    runs: list[list[str] | None]  # for each line, the bare frames of a trace, or the counters, that follow it
    known: dict[int, KnownLine]  # by number, those of the lines that need no taking apart
    floods: list[FloodLines]
    ends_in_secret: bool = False  # or it may


class Lines:
    def __init__(self, block: Block, table: ShapeTable) -> None:
        self.block, self._table = block, table
        self.shape = table.places_of(block)
        self.use, self.is_heading = self.column("use"), self.column("is_heading").view(np.bool_)
        self.is_standard = (table.columns["logger"] > 0).take(self.shape)

    def column(self, name: str, rows: Numbers | slice = slice(None)) -> Numbers:
        return self._table.columns[name].take(self.shape[rows])

    def rows_with(self, flag: str) -> Numbers:
        """Of a flag that most logs never have."""
        return np.flatnonzero(self.column(flag) if self._table.columns[flag].any() else [])

    def spans(self, rows: Numbers) -> Numbers:
        """By span, the starts and the ends in the block. The rows' verdicts have equally many."""
        verdicts, shape = self._table.verdicts, self.shape[rows]
        shapes = np.flatnonzero(np.bincount(shape))
        spans = np.array([verdicts[each].spans for each in shapes], np.int64).reshape(len(shapes), -1, 2)
        return spans.transpose(1, 2, 0).take(shapes.searchsorted(shape), axis=2) + self.block.starts[rows]

    def flood(self, rows: Numbers) -> FloodLines:
        flood = self._table.verdicts[self.shape[rows[0]]].flood
        assert flood
        return FloodLines(flood, self.block, rows, self.spans(rows))

    def unmet(self, rows: Numbers) -> Numbers:
        """Those whose shapes no earlier call was asked about."""
        met, shapes = self._table.met, self.shape[rows].tolist()
        rows = rows[[shape not in met for shape in shapes]]
        met.update(shapes)
        return rows

    def message(self, start: int, end: int) -> Idle | PlainError | None:
        return self._table.message(self.block, self.shape, start, end)

    def batch(
        self, rows: Numbers, is_whole: Mask, unworded: Numbers, errors: Errors, floods: list[FloodLines]
    ) -> Batch:
        """Of the `unworded` rows only the layout's fields are wanted, which spares the masking of their messages."""
        rows, records = thinned(self.block, errors, rows)
        texts, use = self.block.lines(rows), self.use[rows]
        for at, shape in zip(rows.searchsorted(unworded).tolist(), self.shape[unworded].tolist(), strict=True):
            if fields := self._table.verdicts[shape].fields:
                texts[at] = texts[at][: fields.message_start]
        for at in rows.searchsorted([record.number - self.block.first_number for record in records]).tolist():
            texts[at] = ""  # it is known to hold no secret
        follows_like = np.append(False, (np.diff(use) == 0) & (np.diff(rows) == 1))[: len(rows)]
        heads = np.flatnonzero(~(((use == Use.FRAME) | (use == Use.COUNTER)) & follows_like))
        ends = np.append(heads[1:], len(rows))
        runs: list[list[str] | None] = [None] * len(heads)
        for at in np.flatnonzero(ends[: len(heads)] - heads > 1).tolist():
            runs[at] = texts[heads[at] + 1 : ends[at]]
        whole = np.flatnonzero(is_whole[rows])
        by_number = dict(self._known(rows[whole], [texts[at] for at in whole.tolist()])) if len(whole) else {}
        by_number |= {record.number: (record, ()) for record in records}
        numbers = (rows[heads] + self.block.first_number).tolist()
        return Batch(numbers, [texts[at] for at in heads.tolist()], runs, by_number, floods)

    def _known(self, rows: Numbers, texts: list[str]) -> Iterator[tuple[int, KnownLine]]:
        numbers, times = (rows + self.block.first_number).tolist(), self.block.times(rows).to_list()
        verdicts = map(self._table.verdicts.__getitem__, self.shape[rows].tolist())
        for number, text, time, verdict in zip(numbers, texts, times, verdicts, strict=True):
            if verdict.fields:
                yield number, (verdict.fields.record(number, text, time), verdict.listeners)
