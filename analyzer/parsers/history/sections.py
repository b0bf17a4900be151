"""Splits a file into the histories that were joined in it, without holding more than a chunk."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from analyzer.frozen import frozen
from analyzer.parsers.text import chunks_of, places_of
from analyzer.patterns import regex
from analyzer.sources.source import Source

_HEADER = regex(rb"Avro-(Json|Binary)[ \t\r]{0,9}\n(?=[\s\x1b{])")
_LONGEST_HEADER = 32
BLOCK_BYTES = 12 * 2**20


@frozen
class Section:
    """What follows one `Avro-Json` or `Avro-Binary` line: a schema, then events."""

    binary: bool
    first_line: int
    chunks: Iterator[memoryview]


def filled(chunks: Iterator[memoryview], rest: bytes) -> bytes:
    """`rest`, and whole chunks after it until there is a block more."""
    parts, size = [memoryview(rest)], BLOCK_BYTES
    while size > 0 and (chunk := next(chunks, None)) is not None:
        parts.append(chunk)
        size -= len(chunk)
    return b"".join(parts)


def sections(source: Source) -> Iterator[Section]:
    """Whatever stands above the first header counts as JSON: it is a prompt, or events that lost their header."""
    for (_, binary, first_line), pieces in groupby(_pieces(chunks_of(source)), key=lambda piece: piece[0]):
        yield Section(binary, first_line, (data for _, data in pieces))


def _pieces(chunks: Iterator[bytes]) -> Iterator[tuple[tuple[int, bool, int], memoryview]]:
    """Runs of bytes, each with its section's number, encoding and first line."""
    section, lines, data = (0, False, 1), 0, next(chunks, b"")
    while data:
        following = next(chunks, b"")
        start, view = 0, memoryview(data)
        for header in _HEADER.finditer(data) if places_of(b"Avro-", data) else ():
            if header.start() > start:
                yield section, view[start : header.start()]
            lines += data.count(b"\n", start, header.end())
            section, start = (section[0] + 1, header[1] == b"Binary", lines + 1), header.end()
        may_end_in_header = following and b"Avro-" in data[-_LONGEST_HEADER:] + following[:4]
        end = max(start, len(data) - _LONGEST_HEADER) if may_end_in_header else len(data)
        yield section, view[start:end]
        if following and not section[1]:
            lines += int(np.count_nonzero(np.frombuffer(view[start:end], np.uint8) == ord("\n")))
        data = data[end:] + following
