"""Avro's binary encoding: bare records, which only the schema on the file's second line can tell apart."""

import io
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import orjson

from analyzer import limits
from analyzer.parsers.documents import MALFORMED
from analyzer.parsers.history.events import WITHOUT_COUNTERS, Event, Rows, pack_counters
from analyzer.parsers.history.layouts import HOLE, Layouts, Varints
from analyzer.parsers.history.lockstep import (
    LIST_HOLE,
    TEXT_HOLE,
    TOP_BITS,
    Block,
    Example,
    Lockstep,
    Numbers,
    bytes_through,
    is_large,
)
from analyzer.parsers.history.schema import Step, check_bounded, counters_schema, steps_by_opening
from analyzer.parsers.history.sections import Section, filled
from analyzer.parsers.text import places_of
from analyzer.patterns import regex

Decoded = tuple[str, dict[str, Any], int]  # an event's type and fields, and where it ends

_STRING, _INTEGER, _COUNTERS, _INTEGERS, _NULL_OR_STRING, _NULL_OR_COUNTERS = map(int, Step)
_TWELVE_INTEGERS_OR_NONE = regex(rb"\0|\x18(?:[\x80-\xff]{0,4}+[\x00-\x7f]){12}+\0")
_LANES = ((0x007F007F007F007F, 1), (0x00003FFF00003FFF, 2), (0x000000000FFFFFFF, 4))


class Decoder:
    """`plain` decodes any event. `quick` gives the same for the usual ones, and None for the rest."""

    def __init__(self, schema_line: bytes) -> None:
        import fastavro

        schema = orjson.loads(schema_line)
        check_bounded(schema, {})
        self._fastavro = fastavro
        self._schema = fastavro.parse_schema(schema)
        self._counters_schema = counters_schema(schema)
        self._steps = steps_by_opening(schema)
        self._layouts = Layouts(Varints, self.encode(HOLE, "long"))

    def plain(self, data: bytes, position: int) -> Decoded:
        record, end = self.read(data, position, handle_unicode_errors="replace")
        kind, fields = record["type"], record["event"]
        learns = data[position : position + 2] in self._steps
        pack_counters(kind, fields, self._layouts if learns else None, self._encode_counters)
        return kind, fields, end

    def read(self, data: bytes, position: int, **options: Any) -> tuple[Any, int]:
        stream = io.BytesIO(data)
        stream.seek(position)
        return self._fastavro.schemaless_reader(stream, self._schema, None, **options), stream.tell()

    def quick(self, data: bytes, position: int) -> Decoded | None:
        known = self._steps.get(data[position : position + 2])
        if known is None:
            return None
        kind, steps = known
        try:
            fields, end = self._fields(kind, steps, data, position + 2)
        except (IndexError, ValueError):
            return None
        return (kind, fields, end) if end <= len(data) else None

    def _fields(self, kind: str, steps: list[tuple[str, int]], data: bytes, at: int) -> tuple[dict[str, Any], int]:
        """Raises ValueError at anything unusual. Most fields take no call, since a fleet has millions of them."""
        fields: dict[str, Any] = {}
        for name, step in steps:
            if step >= _NULL_OR_STRING:
                branch, at = data[at], at + 1
                if not branch:
                    fields[name] = None
                    continue
                if branch != 2:
                    raise ValueError(branch)
                step = _STRING if step == _NULL_OR_STRING else _COUNTERS
            if step <= _INTEGER:
                number, at = data[at], at + 1
                if number > 127:
                    number, at = _varint(data, at - 1)
                if step == _INTEGER:
                    fields[name] = ~(number >> 1) if number & 1 else number >> 1
                elif number & 1:
                    raise ValueError(number)
                else:
                    start, at = at, at + (number >> 1)
                    fields[name] = data[start:at].decode()
            elif step == _INTEGERS and (splits := _TWELVE_INTEGERS_OR_NONE.match(data, at)):
                at = splits.end()
            elif step == _COUNTERS and (counters := self._layouts.match(kind, data, at, kind not in WITHOUT_COUNTERS)):
                fields[name], at = counters
            else:
                raise ValueError(name)
        return fields, at

    def _encode_counters(self, record: Any) -> bytes:
        return self.encode(record, self._counters_schema)

    def encode(self, value: Any, schema: Any = None) -> bytes:
        stream = io.BytesIO()
        self._fastavro.schemaless_writer(stream, schema or self._schema, value)
        return stream.getvalue()


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Of at most eight bytes, and where it ends."""
    number = 0
    for shift in (0, 7, 14, 21, 28, 35, 42, 49):
        byte, at = data[at], at + 1
        if byte < 128:
            return number + (byte << shift), at
        number += (byte - 128) << shift
    raise ValueError(number)


class _Columns:
    """The encoding, for `Lockstep`."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self.number_hole, self.text_hole = decoder.encode(HOLE, "long"), decoder.encode(TEXT_HOLE, "string")
        self.list_hole = decoder.encode(LIST_HOLE, {"type": "array", "items": "long"})

    def decode(self, block: Block, at: int) -> Example | None:
        record = self._decoder.read(block.data, at, return_record_name=True)[0]
        name, fields = record["event"]
        return record["type"], fields, lambda other: self._decoder.encode(record | {"event": (name, other)})

    def number_lengths(self, block: Block, at: Numbers) -> Numbers:
        stops = ~block.words(at) & TOP_BITS
        return np.where(stops != 0, bytes_through(stops), -1)

    def numbers(self, block: Block, at: Numbers, lengths: Numbers) -> Numbers:
        lanes = block.words(at) & (~np.uint64(0) >> (64 - 8 * lengths).astype(np.uint64))
        for mask, width in _LANES:  # closes the gap that each byte's top bit leaves
            lanes = (lanes & mask) | (lanes & mask << 8 * width) >> width
        zigzag = lanes.astype(np.int64)
        return (zigzag >> 1) ^ -(zigzag & 1)  # type: ignore[no-any-return]

    def list_lengths(self, rows: Numbers) -> Numbers:
        """Its size in one byte, so many numbers, and a zero."""
        text, sizes, starts = rows.ravel(), rows[:, 0], np.arange(0, rows.size, rows.shape[1])
        stops = np.append(np.flatnonzero(text < 128), rows.size - 1)
        last = stops.take(stops.searchsorted(starts) + sizes // 2 + 1, mode="clip")
        whole = (sizes > 0) & (sizes & 0x81 == 0) & (text[last - 1] < 128) & (text[last] == 0)
        return np.where(whole & (last - starts < rows.shape[1] - 1), last - starts + 1, -1)

    def text_spans(self, block: Block, at: Numbers, width: int) -> tuple[Numbers, Numbers]:
        prefixes = self.number_lengths(block, at)
        return at + prefixes.clip(0), np.where(prefixes > 0, self.numbers(block, at, prefixes.clip(1)), -1)


_decoder_for = lru_cache(maxsize=8)(Decoder)


def binary_events(section: Section, losses: list[str], at_once: bool) -> Iterator[Event | Rows]:
    """`at_once`: a large block's common events may come as `Rows`, before its others."""
    data = filled(section.chunks, b"")
    position = data.find(b"\n", 0, limits.MIB) + 1
    if data[:position].endswith(b"\r\n"):
        losses.append("a binary history that was saved as text, which destroys it: fetch it with hdfs dfs -get")
        return
    try:
        decoder = _decoder_for(data[:position])
    except Exception:  # fastavro's errors share no base
        losses.append("the history's schema is cut short or damaged")
        return
    lockstep, offset = Lockstep(_Columns(decoder)), 0
    while True:
        found = list(lockstep.decode(block := Block(data), _task_starts(block))) if at_once and is_large(data) else []
        events, runs, position = _walk(decoder, data, position, found, offset)
        for rows in found:
            if rows := rows.where(np.searchsorted(runs, rows.starts, side="right") % 2 == 1):
                yield replace(rows, starts=rows.starts + offset)
        yield from events
        # The next event may only lack bytes that the next block brings.
        rest, offset = data[position:], offset + position
        if len(rest) >= limits.RECORD_BYTES or len(data := filled(section.chunks, rest)) == len(rest):
            break
        position = 0
    if rest.strip():
        losses.append("the history is cut short or damaged in the middle of an event")


def _task_starts(block: Block) -> Numbers:
    """A task's event has its type, its record's number and the length of the task's ID before that ID."""
    starts = np.array(places_of(b"task_", block.data), np.int64) - 3
    return starts[starts >= 0]


def _walk(
    decoder: Decoder, data: bytes, position: int, found: list[Rows], offset: int
) -> tuple[list[Event], list[int], int]:
    """Goes from event to event, since only that tells a true start from bytes that look like one.

    Returns the events that it had to decode, the bounds of the runs of `found` that it leapt, and where it stopped.
    """
    run_ends = _run_ends(found) if found else {}
    events: list[Event] = []
    runs, quick = [], decoder.quick
    while position < len(data):
        if end := run_ends.get(position):
            runs += [position, end]
        else:
            try:
                kind, fields, end = quick(data, position) or decoder.plain(data, position)
            except (EOFError, MemoryError, *MALFORMED):
                break
            events.append((kind, fields, None, offset + position))
        position = end
    return events, runs, position


def _run_ends(found: list[Rows]) -> dict[int, int]:
    """For each event's start, the end of the last one that follows it without a gap."""
    starts, ends = np.concatenate([rows.starts for rows in found]), np.concatenate([rows.ends for rows in found])
    order = np.argsort(starts)
    starts, ends = starts[order], ends[order]
    lasts = np.flatnonzero(np.append(ends[:-1] != starts[1:], True))
    return dict(zip(starts.tolist(), ends[lasts[np.searchsorted(lasts, range(len(starts)))]].tolist(), strict=True))
