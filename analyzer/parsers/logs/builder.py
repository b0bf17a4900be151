"""The rows read so far from one log, whose lines were masked before they were read."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import orjson
import polars as pl

from analyzer.frames.event_kinds import EventKind
from analyzer.frames.join.clocks import shifted
from analyzer.frames.joined import FAILED
from analyzer.frames.schemas import LOG_EVENTS
from analyzer.frames.tables import Tables
from analyzer.frozen import mutable
from analyzer.ids import (
    ATTEMPT_ID,
    CONTAINER_ID,
    dag_id_in,
    find_id,
    is_dag,
    job_id_in,
    task_id_of,
    task_type_of,
    vertex_id_of,
)
from analyzer.parsers.counter_table import Counters
from analyzer.parsers.logs.floods import Flood, Floods
from analyzer.parsers.logs.record import Origin, Record, Writer
from analyzer.parsers.logs.several_nodes import with_each_nodes_host
from analyzer.parsers.table_builder import TableBuilder
from analyzer.parsers.tez.recorder import Recorder
from analyzer.signatures import Weight, classify, depends_on_digits

Row = dict[str, Any]
_NULL = pl.lit(None, pl.String)
_HEX_ZEROED = bytes.maketrans(b"123456789abcdef", b"0" * 15)
_ID_SPAN = 4000  # an ID further into a message is in a command line or a class path


@mutable(slots=True, eq=False)
class LogEvent:
    """An event. What its text does not say is taken from `origin` once the whole source is read."""

    kind: EventKind
    origin: Origin
    job_id: str | None
    time: int | None
    writer: Writer | None
    container_id: str | None
    attempt_id: str | None
    subject: str | None
    details: dict[str, float]
    text: str
    line: int
    last_line: int | None = None  # of the message, where this is only a part of it


class LogTableBuilder:
    def __init__(self, source: str, origin: Origin) -> None:
        self.source = source
        self.origin = origin
        self.current_job = origin.job_id  # a console's lines are about the job that it named last
        self.jobs: dict[str | None, Row] = {}
        self.masters: dict[tuple[str | None, int], Row] = {}
        self.tasks: dict[str, Row] = {}
        self.attempts: dict[str, Row] = {}
        self.counters: dict[tuple[str | None, str, str | None, str, str], int] = {}
        self.conf: dict[tuple[str | None, str], Row] = {}
        self.events: list[LogEvent] = []
        self.recorder = Recorder(source)  # of Tez's history events, whose times are epoch milliseconds
        self.zone_ms: int | None = None  # how far the log's own clock runs ahead of those
        self.vertices: dict[tuple[str | None, str], Row] = {}  # as a console shows them
        self.edges: dict[tuple[str | None, str, str], Row] = {}
        self.attempt_counters: dict[str, Counters] = {}
        self.java_options: dict[str, str] = {}  # of Tez's task containers
        self.nodes_names: dict[str, dict[int, str]] = defaultdict(dict)  # by short name: as a node gave it, by line
        self.addresses: set[str] = set()  # each with its host's name
        self.floods = Floods()
        self._flood_events: list[pl.DataFrame] = []
        # While set, it hears every line that is not in a daemon's or a container's layout, and some that are.
        self.line_listener: Callable[[Record], None] | None = None
        self._coming_settings: dict[str, Row] = {}

    def job(self, record: Record, job_id: str | None = None) -> Row:
        """The row of the job named, which becomes the current one; else of the current one."""
        if job_id := job_id if job_id in self.jobs or is_dag(job_id) else job_id and _job_named(job_id):
            if not any(self.jobs) and None in self.jobs and self.jobs[None]["status"] in ("UNKNOWN", "RUNNING"):
                self.jobs[job_id] = self.jobs.pop(None) | {"job_id": job_id}
            self.current_job = job_id
        key = self.origin.job_id if self.origin.container_id and not job_id else self.current_job
        if key not in self.jobs:
            self.jobs[key] = {"job_id": key, "status": "UNKNOWN", **self.place(record)}
            self.jobs[key]["engine"] = "tez" if is_dag(key) else None
            self.conf |= {(key, name): row for name, row in self._coming_settings.items()}
        row = self.jobs[key]
        if record.time is not None:
            row["observed_at"] = max(record.time, row.get("observed_at") or 0)
        return row

    def rename_job(self, old: str | None, new: str, first_event: int) -> None:
        """`first_event`: how many events there were when the job began."""
        if old in self.jobs:
            self.jobs[new] = self.jobs.pop(old) | {"job_id": new}
        for event in self.events[first_event:]:
            event.job_id = new if event.job_id == old else event.job_id
        for key in [key for key in self.conf if key[0] == old]:
            self.conf[new, key[1]] = self.conf.pop(key)
        self.current_job = new

    def job_in(self, text: str) -> str | None:
        """What names only an application is about the current one of its DAGs."""
        job_id = _job_named(text[:_ID_SPAN])
        is_of_current = job_id and is_dag(self.current_job) and job_id_in(str(self.current_job)) == job_id
        return self.current_job if is_of_current else job_id

    def end_job(self, record: Record, status: str, job_id: str | None = None) -> Row:
        row = self.job(record, job_id)
        if row["status"] != status:
            row |= {"status": status, "finish_time": record.time or row.get("observed_at")}
            if not row.get("diagnostics"):
                row |= self.place(record)
        return row

    def task(self, task_id: str) -> Row:
        task_id = task_id.lower()
        if task_id not in self.tasks:
            self.tasks[task_id] = _of_task(task_id)
        return self.tasks[task_id]

    def attempt(self, record: Record, attempt_id: str) -> Row:
        attempt_id = attempt_id.lower()
        if attempt_id not in self.attempts:
            self.attempts[attempt_id] = {
                **_of_task(task_id_of(attempt_id)),
                "attempt_id": attempt_id,
                "status": "RUNNING",
                **self.place(record),
            }
        return self.attempts[attempt_id]

    def setting(self, record: Record, key: str, value: str, job_id: str | None = None) -> None:
        job_id = self.origin.job_id or job_id or self.current_job
        if (job_id, key) not in self.conf:
            self.conf[job_id, key] = {"value": value, "line": record.number}

    def setting_of_next_job(self, record: Record, key: str, value: str) -> None:
        self._coming_settings[key] = {"value": value, "line": record.number}

    def place(self, record: Record) -> Row:
        return {"source": self.source, "line": record.number}

    def event(self, kind: EventKind, record: Record, subject: str | None = None, **details: float | None) -> LogEvent:
        text = "\n".join([record.text, *record.words]) if record.more else record.text
        writer = record.writer or self.origin.writer
        attempt_id, container_id, job_id = record.attempt_id, None, None
        # A task's lines name other attempts, such as the map whose output it fetches, but are about itself.
        if writer != "task":
            attempt_id = attempt_id or _first(ATTEMPT_ID, text)
            container_id = _first(CONTAINER_ID, text)
        if self.origin.container_id:
            job_id = self.origin.job_id
        if job_id is None:  # a node's lines are given to a DAG only when they are joined
            job_id = job_id_in(attempt_id or text[:_ID_SPAN]) if writer == "node" else self.job_in(attempt_id or text)
        if job_id is None and writer not in ("node", "resource-manager"):
            job_id = self.current_job
        known = {name: value for name, value in details.items() if value is not None}
        subject = subject or record.subject
        event = LogEvent(
            kind,
            self.origin,
            job_id,
            record.time,
            writer,
            container_id,
            attempt_id,
            subject,
            known,
            record.whole_text,
            record.number,
        )
        self.events.append(event)
        return event

    def flood_line(self, flood: Flood, record: Record, groups: tuple[str, ...]) -> None:
        self.floods.enter_context(record.number, self.origin, self.current_job)
        self.floods.add_line(flood, record, groups)

    def add_events(
        self,
        kind: EventKind,
        rows: pl.DataFrame,
        /,
        writer: Writer,
        subject: pl.Expr = _NULL,
        named: pl.Expr = _NULL,
        writing: pl.Expr = _NULL,
        **details: pl.Expr,
    ) -> None:
        """As `event`, for the rows of a flood. `named` is an ID in the line: in a node's log, its container's.

        `writing` is the attempt that wrote the line, where that says so itself.
        """
        pairs = [f'"{name}":' + value.cast(pl.String) for name, value in details.items()]
        as_json = "{" + pl.concat_str(pairs, separator=",", ignore_nulls=True) + "}" if pairs else _NULL
        columns = {"kind": pl.lit(kind.value), "writer": pl.lit(writer), "subject": subject, "details": as_json}
        if rows.height:
            self._flood_events.append(
                rows.select("line", "time", "text", "context", named=named, writing=writing, **columns)
            )

    def tables(self, of_node: bool, job_in_path: str | None) -> Tables:
        """In a node's log, a line that names no job belongs to none."""
        events = pl.DataFrame(schema=LOG_EVENTS)
        while self._flood_events:
            events = events.vstack(self._placed(self._flood_events.pop(0)))
        named = {*self.jobs, *(event.job_id for event in self.events), *events["job_id"].unique()} - {None}
        named = named or {job_in_path}
        if of_node and len(named) > 1:  # routine warnings would make each of the node's jobs look troubled
            self.events = list(_without_routine(self.events))
        # A statement that failed without starting a job is not the job before or after it.
        apart = len(self.jobs) > 1 and self.jobs.get(None, {}).get("status") in FAILED
        only_job = named.pop() if len(named) == 1 and not of_node and not apart else None
        first_job = next(filter(None, self.jobs), only_job)
        events = pl.concat([pl.DataFrame(self._event_rows(), schema=LOG_EVENTS, orient="row"), events])
        order = events.select(pl.arg_sort_by("line", maintain_order=True)).to_series()
        # A column at a time, so that they are never all held twice.
        events = pl.DataFrame([events.drop_in_place(name).gather(order) for name in LOG_EVENTS])
        events = with_each_nodes_host(events, self.nodes_names)
        builder = TableBuilder(self.source)
        if of_node:
            builder.add("jobs", (row for row in self.jobs.values() if row["job_id"] and row["status"] in FAILED))
            return replace(builder.tables(), log_events=events)
        if only_job:
            events = events.with_columns(pl.col("job_id").fill_null(only_job))
        elif first_job and None not in self.jobs:  # what a client prints before it names its first job
            leading = pl.col("job_id").forward_fill().is_null() & pl.col("writer").ne_missing("resource-manager")
            events = events.with_columns(job_id=pl.when(leading).then(pl.lit(first_job)).otherwise("job_id"))
        builder.add("jobs", (row | {"job_id": row["job_id"] or only_job} for row in self.jobs.values()))
        builder.add("masters", self.masters.values())
        self._describe_vertices()
        builder.add("vertices", (row | {"job_id": row["job_id"] or only_job} for row in self.vertices.values()))
        builder.add("edges", (row | {"job_id": key[0] or only_job} for key, row in self.edges.items()))
        builder.add("tasks", self.tasks.values())
        builder.add("attempts", self.attempts.values())
        by_owner = defaultdict(list)
        for (job_id, scope, attempt_id, group, name), value in self.counters.items():
            by_owner[job_id or only_job, scope, attempt_id].append((group, name, value))
        for owner, counters in by_owner.items():
            builder.add_counters(*owner, Counters.of(counters))
        for attempt_id, values in self.attempt_counters.items():
            builder.add_counters(dag_id_in(attempt_id), "attempt", attempt_id, values)
        settings = {(job_id or first_job, key): row for (job_id, key), row in self.conf.items()}
        for (job_id, key), row in settings.items():
            builder.line = row["line"]
            builder.setting(job_id, key, row["value"], "log")
        recorded = shifted(self.recorder.tables(), -(self.zone_ms or 0))
        return replace(Tables.concat([recorded, builder.tables()]), log_events=events)

    def _describe_vertices(self) -> None:
        """Gives each vertex the options of a container in which one of its attempts ran."""
        recorded = {row.vertex_id: row for dag in self.recorder.dags.values() for row in dag.vertices.values()}
        printed = {row.get("vertex_id"): row for row in self.vertices.values()}
        for row in self.attempts.values() if self.java_options else ():
            vertex_id, options = vertex_id_of(row["task_id"]), self.java_options.get(row.get("container_id", ""))
            if vertex_id and (vertex := recorded.get(vertex_id)):
                vertex.java_options = vertex.java_options or options
            elif vertex_id and (shown := printed.get(vertex_id)):
                shown["java_options"] = shown.get("java_options") or options

    def _placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Gives a flood's events what their contexts know."""
        writer = rows["writer"][0]
        known = [
            (
                origin.job_id if origin.container_id else None,
                None if writer == "node" else job_id or origin.job_id,
                origin.host if origin.container_id or writer == origin.writer else None,
                origin.container_id,
                origin.attempt_id if writer == "task" else None,
            )
            for origin, job_id in self.floods.contexts
        ]
        names = ("own_job", "last_job", "host", "container_id", "attempt_id")
        contexts = pl.DataFrame(known, schema=dict.fromkeys(names, pl.String), orient="row")
        named = pl.col("named").str.to_lowercase()
        parts = named.str.replace(r"^container_e[0-9]+", "container").str.split_exact("_", 2).struct
        return (
            rows.hstack(contexts[rows["context"]])
            .with_columns(
                job_id=pl.coalesce("own_job", "job_" + parts[1] + "_" + parts[2], "last_job"),
                container_id=named if writer == "node" else "container_id",
                attempt_id=pl.coalesce(pl.col("writing").str.to_lowercase(), "attempt_id"),
                source=pl.lit(self.source),
            )
            .select(LOG_EVENTS.names())
        )

    def _event_rows(self) -> list[tuple[Any, ...]]:
        rows = []
        for event in self.events:
            origin = event.origin
            writer = event.writer or origin.writer
            own = writer == "task" or event.kind is EventKind.GC_PAUSE
            rows.append(
                (
                    event.job_id or (None if writer == "node" else origin.job_id),
                    event.kind.value,
                    event.time,
                    writer,
                    origin.host if origin.container_id or writer == origin.writer else None,
                    (origin.container_id if own else None) or event.container_id or _own_container(event),
                    (origin.attempt_id if own else None) or event.attempt_id,
                    event.subject,
                    orjson.dumps(event.details).decode() if event.details else None,
                    event.text,
                    self.source,
                    event.line,
                )
            )
        return rows


def is_routine(text: str) -> bool:
    """Whether a daemon's message is one that healthy jobs cause too, or a mere warning that tells the rules nothing."""
    if match := classify(text):
        return match.signature.weight is Weight.ROUTINE
    return "\n" not in text and " ERROR " not in text and " FATAL " not in text


def _without_routine(events: list[LogEvent]) -> Iterator[LogEvent]:
    """A sick node repeats one trace by the thousand, under new times and IDs."""
    known: dict[bytes, bool] = {}
    for event in events:
        if event.kind is EventKind.ERROR:
            shape = event.text.encode(errors="replace").translate(_HEX_ZEROED)
            if (routine := known.get(shape)) is None:
                routine = is_routine(event.text)
                if not depends_on_digits(event.text):
                    known[shape] = routine
            if routine:
                continue
        yield event


def _job_named(text: str) -> str | None:
    return dag_id_in(text) or job_id_in(text)


def _of_task(task_id: str) -> Row:
    job_id = _job_named(task_id)
    return {"job_id": job_id, "task_id": task_id, "task_type": None if is_dag(job_id) else task_type_of(task_id)}


def _own_container(event: LogEvent) -> str | None:
    """A master's line about an attempt is not about the master's container."""
    return None if event.attempt_id else event.origin.container_id


def _first(pattern: re.Pattern[str], text: str) -> str | None:
    found = find_id(pattern, text[:_ID_SPAN])
    return found[0].lower() if found else None
