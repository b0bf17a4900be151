"""Passes over the stretches of a node's log that none of the jobs in hand could take a line from.

A node's line joins a job only by its ID, or by host and time. So a stretch that names none of the jobs, and lies
outside their times on the node's clock, need only be searched and have its lines counted.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import inf
from time import gmtime, strftime

import numpy as np
import polars as pl

from analyzer.errors import UnreadableInputError
from analyzer.frames.event_kinds import EventKind
from analyzer.frames.join.footprint import ANY_CLOCK_MS
from analyzer.frames.join.nodes import BEFORE_JOB_MS
from analyzer.frames.tables import Authority, Parsed, Tables
from analyzer.parsers.logs.log4j import time_of
from analyzer.parsers.logs.node import BEFORE_OWN_NAME, START_REQUEST
from analyzer.parsers.logs.stretches import DATED, Stretch, stretches_of
from analyzer.parsers.text import places_of
from analyzer.patterns import regex
from analyzer.sources.source import JobSpan

_YEAR_9000_S = 2.2e11
_MARGIN_MS = 2 * BEFORE_JOB_MS  # the clock's offset is only estimated
_APPLICATION = regex(rb"application_\d{1,19}_\d{4,10}")
_NAME = regex(rb"[\w.-]{0,253}")
_OF_ANOTHER_LOG = (b"Running job: ", b"LogType:")  # a console, or containers' logs, in the same file

Chunks = Callable[[], Iterable[bytes]]


def skimmed(jobs: Iterable[JobSpan], chunks: Chunks, read: Callable[[Iterable[bytes]], Parsed]) -> Parsed | None:
    """None if it turns out that what was passed over may have mattered."""
    skimmer = _Skimmer(list(jobs), chunks)
    parsed = read(skimmer.wanted())
    if not skimmer.gaps:
        return parsed
    return skimmer.renumbered(parsed) if skimmer.was_right(parsed) else None


class _Skimmer:
    def __init__(self, jobs: list[JobSpan], chunks: Chunks) -> None:
        self._chunks = chunks
        self._job_ids = [job.job_id for job in jobs if job.job_id]
        self._marks = [*map(_number_of, self._job_ids), *_OF_ANOTHER_LOG]
        starts = _first_starts([job.job_id for job in jobs if job.job_id and job.last - job.first < inf], chunks)
        self._spans = [span for job in jobs for span in _spans(job, starts.get(job.job_id))]
        self._logged_spans = [(_as_logged(first), _as_logged(last)) for first, last in self._spans]
        self._applications: set[bytes] = set()
        self._name: bytes | None = b""  # the node's own. None where another's log may have begun
        self.gaps: dict[int, int] = {}  # by the number of lines read before it, all that were passed over by then

    def wanted(self) -> Iterator[bytes]:
        read = passed = 0
        for text, stretches in stretches_of(self._chunks()):
            data = text.data
            marks = sorted(place for mark in self._marks for place in places_of(mark, data))
            names = sorted(at + len(words) for words in BEFORE_OWN_NAME for at in places_of(words.encode(), data))
            for is_wanted, (*run,) in groupby(stretches, partial(self._is_wanted, data, marks, names)):
                start, end = run[0].start, run[-1].end
                if is_wanted:
                    read += text.lines_in(start, end)
                    yield data[start:end]
                else:
                    self.gaps[read] = passed = passed + text.lines_in(start, end)

    def _is_wanted(self, data: bytes, marks: list[int], names: list[int], stretch: Stretch) -> bool:
        start, end, began, ended, seam = stretch
        places = names[bisect_left(names, start) : bisect_left(names, end)]
        shown = [self._name, *(name[0] for at in places if (name := _NAME.match(data, at)))]
        self._name = shown[-1] if seam is None or (places and places[-1] > seam) else None
        if len(self._applications) < 3:  # a log of one job keeps its routine warnings
            self._applications.update(_APPLICATION.findall(data, start, end))
            return True
        if seam is not None or None in shown or len(set(shown)) > 1:  # it may show whose log follows
            return True
        is_near = any(first <= ended and began <= last for first, last in self._logged_spans)
        return is_near or not (began and ended) or bisect_left(marks, start) < bisect_left(marks, end)

    def was_right(self, parsed: Parsed) -> bool:
        """What was read is a daemon's log of many jobs, of a known host, and with the jobs where they were sought."""
        events, time = parsed.tables.log_events, pl.col("time")
        starts = events.filter(pl.col("job_id").is_in(self._job_ids), kind=EventKind.CONTAINER_START.value)
        return (
            (parsed.authority, parsed.outcome) == (Authority.NODE_LOG, "read")
            and events["job_id"].drop_nulls().n_unique() > 1
            and not events.filter(writer="node")["host"].has_nulls()
            and starts.remove(pl.any_horizontal(time.is_between(*span) for span in self._spans)).is_empty()
        )

    def renumbered(self, parsed: Parsed) -> Parsed:
        before, passed = np.array([[0, 0], *self.gaps.items()]).T

        def placed(rows: pl.DataFrame) -> pl.DataFrame:
            return rows.with_columns(rows["line"] + pl.Series(passed[before.searchsorted(rows["line"]) - 1]))

        return replace(parsed, tables=Tables(**{name: placed(rows) for name, rows in parsed.tables.filled()}))


def _spans(job: JobSpan, container_start: int | None) -> list[tuple[float, float]]:
    """A container starts while its job runs, which shows when that was on the node's clock, whatever its zone."""
    if container_start is None:
        return [(job.first - ANY_CLOCK_MS, job.last + ANY_CLOCK_MS)]
    reach = job.last - job.first + _MARGIN_MS
    return [(job.first - _MARGIN_MS, job.last + _MARGIN_MS), (container_start - reach, container_start + reach)]


def _first_starts(job_ids: list[str], chunks: Chunks) -> dict[str | None, int | None]:
    """When the node first started a container of each."""
    starts: dict[str | None, int | None] = {}
    with suppress(UnreadableInputError):  # the reader will meet it too, and keep what came before
        for chunk in chunks() if job_ids else ():
            for job_id in (job_id for job_id in job_ids if job_id not in starts):
                for place in places_of(_number_of(job_id), chunk):
                    line = chunk[chunk.rfind(b"\n", 0, place) : place]
                    if START_REQUEST.encode() in line[-50:] and (dated := DATED.match(line)):
                        starts[job_id] = time_of(dated[1].decode())
                        break
            if len(starts) == len(job_ids):
                break
    return starts


def _number_of(job_id: str) -> bytes:
    """What the IDs of all its parts hold."""
    return job_id.partition("_")[2].encode()


def _as_logged(time: float) -> bytes:
    return strftime("%Y-%m-%d %H:%M:%S", gmtime(min(max(time / 1000, 0), _YEAR_9000_S))).encode()
