"""Spares the reader the lines that tell it nothing, and the floods that are read as columns.

Every log passes through it, whatever its size. It works on a block at a time, and asks `Shapes` once for each shape.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import starmap

import numpy as np

from analyzer.parsers.logs.block import Block, Mask, Numbers
from analyzer.parsers.logs.floods import FloodLines
from analyzer.parsers.logs.judged import Batch, Lines
from analyzer.parsers.logs.message_shapes import PlainError
from analyzer.parsers.logs.shape_table import ShapeTable
from analyzer.parsers.logs.shapes import Section, Shapes, Use
from analyzer.parsers.logs.storms import Errors
from analyzer.parsers.lookahead import one_ahead

MASKING_CONTEXT = 200  # lines that one secret can span: more than a PEM key has
_LONGEST_KNOWN = 300  # lines of a message


class Prefilter:
    def __init__(self, shapes: Shapes) -> None:
        self._table = ShapeTable(shapes)
        self._section = Section.LOG
        self._secret_lines = 0  # how far a secret may run on into the next block

    def batches(self, blocks: Iterable[tuple[int, bytes]], ahead: bool) -> Iterator[Batch]:
        """Each block is whole lines of UTF-8, with the number of its first."""
        split = starmap(Block.of, blocks)
        return (self._filter(Lines(block, self._table)) for block in (one_ahead(split) if ahead else split))

    def _filter(self, lines: Lines) -> Batch:
        use, begins = lines.use, lines.column("section")
        files = np.flatnonzero(begins)
        wanted = self._in_read_sections(lines, files, begins[files])
        self._read_secrets_whole(lines, wanted)
        if len(files):
            wanted &= ~_is_padding(lines, (begins > 0) & (use > Use.SKIP))
        is_whole = lines.is_standard & np.append(lines.is_standard[1:], False)
        errors = _drop_known_messages(lines, wanted, is_whole)
        spared = wanted & (use >= Use.SKIP) & is_whole
        # Where the reader's state may change.
        breaks = np.flatnonzero(wanted & ((use <= Use.FACT) | ~lines.is_standard))
        beginnings, turns = _telling_rows(lines, np.flatnonzero(wanted & lines.is_standard), breaks)
        telling = np.zeros_like(spared)
        telling[beginnings] = True
        unworded = turns[spared[turns] & ~telling[turns] & (use[turns] == Use.SKIP)]
        telling[turns] = True
        firsts, floods = _firsts_and_floods(lines, np.flatnonzero(spared & (use != Use.SKIP)), breaks, telling)
        spared[telling] = spared[firsts] = False
        rows = np.flatnonzero(wanted & ~spared)
        rows = _without_empty_files(rows, use[rows]) if len(files) else rows
        batch = lines.batch(rows, is_whole, unworded, errors, floods)
        ends_in_value = "value" in lines.block.shapes[-1]  # its name may follow
        return replace(batch, ends_in_secret=self._secret_lines > 0 or ends_in_value)

    def _read_secrets_whole(self, lines: Lines, wanted: Mask) -> None:
        """A secret of several lines is masked only if the reader has them all."""
        reaches = [(0, self._secret_lines), *((row, row + MASKING_CONTEXT) for row in lines.rows_with("opens_secret"))]
        for start, end in reaches:
            wanted[start:end], lines.use[start:end], lines.is_standard[start:end] = True, Use.ANYTHING, False
        self._secret_lines = max(0, reaches[-1][1] - len(lines.use))

    def _in_read_sections(self, lines: Lines, starts: Numbers, sections: Numbers) -> Mask:
        section = np.append(self._section, sections).astype(np.int8)
        self._section = section[-1]
        section = section.repeat(np.diff(starts, prepend=0, append=len(lines.use)))
        in_script = (section == Section.SCRIPT) & lines.column("read_in_script").view(np.bool_)
        return lines.is_heading | (section == Section.LOG) | in_script  # type: ignore[no-any-return]


def _drop_known_messages(lines: Lines, wanted: Mask, is_whole: Mask) -> Errors:
    """Of each banner and each plain error, leaves only the first line `wanted`. A banner's then `is_whole`."""
    use = lines.use
    bounds = np.flatnonzero(lines.is_standard | lines.is_heading)
    chosen = np.flatnonzero((np.diff(bounds) > 1) | (use.take(bounds[:-1]) == Use.TROUBLE))
    starts, ends = bounds[chosen], bounds[chosen + 1]
    is_logged = np.isin(use[starts], (Use.SKIP, Use.TROUBLE, Use.FIRST_OF_SHAPE)) & lines.is_standard[ends]
    is_file = lines.is_heading[starts] & ~wanted[starts] & (use[ends] == Use.END)
    chosen = np.flatnonzero((is_logged | is_file) & wanted[ends - 1] & (ends - starts <= _LONGEST_KNOWN))
    errors = {}
    for start, end in zip(starts[chosen].tolist(), ends[chosen].tolist(), strict=True):
        if isinstance(verdict := lines.message(start, end), PlainError):
            wanted[start + 1 : end], errors[start] = False, (end, verdict)
        elif verdict is not None and use[start] not in (Use.TROUBLE, Use.FIRST_OF_SHAPE):  # alone, those are errors
            wanted[start + 1 : end], is_whole[start] = False, lines.is_standard[start]
    return errors


def _firsts_and_floods(lines: Lines, rows: Numbers, breaks: Numbers, telling: Mask) -> tuple[Numbers, list[FloodLines]]:
    """Of rows that repeat one another, those that must be read, and the floods among the rest."""
    routine, facts, flooding = (
        rows[lines.use[rows] == use] for use in (Use.FIRST_OF_SHAPE, Use.FIRST_OF_WORDS, Use.FLOOD)
    )
    firsts, floods = [lines.unmet(_firsts(routine, lines.shape[routine]))], []
    codes = lines.column("flood", flooding)
    kinds = [lines.flood(flooding.compress(codes == code)) for code in np.flatnonzero(np.bincount(codes))]
    changes = [kind.changes() for kind in kinds]
    logs = np.sort(np.concatenate([breaks[lines.use[breaks] != Use.FACT], *changes]))
    for kind in kinds:
        is_read = (np.diff(logs.searchsorted(kind.rows, "right"), prepend=-1) != 0) | telling[kind.rows]
        firsts.append(kind.rows[is_read])
        if not is_read.all():
            floods.append(kind._replace(rows=kind.rows[~is_read], spans=kind.spans[..., ~is_read]))
    if len(facts):
        breaks = np.sort(np.append(breaks, logs))
        last_first = facts[::-1]
        words = zip(lines.block.texts(*lines.spans(last_first)[0]), breaks.searchsorted(last_first), strict=True)
        firsts.append(np.array(list(dict(zip(words, last_first, strict=True)).values())))
    return np.concatenate(firsts), floods


def _is_padding(lines: Lines, begins: Mask) -> Mask:
    """What `yarn logs` prints between one file's end and the next one's text, but for the names that change."""
    use, block = lines.use, lines.block
    padding: Mask = use == Use.PADDING
    rows = np.flatnonzero(padding)
    is_first = np.diff(rows, prepend=-2) != 1
    before = rows[is_first][is_first.cumsum() - 1] - 1  # the last line that is no padding
    padding[rows] = begins[before] & (before >= 0)
    headings = rows[lines.is_heading[rows]]
    padding[_firsts(headings, lines.shape[headings])] = False  # they show Hadoop's version
    if len(containers := np.flatnonzero((use == Use.CONTAINER) | (use == Use.ANYTHING))):
        names = np.array(block.lines(containers), object)
        previous = np.arange(-1, len(use) - 1)
        previous[rows[rows < len(use) - 1] + 1] = before[rows < len(use) - 1]
        later = containers[1:]
        padding[later] = (names[1:] == names[:-1]) & (use[previous[later]] == Use.END) & (use[later] == Use.CONTAINER)
    return padding


def _without_empty_files(rows: Numbers, use: Numbers) -> Numbers:
    """Those before which no log is still open. The first stays, as it shows that files' ends are marked."""
    is_closed = (use[:-2] == Use.END) | (use[:-2] == Use.CONTAINER)
    empty = np.flatnonzero(is_closed & (use[1:-1] == Use.FILE) & (use[2:] == Use.END))[1:]
    return np.delete(rows, np.append(empty + 1, empty + 2))


def _telling_rows(lines: Lines, rows: Numbers, breaks: Numbers) -> tuple[Numbers, Numbers]:
    """Of the logged messages: the first of each class and after other text, and those where the writer may change.

    A line of an unknown class is taken for the work of whoever wrote the last line of a known one.
    """
    logs = np.append(0, rows.searchsorted(breaks[~lines.is_standard[breaks]]))
    writer = lines.column("writer", rows)
    known = np.flatnonzero(writer)
    unknown = np.append(0, rows.searchsorted(breaks[lines.column("writer", breaks) == 0]))
    turns = np.append(np.flatnonzero(np.diff(writer[known])) + 1, known.searchsorted(unknown))
    beginnings = np.append(rows[logs[logs < len(rows)]], _firsts(rows, lines.column("logger", rows)))
    return beginnings, rows[known[turns[turns < len(known)]]]


def _firsts(rows: Numbers, keys: Numbers) -> Numbers:
    """The first row of each key, which is a small number."""
    firsts = np.full(keys.max(initial=0) + 1, -1)
    firsts[keys[::-1]] = rows[::-1]
    return firsts[firsts >= 0]
