"""Cuts a daemon's log into stretches of whole messages, each with its times, looking only at how lines begin."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from analyzer.errors import UnreadableInputError
from analyzer.parsers.lines import line_ends
from analyzer.parsers.logs.block import Numbers
from analyzer.parsers.logs.log4j import time_of
from analyzer.parsers.logs.several_nodes import OUT_OF_ORDER_MS
from analyzer.patterns import regex

STRETCH_BYTES = 2**15
DATED = regex(rb"\n(20\d\d-\d\d-\d\d \d\d:\d\d:\d\d)")
_LONGEST_STRETCH = 2**21
_STAMP_BYTES = len("2026-03-04 15:06:07")


class Stretch(NamedTuple):
    start: int
    end: int
    began: bytes = b""  # as the log writes a time, which sorts as one. Empty if unknown
    ended: bytes = b""  # if unknown, it may end anywhere in a message
    seam: int | None = None  # the last place, up to its end, where another log may begin. Its times then say nothing


class Text:
    def __init__(self, data: bytes) -> None:
        self.data, self._codes = data, np.frombuffer(data, np.uint8)
        self._feeds = np.flatnonzero(self._codes == ord("\n"))

    def lines_in(self, start: int, end: int) -> int:
        if self.data.find(b"\r", start, end) >= 0:
            return line_ends(self.data[start:end])
        return int(self._feeds.searchsorted(end) - self._feeds.searchsorted(start))

    def seams(self) -> list[int]:
        """The starts of the lines at which time steps back, and of those that may give it in another layout."""
        codes, size = self._codes, max(0, len(self.data) - _STAMP_BYTES)
        starts = np.append(0, self._feeds + 1)
        starts = starts[: starts.searchsorted(size)]
        starts = starts[codes[starts] - np.uint8(ord("0")) < 10]
        is_dated = (codes[starts + 4] == ord("-")) & (codes[starts + 10] == ord(" "))
        dated = starts[is_dated]
        stamps: Numbers = np.ndarray(size, f"S{_STAMP_BYTES}", self.data, strides=(1,))[dated]
        steps = [at + 1 for at in np.flatnonzero(stamps[1:] < stamps[:-1]) if _is_seam(stamps[at], stamps[at + 1])]
        return sorted([*dated[steps].tolist(), *starts[~is_dated].tolist()])


def stretches_of(chunks: Iterable[bytes]) -> Iterator[tuple[Text, list[Stretch]]]:
    """Many at a time, with the text in which they lie."""
    data, began = b"", b""
    try:
        for chunk in chunks:
            data, start, stretches = data + chunk, 0, []
            seams = [0, *(text := Text(data)).seams()]
            while following := DATED.search(data, start + STRETCH_BYTES):
                end, ended = following.start(1), following[1]
                last = seams[bisect_right(seams, end) - 1]
                seam = last if last > start else end if ended < began else None
                stretches.append(Stretch(start, end, began, ended, seam))
                start, began = end, ended
            if len(data) - start > _LONGEST_STRETCH and not data.endswith(b"\r"):
                stretches.append(Stretch(start, len(data), seam=len(data)))
                start, began = len(data), b""
            yield text, stretches
            data = data[start:]
    except UnreadableInputError:
        yield Text(data), [Stretch(0, len(data))]
        raise
    yield Text(data), [Stretch(0, len(data))]


def _is_seam(*stamps: bytes) -> bool:
    before, after = (DATED.match(b"\n" + stamp) and time_of(stamp.decode()) for stamp in stamps)
    return not (before and after) or before - after >= OUT_OF_ORDER_MS
