"""Messages that a log can hold by the hundred thousand, kept as columns and never as one object each."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from analyzer.parsers.logs.block import Block, Numbers
from analyzer.parsers.logs.record import Origin, Record

Thinning = Callable[[pl.DataFrame], pl.DataFrame]

_COLUMNS = {"line": pl.Int64(), "time": pl.Int64(), "text": pl.String(), "context": pl.Int64()}


class Flood(NamedTuple):
    name: str
    is_number: tuple[bool, ...]  # for each of its pattern's groups
    is_heard_anew: bool  # wherever its groups of text change


class FloodLines(NamedTuple):
    flood: Flood
    block: Block
    rows: Numbers
    spans: Numbers  # for each group, where it starts and ends in each row

    def changes(self) -> Numbers:
        """The rows that must be heard because their text is not the last one's."""
        if not self.flood.is_heard_anew:
            return self.rows[:0]
        spans = self.spans[~np.array(self.flood.is_number)]
        texts = np.array(self.block.texts(spans[0, 0], spans[-1, 1]), object)
        changes: Numbers = self.rows[np.append(True, texts[1:] != texts[:-1])]
        return changes


def _column(number: int) -> str:
    return f"group_{number}"


def group(number: int) -> pl.Expr:
    """What a group of the flood's pattern matched: an integer for `<n>`, and else text."""
    return pl.col(_column(number))


def highest(value: pl.Expr, per: pl.Expr) -> Thinning:
    """Keeps the first line with the highest value."""
    return lambda rows: rows.filter(value == value.max().over(per)).filter(per.is_first_distinct())


class Floods:
    """Each row has its `line`, `time` and `text`, its pattern's groups, and the number of its `context`."""

    def __init__(self) -> None:
        self.contexts: list[tuple[Origin, str | None]] = []  # whose log it was, and the job last named
        # Applied block by block, so that memory stays flat, and before `time` and `text` are read.
        self.thinnings: dict[str, Thinning] = {}
        self.unquoted: set[str] = set()  # of which only the groups are wanted
        self._context_starts: list[int] = []
        self._rows: dict[Flood, list[tuple[Any, ...]]] = defaultdict(list)
        self._frames: dict[str, list[pl.DataFrame]] = defaultdict(list)

    def enter_context(self, line: int, origin: Origin, job_id: str | None) -> None:
        if not self.contexts or self.contexts[-1] != (origin, job_id):
            self.contexts.append((origin, job_id))
            self._context_starts.append(line)

    def add_line(self, flood: Flood, record: Record, groups: tuple[str, ...]) -> None:
        values = [int(text) if is_number else text for text, is_number in zip(groups, flood.is_number, strict=True)]
        self._rows[flood].append((record.number, record.time, record.whole_text, len(self.contexts) - 1, *values))

    def add_block(self, lines: FloodLines) -> None:
        """Once the reader has seen the other lines of the block."""
        (name, is_number, _), block, rows, spans = lines
        numbers = rows + block.first_number
        context = np.searchsorted(self._context_starts, numbers, side="right") - 1
        groups = {
            _column(at + 1): (block.integers if is_number[at] else block.texts)(*span) for at, span in enumerate(spans)
        }
        frame = self._thinned(name, pl.DataFrame({"line": numbers, "context": context, **groups}))
        if name not in self.unquoted:
            rows = frame["line"].to_numpy() - block.first_number
            texts = block.texts(block.starts[rows], block.starts[rows + 1] - 1)
            frame = frame.hstack([block.times(rows).alias("time"), pl.Series("text", texts, pl.String)])
        self._frames[name].append(frame)

    def take(self, name: str) -> pl.DataFrame | None:
        """In order of line. None if there was no such line."""
        frames = self._frames.pop(name, [])
        for flood in [flood for flood in self._rows if flood.name == name]:
            groups = {_column(at + 1): pl.Int64() if each else pl.String() for at, each in enumerate(flood.is_number)}
            frames.append(pl.DataFrame(self._rows.pop(flood), schema=_COLUMNS | groups, orient="row"))
        return self._thinned(name, pl.concat(frames, how="diagonal").sort("line")) if frames else None

    def _thinned(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        return self.thinnings[name](rows) if name in self.thinnings else rows
