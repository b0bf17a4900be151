"""Replies of a running ApplicationMaster's web service. They name no vertex, host or container: its log does."""

import re
from collections.abc import Callable, Iterator

from analyzer.frames.joined import ENDED
from analyzer.frames.schemas import vertex_scope
from analyzer.frames.tables import Authority, Parsed
from analyzer.ids import ATTEMPT_ID, DAG_ID, TASK_ID, VERTEX_ID, dag_id_in, job_id_in, task_id_of
from analyzer.parsers.counter_table import Counters
from analyzer.parsers.documents import MALFORMED, json_documents, tells_of_a_job
from analyzer.parsers.fields import count_of, time_of, whole_number
from analyzer.parsers.format import Format, Head
from analyzer.parsers.rest.samples import add_counters, add_sample
from analyzer.parsers.table_builder import Row, TableBuilder
from analyzer.parsers.tez.events import Info
from analyzer.patterns import regex
from analyzer.sources.source import Source

_START = regex(r'\{\s{0,40}"(?:dag|vertices|tasks|attempts)"\s{0,9}:[\s\[]{0,40}\{')
_ID = regex(r'"id"\s{0,9}:\s{0,9}"((?:dag|vertex|task|attempt)_\d{1,19}_\d{4,10}_\d{1,9}[\d_]{0,40})"')
_TALLIES = {
    "tasks": "totalTasks",
    "running_tasks": "runningTasks",
    "succeeded_tasks": "succeededTasks",
    "failed_attempts": "failedTaskAttempts",
    "killed_attempts": "killedTaskAttempts",
}


class _Replies:
    """A later reply about anything replaces the earlier one, except that each is a sample of a running attempt."""

    def __init__(self, source_name: str) -> None:
        self.rows = TableBuilder(source_name)
        self.time: int | None = None  # no reply has one, so whoever asks adds it
        self._jobs: dict[str, Row] = {}
        self._vertices: dict[str, Row] = {}

    def dag(self, dag: Info) -> None:
        row = self._row(DAG_ID, dag)
        self._jobs[dag["id"]] |= row | {"progress": _fraction(dag)}
        self._count(dag, "total")

    def vertex(self, vertex: Info) -> None:
        row = self._row(VERTEX_ID, vertex) | {"name": vertex["id"], "vertex_id": vertex["id"]}
        row |= {column: count_of(vertex.get(key)) for column, key in _TALLIES.items()}
        row |= {"start_time": time_of(vertex.get("startTime")), "finish_time": time_of(vertex.get("finishTime"))}
        self._vertices[vertex["id"]] = row
        self._count(vertex, vertex_scope(vertex["id"]))

    def task(self, task: Info) -> None:
        self.rows.tasks[task["id"]] = self._row(TASK_ID, task) | {"task_id": task["id"]}

    def attempt(self, attempt: Info) -> None:
        attempt_id, counters = attempt["id"], list(_counters(attempt))
        row = self._row(ATTEMPT_ID, attempt) | {"attempt_id": attempt_id, "task_id": task_id_of(attempt_id)}
        self.rows.attempts[attempt_id] = row = row | {"task_type": None}
        self._count(attempt, "attempt")
        if attempt["status"] == "RUNNING":
            own = [counter for counter in counters if not counter[0].startswith("TaskCounter_")]  # not one edge's
            row |= {"progress": _fraction(attempt), "phase": _phase({name: value for _, name, value in own})}
            add_sample(self.rows, attempt_id, self.time)
            add_counters(self.rows, attempt_id, own)

    def parsed(self) -> Parsed:
        self.rows.add("jobs", self._jobs.values())
        self.rows.add("vertices", self._vertices.values())
        return self.rows.parsed("tez-live", Authority.REST, "the ApplicationMaster's reply lists nothing")

    def _row(self, kind: re.Pattern[str], reply: Info) -> Row:
        if not (kind.fullmatch(reply["id"]) and (dag_id := dag_id_in(reply["id"]))):
            raise ValueError(reply["id"])
        job = self._jobs.setdefault(dag_id, {"job_id": dag_id, "engine": "tez", "line": self.rows.line})
        job["observed_at"] = self.time or job.get("observed_at")
        status = reply["status"] if reply["status"] in ENDED else "RUNNING"
        return {"job_id": dag_id, "status": status, "source": self.rows.source_name, "line": self.rows.line}

    def _count(self, reply: Info, scope: str) -> None:
        if (counters := Counters.of(_counters(reply))).names:
            self.rows.add_counters(dag_id_in(reply["id"]), scope, reply["id"] if scope == "attempt" else None, counters)


_READERS: dict[str, Callable[[_Replies, Info], None]] = {
    "dag": _Replies.dag,
    "vertices": _Replies.vertex,
    "tasks": _Replies.task,
    "attempts": _Replies.attempt,
}


def _counters(reply: Info) -> Iterator[tuple[str, str, int]]:
    groups = reply.get("counters") or {}
    return ((group, name, whole_number(value)) for group in groups for name, value in groups[group].items())


def _fraction(reply: Info) -> float | None:
    progress = float(reply.get("progress", "nan"))
    return min(progress, 1.0) if progress >= 0 else None


def _phase(counters: dict[str, int]) -> str | None:
    """A sorted input sets each phase's time as that ends."""
    if "MERGE_PHASE_TIME" not in counters:
        return "map" if "INPUT_SPLIT_LENGTH_BYTES" in counters else None
    if counters["MERGE_PHASE_TIME"] or counters.get("REDUCE_INPUT_RECORDS"):
        return "reduce"
    return "merge" if counters.get("SHUFFLE_PHASE_TIME") else "copy"


def _first_id(head: Head) -> str | None:
    start = _START.search(head.text)
    found = start and not tells_of_a_job(head.text[: start.start()]) and _ID.search(head.text)
    return found[1] if found and '"entitytype"' not in head.text and dag_id_in(found[1]) else None


def _parse(source: Source) -> Parsed:
    replies = _Replies(source.name)
    for document, line in json_documents(source, replies.rows.losses):
        replies.rows.line, replies.time = line, time_of(document.get("time"))
        for root in document.keys() & _READERS.keys():
            try:
                for item in document[root] if isinstance(document[root], list) else [document[root]]:
                    _READERS[root](replies, item)
            except MALFORMED:
                replies.rows.losses.append(f'its "{root}" is not as Tez writes it')
    return replies.parsed()


FORMAT = Format(
    lambda head: _first_id(head) is not None,
    _parse,
    lambda source, head: job_id_in(_first_id(head) or ""),
    id_marks=(b'"id"',),
)
