"""A block of a log as bytes and columns. Few of its lines are wanted, so it is never split into strings."""

import io
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from analyzer.parsers.logs.clock import midnight

Mask = NDArray[np.bool_]
Numbers = NDArray[Any]

_CACHED_BYTES = 2**21  # of a processor's cache. Each smaller step would wait for the reader's thread once more
_ZERO = np.uint8(ord("0"))
# What each place of `2026-03-04 15:06:07,890` is worth: in the date as one number, and in milliseconds of the day.
_DATE = [10**7, 10**6, 10**5, 10**4, 0, 1000, 100, 0, 10, 1]
_CLOCK = [0, 36_000_000, 3_600_000, 0, 600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1]
_PLACES = np.array([_DATE + [0] * len(_CLOCK), [0] * len(_DATE) + _CLOCK], np.float64).T


class Block(NamedTuple):
    first_number: int
    data: bytes
    starts: Numbers  # of each line in `data`, and of the one after the last
    shapes: pl.Series  # each line with its digits made zeros
    hashes: Numbers  # of those

    @classmethod
    def of(cls, first_number: int, data: bytes) -> "Block":
        """Of whole lines of UTF-8."""
        shapes = pl.read_lines(_zeroed(data)).to_series()[1:]
        starts = np.zeros(len(shapes) + 1, np.int64)
        np.cumsum(shapes.str.len_bytes().to_numpy() + 1, out=starts[1:])
        return cls(first_number, data, starts, shapes, shapes.hash().to_numpy())

    def lines(self, rows: Numbers) -> list[str]:
        gaps = np.flatnonzero(np.diff(rows, prepend=-2, append=-2) != 1)
        parts = self.texts(self.starts[rows[gaps[:-1]]], self.starts[rows[gaps[1:] - 1] + 1])
        return "".join(parts).split("\n")[:-1]

    def texts(self, starts: Numbers, ends: Numbers) -> list[str]:
        data = self.data
        return [data[start:end].decode() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def integers(self, starts: Numbers, ends: Numbers) -> pl.Series:
        """Of runs of at most 18 digits."""
        data, lengths, values = np.frombuffer(self.data, np.uint8), ends - starts, np.zeros(len(starts), np.int64)
        for place in range(lengths.max()):
            values += (data.take(ends - (place + 1)) - _ZERO) * (lengths > place) * np.int64(10**place)
        return pl.Series(values)

    def stamps(self, rows: Numbers) -> Numbers:
        """Of lines in a standard layout, their times as written, which sort as times do."""
        from_each_byte: Numbers = np.ndarray(len(self.data) - len(_PLACES), f"S{len(_PLACES)}", self.data, strides=(1,))
        return from_each_byte[self.starts[rows]]

    def times(self, rows: Numbers) -> pl.Series:
        stamps = self.stamps(rows).view(np.uint8).reshape(-1, len(_PLACES))
        dates, clocks = ((stamps - _ZERO) @ _PLACES).T
        is_first = np.append(True, dates[1:] != dates[:-1])
        days = np.array([midnight(stamp[: len(_DATE)].tobytes().decode()) for stamp in stamps[is_first]], np.float64)
        times = days[is_first.cumsum() - 1] + clocks
        if np.isnan(days).any():
            return pl.Series(times).cast(pl.Int64, strict=False)
        return pl.Series(times.astype(np.int64))  # Polars' one thread may be busy with the next block


def _zeroed(data: bytes) -> bytes:
    """Twice as quick as `bytes.translate`, and other threads run meanwhile.

    An empty line comes first, as Polars would take some first bytes for a compressed file's.
    """
    zeroed = io.BytesIO(b"".join([b"\n", data]))
    with zeroed.getbuffer() as view:
        for start in range(0, len(view), _CACHED_BYTES):
            _zero_digits(np.frombuffer(view[start : start + _CACHED_BYTES], np.uint8))
    return zeroed.getvalue()


def _zero_digits(part: Numbers) -> None:
    digits = part - _ZERO
    digits *= (digits < 10).view(np.uint8)
    part -= digits
