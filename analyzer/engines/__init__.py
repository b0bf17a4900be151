"""Each engine turns a job's joined rows into the stages and measures that rules read."""

from collections.abc import Callable
from dataclasses import fields

from analyzer.engines.mapreduce import MapReduce, Undiagnosed
from analyzer.frames.joined import JoinedJob
from analyzer.model.engine import Engine
from analyzer.model.event_log import EventLog
from analyzer.model.job import Job


def _tez(joined: JoinedJob, log: EventLog) -> Engine:
    from analyzer.engines.tez import Tez  # a report on MapReduce starts sooner without it

    return Tez(joined, log)


ENGINES: dict[str, Callable[[JoinedJob, EventLog], Engine]] = {"mapreduce": MapReduce, "tez": _tez}


def build_job(joined: JoinedJob) -> Job:
    log = EventLog(joined.tables.log_events)
    engine = ENGINES.get(joined.engine_name or "mapreduce", Undiagnosed)(joined, log)
    job = Job(engine=engine, log=log, **{field.name: getattr(joined, field.name) for field in fields(JoinedJob)})
    vars(job).update(settings=joined.settings, counter_totals=joined.counter_totals)  # the engine reads these too
    return job
