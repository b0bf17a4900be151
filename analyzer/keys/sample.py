"""Counts one column of a sample, a block at a time."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TextIO

import orjson
import polars as pl

from analyzer import limits
from analyzer.errors import MrDoctorError, UnreadableInputError
from analyzer.keys.delimited import layout_of, position_of
from analyzer.keys.result import KeyType
from analyzer.parsers.text import open_text
from analyzer.patterns import regex
from analyzer.sources.source import Source
from analyzer.sources.streams import cause_of, damage_of
from analyzer.units import counted, listed

BLOCK_CHARACTERS = 8 * limits.MIB
KEPT_BYTES = 16 * limits.MIB  # of distinct keys, about half a million; beyond that the rarer half is forgotten
_HEAD_CHARACTERS = 256 * 1024
_LINES_IN_A_FIELD = 100
_OTHER_FORMATS = regex(rb"(?P<ORC>ORC[\0-\x1f])|(?P<Avro>Obj\x01)|(?P<SequenceFile>SEQ[\x01-\x06])")
_JSON_LINES = regex(r'(?:(?:#|//|```).{0,500}+\n\s{0,99}+){0,20}+\s{0,99}+\{\s{0,99}+["}]')
_NOT_FINITE = "NaN|-?Infinity"
_HIDDEN = regex(r"(?:^|/)[_.][^/]*\Z")  # as FileInputFormat has it: _SUCCESS, _metadata
_NOTHING = pl.DataFrame(schema={"key": pl.String, "records": pl.Int64})


@dataclass
class Sample:
    path: str  # of its first file
    counts: pl.DataFrame = field(default_factory=_NOTHING.clone)  # `key` and `records`
    records: int = 0  # with those of the keys that were forgotten
    skipped: int = 0  # rows that could not hold the key
    files: int = 0
    layouts: dict[str, None] = field(default_factory=dict)
    column_name: str | None = None
    stored_type: KeyType | None = None  # where the format states one
    notes: list[str] = field(default_factory=list)

    def add(self, keys: pl.Series) -> None:
        self.records += len(keys)
        new = keys.rename("key").value_counts(name="records").cast({"records": pl.Int64})
        self.counts = pl.concat([self.counts, new])
        if _size(self.counts) > 2 * KEPT_BYTES:
            self.merge()

    def merge(self) -> None:
        counts = self.counts.group_by("key").agg(pl.sum("records"))
        while _size(counts) > KEPT_BYTES:
            counts = counts.top_k(len(counts) // 2, by=["records", pl.col("key").hash()])
        # A string column holds on to the blocks that it was cut from, until it is written anew.
        self.counts = counts.with_columns(pl.col("key") + "")


def _size(counts: pl.DataFrame) -> float:
    """Polars' estimate leaves out the 16 bytes that point to each string."""
    return counts.estimated_size() + 16 * len(counts)


def read_sample(sources: Sequence[Source], column: str, delimiter: str | None = None) -> Sample:
    sample = Sample(sources[0].name if sources else "")
    for source in [source for source in sources if not _HIDDEN.search(source.name)] or sources:
        try:
            for keys in _keys_of(source, column.strip(), delimiter, sample):
                sample.add(keys)
        except (UnreadableInputError, OSError, pl.exceptions.PolarsError) as error:
            raise MrDoctorError(f"{source.name}: {cause_of(error).splitlines()[0]}") from None
    if not sample.records:
        raise MrDoctorError("the sample holds no records")
    sample.merge()
    return sample


def _keys_of(source: Source, column: str, delimiter: str | None, sample: Sample) -> Iterator[pl.Series]:
    with source.open() as stream:
        start = stream.read(4)
    sample.files += bool(start)
    if other := _OTHER_FORMATS.match(start):
        raise UnreadableInputError(f"is in {other.lastgroup} format: write the key's column out as text or Parquet")
    if start == b"PAR1":
        yield from _of_parquet(source, column, sample)
        return
    with open_text(source) as text:
        blocks = _blocks(text)
        first = next((block for block in blocks if block.strip()), "")
        head = first[: first.find("\n", _HEAD_CHARACTERS) + 1 or None].lstrip("\n")
        if head.count("\0") > head.count("\n"):
            raise UnreadableInputError("is not delimited text, JSON lines or Parquet")
        if re.match(r"\s*(\[\s*\{|\{\s*\n)", head):
            raise UnreadableInputError("is JSON, but not one record a line: `jq -c '.[]'` writes that of an array")
        if _JSON_LINES.match(head) and not delimiter:
            yield from _of_json(head, chain([first], blocks), column, sample)
        elif head:
            yield from _of_delimited(head, chain([first], blocks), column, delimiter, sample)
        if damage := damage_of(text.buffer.raw):  # type: ignore[attr-defined]
            sample.notes.append(f"{source.name} was read only in part: {damage}.")


def _blocks(text: TextIO) -> Iterator[str]:
    """Each ends with a line, and not inside a quoted field."""
    while block := text.read(BLOCK_CHARACTERS):
        parts, quotes = [block], block.count('"')
        for _ in range(_LINES_IN_A_FIELD):
            parts.append(line := text.readline(limits.LINE_CHARACTERS))
            if len(line) == limits.LINE_CHARACTERS:
                raise UnreadableInputError(f"has a line longer than the limit of {limits.LINE_CHARACTERS:,} characters")
            if not (quotes := quotes + line.count('"')) % 2:
                break
        yield "".join([*parts, "\n"])


def _of_delimited(
    head: str, blocks: Iterator[str], column: str, delimiter: str | None, sample: Sample
) -> Iterator[pl.Series]:
    layout = layout_of(head, column, delimiter)
    sample.layouts[layout.description] = None
    sample.column_name = layout.header[layout.position].strip() if layout.header else sample.column_name
    header_row = layout.rows(head)[layout.rows_above - 1] if layout.header else None
    for number, block in enumerate(blocks):
        rows = layout.rows(block)[0 if number else layout.rows_above :]
        if header_row:  # files that were joined together repeat it
            rows = rows.filter(rows.str.strip_prefix("\ufeff") != header_row)
        keys = layout.cells(rows, layout.position)
        sample.skipped += keys.null_count()
        yield keys.drop_nulls()


def _of_json(head: str, blocks: Iterator[str], column: str, sample: Sample) -> Iterator[pl.Series]:
    paths: dict[str, tuple[str, ...]] = {}
    for line in _whole_objects(head)[0]:
        try:
            paths |= {".".join(path): path for path in _paths(orjson.loads(line))}
        except orjson.JSONDecodeError as error:
            raise UnreadableInputError(f"has a line that is not JSON ({error.msg}): {line[:80]}") from None
    sample.column_name = _column_among(list(paths), column)
    sample.layouts[f"field {sample.column_name} of JSON lines"] = None
    path = paths[sample.column_name]
    kind: Any = pl.String
    for name in reversed(path[1:]):
        kind = pl.Struct({name: kind})
    for block in blocks:
        lines, others = _whole_objects(block)
        sample.skipped += others
        if len(lines):
            keys = pl.read_ndjson(lines.str.join("\n").item().encode(), schema={path[0]: kind}).to_series()
            for name in path[1:]:
                keys = keys.struct.field(name)
            yield keys


def _whole_objects(block: str) -> tuple[pl.Series, int]:
    """And how many other lines there are, such as a last one that was cut off."""
    lines = pl.Series([block]).str.split("\n").explode().str.strip_chars(" \t\ufeff")
    whole = lines.filter(lines.str.starts_with("{") & lines.str.ends_with("}"))
    may_be_cut = len(whole) and whole[-1] == lines.filter(lines != "")[-1]
    if len(places := whole.str.contains(_NOT_FINITE).arg_true()):
        whole = whole.scatter(places, _with_nan_quoted(whole.gather(places)))
    if may_be_cut and not _is_json(whole[-1]):
        whole = whole[:-1]
    return whole, int((lines != "").sum()) - len(whole)


def _with_nan_quoted(lines: pl.Series) -> pl.Series:
    """Python writes these bare, which JSON forbids. A line's end matches too, so no search starts in a string."""
    up_to_one = rf'((?:"(?:[^"\\]|\\.)*"|[^"])*?)({_NOT_FINITE}|$)'
    return lines.str.replace_all(up_to_one, '${1}"${2}"').str.strip_suffix('""')


def _is_json(line: str) -> bool:
    try:
        orjson.loads(line)
    except orjson.JSONDecodeError:
        return False
    return True


def _paths(record: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, ...]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth < limits.DOCUMENT_DEPTH:
            yield from ((name, *path) for path in _paths(value, depth + 1))
        else:
            yield (name,)


def _of_parquet(source: Source, column: str, sample: Sample) -> Iterator[pl.Series]:
    with source.open() as stream:
        # Polars reads a plain file in place, and any other stream whole.
        raw = getattr(stream, "raw", None)
        table = pl.scan_parquet(raw if isinstance(raw, io.FileIO) else stream.read())
        schema = table.collect_schema()
        name = sample.column_name = _column_among(schema.names(), column)
        if schema[name].is_nested():
            raise UnreadableInputError(f"column {name!r} holds lists or structures, and a key is one value")
        sample.layouts[f"column {name} of Parquet"] = None
        sample.stored_type = {pl.Int32: "int", pl.Int64: "long", pl.String: "text"}.get(schema[name].base_type())  # type: ignore[assignment]
        for batch in table.select(pl.nth(schema.names().index(name)).cast(pl.String)).collect_batches():
            yield batch.to_series()


def _column_among(names: list[str], column: str) -> str:
    position = int(column) - 1 if column.isdecimal() else position_of(column, names)
    if position is None or not 0 <= position < len(names):
        has = f"{counted(len(names), 'column')}: {listed(names, 12)}"
        raise UnreadableInputError(f"has no column {column!r}. It has {has}")
    return names[position]
