"""One DAG as its events leave it. An event adds only what it knows, so one that is repeated changes nothing."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import field
from math import inf
from typing import Any

from analyzer import units
from analyzer.frames.joined import ENDED
from analyzer.frozen import mutable
from analyzer.ids import ATTEMPT_ID, CONTAINER_ID, TASK_ID, VERTEX_ID, attempt_number, hive_query_id, task_id_of
from analyzer.parsers.counter_table import Counters
from analyzer.parsers.fields import count_of, host_of, name_of, text_of, time_of
from analyzer.parsers.tez.events import Event, Info, counters_of, nested
from analyzer.parsers.tez.rows import AttemptRow, EdgeRow, TaskRow, VertexRow

_SUBMITTERS = {"HIVE": "hive", "PIG": "pig"}  # by the first word of `callerType`


@mutable(slots=True, eq=False)
class DagRecord:
    job_id: str
    engine: str = "tez"
    name: str | None = None
    user: str | None = None
    queue: str | None = None
    status: str | None = None
    submitter: str | None = None
    submit_time: int | None = None
    launch_time: int | None = None
    finish_time: int | None = None
    observed_at: int | None = None
    diagnostics: str | None = None
    workflow_id: str | None = None
    query_text: str | None = None
    line: int | None = None
    counters: Counters | None = None
    vertices: dict[str, VertexRow] = field(default_factory=dict)  # by name, or by ID until that is known
    edges: dict[tuple[str, str], EdgeRow] = field(default_factory=dict)
    tasks: dict[str, TaskRow] = field(default_factory=dict)
    attempts: dict[str, AttemptRow] = field(default_factory=dict)
    _by_id: dict[str, VertexRow] = field(default_factory=dict)

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    def vertex(self, vertex_id: str | None = None, name: str | None = None) -> VertexRow:
        """By either or both. One whose name never shows is called by its ID."""
        name = name_of(name)
        row = self._by_id.get(vertex_id or "") or self.vertices.get(name or "")
        if row is None:
            row = VertexRow(self.job_id, name or _checked(VERTEX_ID, vertex_id or ""))
        elif name and row.name != name:
            if self.vertices.get(row.name) is row:  # in a damaged history, another may have taken its name
                del self.vertices[row.name]
            row.name = name
        self.vertices[row.name] = row
        if vertex_id:
            row.vertex_id = _checked(VERTEX_ID, vertex_id)
            self._by_id[vertex_id] = row
        return row

    def edge(self, producer: str, consumer: str) -> EdgeRow:
        names = self.vertex(name=producer).name, self.vertex(name=consumer).name
        return self.edges.setdefault(names, EdgeRow(self.job_id, *names))

    def submitted(self, event: Event) -> None:
        info = event.info
        plan = nested(info.get("dagPlan"))
        context = {**plan.get("dagContext", {}), **info}
        self.submit_time, self.line = self.submit_time or event.time, self.line or event.line
        self.name = text_of(info.get("dagName") or plan.get("dagName")) or self.name
        self.user = text_of(info.get("user")) or self.user
        self.queue = text_of(info.get("queueName")) or self.queue
        self.workflow_id = text_of(hive_query_id(context.get("callerId") or "")) or self.workflow_id
        self.submitter = _SUBMITTERS.get(str(context.get("callerType")).partition("_")[0], self.submitter)
        self._read_plan(plan)
        self.query_text = text_of(_description(plan.get("dagInfo")) or context.get("description")) or self.query_text

    def initialised(self, event: Event) -> None:
        for name, vertex_id in nested(event.info.get("vertexNameIdMapping")).items():
            self.vertex(vertex_id, name)

    def started(self, event: Event) -> None:
        self.launch_time = self.launch_time or event.time

    def finished(self, event: Event) -> None:
        info = event.info
        self.status, self.finish_time, self.line = _end_state(info), _end_time(event), event.line
        self.launch_time = self.launch_time or time_of(info.get("startTime"))
        self.diagnostics = text_of(info.get("diagnostics"))
        self.counters = counters_of(info.get("counters")) or self.counters

    def vertex_initialised(self, event: Event) -> None:
        vertex = self.vertex_configured(event)
        vertex.processor = name_of(event.info.get("processorClassName")) or vertex.processor

    def vertex_configured(self, event: Event) -> VertexRow:
        vertex = self.vertex(event.entity, event.info.get("vertexName"))
        if (tasks := count_of(event.info.get("numTasks"))) is not None:
            vertex.tasks, vertex.planned_tasks = tasks, max(tasks, vertex.planned_tasks or 0)
        vertex.line = vertex.line or event.line
        return vertex

    def vertex_started(self, event: Event) -> None:
        vertex = self.vertex(event.entity, event.info.get("vertexName"))
        vertex.status = vertex.status or "RUNNING"
        vertex.start_time = vertex.start_time or time_of(event.info.get("startTime")) or event.time

    def vertex_finished(self, event: Event) -> None:
        info = event.info
        vertex = self.vertex(event.entity, info.get("vertexName"))
        vertex.status, vertex.finish_time, vertex.line = _end_state(info), _end_time(event), event.line
        vertex.diagnostics = text_of(info.get("diagnostics"))
        vertex.succeeded_tasks = count_of(info.get("numSucceededTasks"))
        vertex.failed_attempts = count_of(info.get("numFailedTaskAttempts"))
        vertex.killed_attempts = count_of(info.get("numKilledTaskAttempts"))
        vertex.counters = counters_of(info.get("counters")) or vertex.counters

    def task_started(self, event: Event) -> None:
        task = self._task(event.entity)
        task.start_time = task.start_time or time_of(event.info.get("scheduledTime")) or event.time

    def task_finished(self, event: Event) -> None:
        info, task = event.info, self._task(event.entity)
        winner = None
        if (status := _end_state(info)) == "SUCCEEDED" and (winner_id := _stated(info.get("successfulAttemptId"))):
            winner = self._attempt(winner_id, event.line)
            if winner.revoked:
                return
            # A task's counters are its winner's, and the master's log prints them only here.
            winner.counters = winner.counters or counters_of(info.get("counters"))
            if winner.status == "RUNNING" and self.submit_time:  # or else its events may be in another file
                _stand_in(winner, event)
        task.status, task.finish_time = status, _end_time(event)
        task.successful_attempt_id = winner.attempt_id if winner else None

    def attempt_started(self, event: Event) -> None:
        attempt = self._attempt(event.entity, event.line)
        attempt.start_time = attempt.start_time or event.time
        _place(attempt, event.info)

    def attempt_finished(self, event: Event) -> None:
        info, attempt = event.info, self._attempt(event.entity, event.line)
        status, cause = _end_state(info), name_of(info.get("taskAttemptErrorEnum"))
        if status == "SUCCEEDED" and attempt.revoked:
            return
        if status != "SUCCEEDED" and attempt.status == "SUCCEEDED":
            self._revoke(attempt)
        elif not attempt.revoked:
            attempt.finish_time = _end_time(event)
            attempt.revoked = cause == "OUTPUT_LOST"  # a server keeps only an attempt's last event
        attempt.status, attempt.end_cause, attempt.line = status, cause, event.line
        attempt.start_time = attempt.start_time or time_of(info.get("startTime"))
        attempt.request_time = attempt.request_time or time_of(info.get("creationTime"))
        attempt.allocation_time = attempt.allocation_time or time_of(info.get("allocationTime"))
        if inputs := info.get("lastDataEvents"):
            times = [time_of(each["ts"]) or 0 for each in nested(inputs).get("lastDataEvents", ())]
            attempt.last_input_time = max(times, default=0) or None
        if status != "SUCCEEDED":
            attempt.error = text_of(info.get("diagnostics")) or attempt.error
        attempt.counters = counters_of(info.get("counters")) or attempt.counters
        if attempt.host is None:
            _place(attempt, info)

    def settle(self, unended_status: str | None) -> None:
        """Fill in what follows from all the events together."""
        for task in self.tasks.values():
            task.stage = (self._by_id.get(task.vertex_id) or self.vertex(task.vertex_id)).name
        retried = defaultdict(list)
        for attempt in self.attempts.values():
            attempt.stage = self.tasks[attempt.task_id].stage
            if not attempt.attempt_id.endswith("_0"):
                retried[attempt.task_id].append(attempt)
        for task_id, later in retried.items():
            first = self.attempts.get(f"attempt{task_id.removeprefix('task')}_0")
            _mark_duplicates(sorted(filter(None, [first, *later]), key=lambda row: attempt_number(row.attempt_id)))
        if not self.ended:
            self.status = unended_status
        self.observed_at = self.finish_time or self.observed_at

    def gap(self) -> str | None:
        """Tasks whose events must once have been here."""
        if self.status != "SUCCEEDED":
            return None
        timed = (each for each in self.attempts.values() if each.status == "SUCCEEDED" and each.host)
        missing = sum(vertex.tasks or 0 for vertex in self.vertices.values()) - len({each.task_id for each in timed})
        return f"the history lacks the attempts of {units.counted(missing, 'task')}" if missing > 0 else None

    def _read_plan(self, plan: Info) -> None:
        for planned in plan.get("vertices", ()):
            vertex = self.vertex(name=planned["vertexName"])
            vertex.processor = name_of(planned.get("processorClass"))
            vertex.reads, vertex.writes = (
                text_of("\n".join(each["name"] for each in planned.get(key, ()))) or ""
                for key in ("additionalInputs", "additionalOutputs")
            )
            if ".hive." in (vertex.processor or ""):
                self.submitter = self.submitter or "hive"
        for planned in plan.get("edges", ()):
            edge = self.edge(planned["inputVertexName"], planned["outputVertexName"])
            edge.movement = name_of(planned.get("dataMovementType"))
            if writer := planned.get("edgeSourceClass"):
                edge.sorted = writer.endswith((".OrderedPartitionedKVOutput", ".OnFileSortedOutput"))

    def _revoke(self, attempt: AttemptRow) -> None:
        attempt.revoked = True
        task = self.tasks[attempt.task_id]
        if task.status == "SUCCEEDED" and task.successful_attempt_id in (attempt.attempt_id, None):
            task.status, task.finish_time, task.successful_attempt_id = "RUNNING", None, None

    def _task(self, task_id: str) -> TaskRow:
        task = self.tasks.get(task_id)
        if task is None:
            vertex_id = "vertex" + _checked(TASK_ID, task_id)[len("task") : task_id.rindex("_")]
            task = self.tasks[task_id] = TaskRow(self.job_id, task_id, vertex_id)
        return task

    def _attempt(self, attempt_id: str, line: int | None) -> AttemptRow:
        attempt = self.attempts.get(attempt_id)
        if attempt is None:
            task = self._task(task_id_of(_checked(ATTEMPT_ID, attempt_id)))
            attempt = self.attempts[attempt_id] = AttemptRow(self.job_id, task.task_id, attempt_id, line)
        return attempt


def _stated(value: str | None) -> str | None:
    return None if value == "null" else value


def _checked(kind: re.Pattern[str], identifier: str) -> str:
    """Everything downstream takes IDs apart without looking."""
    if not (kind.fullmatch(identifier) and identifier.isascii()):
        raise ValueError(identifier)
    return identifier


def _end_state(info: Info) -> str:
    status: str = info["status"]
    if status not in ENDED:
        raise ValueError(status)
    return status


def _end_time(event: Event) -> int | None:
    return time_of(event.info.get("endTime", event.time))


def _stand_in(winner: AttemptRow, task_end: Event) -> None:
    """tez.history.logging.log.level=TASK leaves attempts' events out. A task's time runs from its first attempt."""
    end, taken = _end_time(task_end), count_of(task_end.info.get("timeTaken"))
    winner.status, winner.finish_time = "SUCCEEDED", end
    if end and taken and not winner.start_time and not attempt_number(winner.attempt_id):
        winner.start_time = time_of(end - taken)


def _place(attempt: AttemptRow, info: Info) -> None:
    attempt.host = host_of(info.get("nodeId") or info.get("nodeHttpAddress")) or attempt.host
    if (container_id := info.get("containerId")) and CONTAINER_ID.fullmatch(container_id):
        attempt.container_id = container_id


def _description(dag_info: Any) -> Any:
    """Hive's `dagInfo` is JSON, and anyone else's may be any text."""
    try:
        return nested(dag_info).get("description")
    except (ValueError, AttributeError):
        return None


def _mark_duplicates(of_task: Sequence[AttemptRow]) -> None:
    """Tez does not record which attempts were speculative: they are those asked for while an earlier one ran."""
    busy_until = 0.0
    for attempt in of_task:
        began = attempt.request_time or attempt.start_time
        attempt.speculative = attempt.end_cause == "TERMINATED_INEFFECTIVE_SPECULATION" or (began or inf) < busy_until
        if attempt.finish_time:
            busy_until = max(busy_until, attempt.finish_time)
        elif attempt.start_time:
            busy_until = inf


HANDLERS: dict[str, Callable[[DagRecord, Event], object]] = {
    "DAG_SUBMITTED": DagRecord.submitted,
    "DAG_INITIALIZED": DagRecord.initialised,
    "DAG_STARTED": DagRecord.started,
    "DAG_FINISHED": DagRecord.finished,
    "VERTEX_INITIALIZED": DagRecord.vertex_initialised,
    "VERTEX_CONFIGURE_DONE": DagRecord.vertex_configured,
    "VERTEX_PARALLELISM_UPDATED": DagRecord.vertex_configured,  # its name until Tez 0.8
    "VERTEX_STARTED": DagRecord.vertex_started,
    "VERTEX_FINISHED": DagRecord.vertex_finished,
    "TASK_STARTED": DagRecord.task_started,
    "TASK_FINISHED": DagRecord.task_finished,
    "TASK_ATTEMPT_STARTED": DagRecord.attempt_started,
    "TASK_ATTEMPT_FINISHED": DagRecord.attempt_finished,
}
