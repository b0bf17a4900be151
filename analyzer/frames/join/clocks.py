"""Puts logs, which carry no time zone and follow their own host's clock, on the history's clock."""

from collections.abc import Sequence
from dataclasses import field, replace
from statistics import median_low

import polars as pl

from analyzer.frames.event_kinds import EventKind
from analyzer.frames.tables import Parsed, Tables
from analyzer.frozen import mutable

ZONE_STEP_MS = 15 * 60_000
WIDEST_ZONE_MS = 14 * 3_600_000
# A JVM writes its first line some seconds after its container starts, so a smaller lag is no clock error.
JVM_START_MS = 45_000
LAUNCH_MS = 5_000
# Lines with no date are timed from the start of 1970, so that their durations hold.
DATED_FROM_MS = 365 * 86_400_000

# All logs written on one host share a clock, but a daemon can run in another zone than its containers.
CLOCK = pl.concat_str(pl.coalesce("host", "source"), pl.col("writer").eq_missing("node").cast(pl.String))


def is_dated(time: int | None) -> bool:
    return time is not None and time >= DATED_FROM_MS


def if_dated(time: int | None) -> int | None:
    return time if is_dated(time) else None


def nearest_zone(offset_ms: int) -> int:
    return round(offset_ms / ZONE_STEP_MS) * ZONE_STEP_MS


def offset_from(lags_ms: Sequence[int], tolerance_ms: int) -> int:
    """How far a clock runs ahead: its time zone alone, unless the rest is too large to be mere delay."""
    lag = median_low(lags_ms)
    zone = nearest_zone(lag)
    return zone if -LAUNCH_MS <= lag - zone <= tolerance_ms else lag


@mutable
class Reference:
    """Moments on the reference clock that logs also record."""

    submit_time: int | None = None
    finish_time: int | None = None
    starts: dict[str, int] = field(default_factory=dict)  # by attempt, container and vertex

    @classmethod
    def of(cls, pieces: Sequence[Parsed]) -> "Reference":
        reference = cls()
        for piece in reversed(pieces):
            for submit_time, finish_time in piece.tables.jobs.select("submit_time", "finish_time").iter_rows():
                reference.submit_time = submit_time or reference.submit_time
                reference.finish_time = finish_time or reference.finish_time
            attempts, masters = piece.tables.attempts, piece.tables.masters
            keys = [(attempts, "attempt_id"), (masters, "container_id"), (piece.tables.vertices, "vertex_id")]
            # A Tez attempt, which has no task type, may start in a container that has run for hours.
            keys += [(attempts.drop_nulls("task_type"), "container_id"), (piece.tables.containers, "container_id")]
            for frame, key in keys:
                reference.starts.update(frame.select(key, "start_time").drop_nulls().iter_rows())
        return reference

    def lags(self, rows: pl.DataFrame) -> list[int]:
        """Of rows holding an ID and the time at which that attempt or container started."""
        return [time - self.starts[key] for key, time in rows.drop_nulls().iter_rows() if key in self.starts]

    def offset_of(self, tables: Tables) -> int | None:
        """Of the clock by which a source's jobs and attempts are timed."""
        if lags := self.lags(tables.attempts.select("attempt_id", "start_time")):
            return offset_from(lags, JVM_START_MS)
        if lags := self.lags(tables.vertices.select("vertex_id", "start_time")):
            return offset_from(lags, JVM_START_MS)
        for column, known in (("finish_time", self.finish_time), ("submit_time", self.submit_time)):
            if known and (lags := [time - known for time in tables.jobs[column].drop_nulls()]):
                return offset_from(lags, JVM_START_MS)
        return None

    def offsets_by_clock(self, events: pl.DataFrame) -> dict[str, int]:
        offsets = {}
        for kind, tolerance_ms in ((EventKind.LOG_START, JVM_START_MS), (EventKind.CONTAINER_START, LAUNCH_MS)):
            key = pl.coalesce("container_id", "attempt_id")
            if kind is EventKind.LOG_START:  # each of Tez's attempts has a file of its own
                key = pl.when(pl.col("job_id").str.starts_with("dag_")).then("attempt_id").otherwise(key)
            starts = events.filter(kind=kind.value).select(clock=CLOCK, key=key, time="time")
            first = starts.group_by("clock", "key").agg(pl.col("time").min())
            for (clock,), rows in first.partition_by("clock", as_dict=True, include_key=False).items():
                if lags := self.lags(rows):
                    offsets[str(clock)] = offset_from(lags, tolerance_ms)
        return offsets

    def zone_that_fits(self, times: pl.Series) -> int | None:
        """For lines that share no moment with the history: the smallest zone that puts them inside the job."""
        known = times.drop_nulls()
        if known.is_empty() or self.submit_time is None:
            return None
        first, slack_ms = known.sort()[0], 2 * 60_000
        zones = sorted(range(-WIDEST_ZONE_MS, WIDEST_ZONE_MS + 1, ZONE_STEP_MS), key=abs)
        last = (self.finish_time or max(self.starts.values(), default=self.submit_time) + ZONE_STEP_MS) + slack_ms
        return next((zone for zone in zones if self.submit_time - slack_ms <= first - zone <= last), None)


def shift_rows(piece: Parsed, offset_ms: int) -> Parsed:
    """Everything but the events, which are shifted host by host."""
    return replace(piece, tables=shifted(piece.tables, offset_ms)) if offset_ms else piece


def shifted(tables: Tables, offset_ms: int) -> Tables:
    times = pl.col("^(.*_time|observed_at)$") - offset_ms
    return Tables(**{name: frame.with_columns(times) for name, frame in tables.filled()})


def shift_events(events: pl.DataFrame, by_clock: dict[str, int], by_source: dict[str, int]) -> pl.DataFrame:
    offset = pl.coalesce(
        CLOCK.replace_strict(by_clock, default=None, return_dtype=pl.Int64),
        pl.col("source").replace_strict(by_source, default=0, return_dtype=pl.Int64),
    )
    return events.with_columns(pl.col("time") - offset)
