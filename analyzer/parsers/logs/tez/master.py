"""A Tez ApplicationMaster's log: its history events, and what only its other lines say about each vertex."""

import re
from typing import Any

import polars as pl

from analyzer.frames.event_kinds import EventKind
from analyzer.frames.join.clocks import is_dated, nearest_zone
from analyzer.ids import VERTEX_ID, dag_id_in, vertex_id_of
from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.floods import group
from analyzer.parsers.logs.launch import heap_flags
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.parsers.logs.tez.history_lines import event_in
from analyzer.parsers.tez.events import Event
from analyzer.parsers.tez.rows import VertexRow
from analyzer.patterns import regex

_VERTEX = rf"({VERTEX_ID.pattern})(?: \[([^\]]{{1,200}})\])?"
_REQUESTED = "tez-container-requested"
# Only diagnostics can break an event's line, and counters follow them.
_EVENT_ENDS = r", counters=|status=SUCCEEDED|\[Event:(?!\w{1,20}_FINISHED)"
# Running DAG: select count(*) from sales (Stage-1), callerContext={ context=HIVE, callerType=HIVE_QUERY_ID, callerId=
_COMING_DAG = regex(
    r"Running DAG: (?P<dagName>.{1,900}?)"
    r"(?:, callerContext=(?:.{0,99}?callerType=(?P<callerType>\w{1,40}), callerId=(?P<callerId>[^ ,]{1,300}))?|\Z)",
    re.DOTALL,
)
_CONTEXT = regex(r"javaOpts: (.{0,20000}), vertex: .{1,300}, Default Resources=<memory:(\d{1,9})")


class TezMasterLog(Interpreter):
    writer = "master"

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._open: Record | None = None  # a message of data, which more lines may yet continue
        self._coming: dict[str, Any] = {}  # of the DAG that is about to be submitted
        self._sources: list[tuple[str, str]] = []  # the IDs of a producer and its consumer
        builder.floods.thinnings[_REQUESTED] = lambda rows: rows.filter(_vertex_of(group(1)).is_first_distinct())

    @phrase("[history]", r"\[HISTORY\]\[DAG:", Role.DATA, until=_EVENT_ENDS)
    @phrase("running dag: ", r"^Running DAG: (?!dag_)", Role.DATA, until=r", callerContext=")
    def _history(self, record: Record, found: Found) -> None:
        self.end_of_log()
        self._open = record

    def end_of_log(self) -> None:
        record, self._open = self._open, None
        message = "\n".join([record.message, *record.more]) if record else ""
        if coming := _COMING_DAG.match(message):
            self._coming = {key: value for key, value in coming.groupdict().items() if value != "null"}
        elif record and (event := event_in(message, record.number)):
            self._record(event, record)

    def _record(self, event: Event, record: Record) -> None:
        builder = self.builder
        if builder.zone_ms is None and event.time and record.time and is_dated(record.time):
            builder.zone_ms = nearest_zone(record.time - event.time)
        if event.kind == "DAG_SUBMITTED":
            event, self._coming = event._replace(info=self._coming | dict(event.info)), {}
        builder.recorder.record(event)
        if event.kind.startswith(("DAG_", "VERTEX_")) and dag_id_in(event.entity):
            is_over = event.kind == "DAG_FINISHED"  # and how it ended is in the recorder's row
            builder.job(record, event.entity)["status"] = "UNKNOWN" if is_over else "RUNNING"
        if (name := event.info.get("vertexName")) and (vertex_id := vertex_id_of(event.entity)):
            vertex = self._vertex(vertex_id, name)
            if event.info.get("additionalInputsCount") == "0":
                vertex.reads = ""
        if event.kind == "TASK_ATTEMPT_FINISHED" and event.info.get("status") == "FAILED":
            error = builder.event(EventKind.ERROR, record)
            error.text = error.text.partition(", counters=")[0]

    @phrase("created dagappmaster", r"for application (appattempt_\d{1,19}_\d{4,10})_<n>")
    def _created(self, record: Record, found: Found) -> None:
        job, origin = self.builder.job(record, found[1]), self.builder.origin
        job["engine"] = "tez"
        row = {"job_id": job["job_id"], "number": int(found[2]) or 1, "start_time": record.time}
        row |= {"host": origin.host, "container_id": origin.container_id, **self.builder.place(record)}
        self.builder.masters[job["job_id"], int(found[2])] = row

    @phrase("default container context for", rf"context for {_VERTEX}")
    def _context(self, record: Record, found: Found) -> None:
        if context := _CONTEXT.search(record.message):
            vertex = self._vertex(found[1], found[2])
            vertex.java_options, vertex.container_mb = heap_flags(context[1]), int(context[2])

    @phrase("allocation request for task", r"task: <attempt> with request: Capability\[<memory:<n>", flood=_REQUESTED)
    def _requested(self, record: Record, found: Found) -> None:
        """Before Tez 0.9 only this gives a vertex's container size."""

    @phrase("starting inputinitializer for", rf"for Input: (.{{1,200}}) on vertex {_VERTEX}")
    def _reads(self, record: Record, found: Found) -> None:
        vertex = self._vertex(found[2], found[3])
        vertex.reads = "\n".join(dict.fromkeys([*(vertex.reads or "").splitlines(), found[1]]))

    @phrase("source vertex started", rf"started: ({VERTEX_ID.pattern}) for vertex: {_VERTEX}")
    def _source(self, record: Record, found: Found) -> None:
        self._sources.append((found[1].lower(), found[2].lower()))

    @phrase(
        "routing to begin for edge",
        r"sourceVertexName=(.{1,200}), destinationVertexName=(.{1,200})\. EdgeProperty: \{ (\w{1,20}) : (\S{1,200})",
    )
    def _edge(self, record: Record, found: Found) -> None:
        self.end_of_log()
        if dag := self.builder.recorder.dags.get(self.builder.current_job or ""):
            edge = dag.edge(found[1], found[2])
            edge.movement, edge.sorted = found[3].upper(), is_sorted(found[4])

    def finish(self) -> None:
        self.end_of_log()
        for producer, consumer in self._sources:
            self.builder.recorder.dag(producer).edge(self._vertex(producer).name, self._vertex(consumer).name)
        for dag in self.builder.recorder.dags.values():
            for edge in dag.edges.values():
                if edge.movement is None and not edge.sorted and dag.vertices[edge.consumer].reads:
                    edge.movement = "BROADCAST"  # a map join's table, before the master has routed any of it
        if (rows := self.builder.floods.take(_REQUESTED)) is not None:
            for vertex_id, memory_mb in rows.select(_vertex_of(group(1)), group(2)).iter_rows():
                self._vertex(vertex_id).container_mb = memory_mb

    def _vertex(self, vertex_id: str, name: str | None = None) -> VertexRow:
        return self.builder.recorder.dag(vertex_id.lower()).vertex(vertex_id.lower(), name)


def is_sorted(class_name: str) -> bool:
    """Of an edge's input or output class."""
    return class_name.rpartition(".")[2].startswith(("Ordered", "OnFileSorted", "ShuffledMerged"))


def _vertex_of(attempt_id: pl.Expr) -> pl.Expr:
    return attempt_id.str.to_lowercase().str.replace(r"^attempt(.*)_[0-9]+_[0-9]+$", "vertex$1")
