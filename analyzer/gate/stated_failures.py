"""Failures that an input states, and that a job's own status does not show."""

import polars as pl

from analyzer.frames.event_kinds import CLIENT_FAILED
from analyzer.frames.joined import FAILED
from analyzer.model.job import Job
from analyzer.patterns import regex

# The join's note on an input that it trusted less.
_OVERRULED_FAILURE = regex(rf" says (?:{'|'.join(FAILED)}), but ")


def stated_failure(job: Job) -> str | None:
    events = job.tables.log_events
    failures = events.filter(pl.col("details").str.contains(CLIENT_FAILED, literal=True)) if events.height else events
    if failures.height:
        source, line = failures.select("source", "line").row(0)
        return f"The job's client failed: see {source}{f', line {line}' if line else ''}."
    return next(filter(_OVERRULED_FAILURE.search, job.notes), None)
