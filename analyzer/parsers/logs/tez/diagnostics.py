"""Takes a failed DAG's diagnostics apart: one message nests its vertices, their tasks and those tasks' attempts.

    Vertex failed, vertexName=Map 1, vertexId=vertex_..., diagnostics=[Task failed, taskId=task_..., diagnostics=[
    TaskAttempt 0 failed, info=[...], TaskAttempt 1 failed, info=[...]], Vertex did not succeed due to OWN_TASK_FAILURE,
    ..., Vertex vertex_... [Map 1] killed/failed due to:OWN_TASK_FAILURE]Vertex killed, vertexName=Reducer 2, ...

Its marks are found whatever broke its lines, and no bracket is counted, since most pastes lack some part.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from analyzer.frames.event_kinds import EventKind
from analyzer.frames.joined import FAILED
from analyzer.frozen import mutable
from analyzer.ids import ATTEMPT_ID, CONTAINER_ID, TASK_ID, VERTEX_ID, dag_id_in, find_id, vertex_id_of
from analyzer.parsers.logs.builder import LogEvent, LogTableBuilder
from analyzer.parsers.logs.phrases import Interpreter
from analyzer.parsers.logs.record import Record
from analyzer.parsers.logs.tez.console import TezConsole
from analyzer.patterns import regex
from analyzer.signatures import Weight, classify

_IGNORED = " \t\n>\\"  # with the marks of a quoted mail, and Markdown's escapes
_MARK = regex(
    r"Vertex(?P<vertex>failed|killed|re-running),vertexName=(?P<name>[^,]{1,200})"
    rf"(?:,vertexId=(?P<vertex_id>{VERTEX_ID.pattern}))?"
    rf"|Taskfailed,taskId=(?P<task>{TASK_ID.pattern})"
    r"|TaskAttempt(?P<number>\d{1,3})(?P<status>failed|killed)"
    r"|(?P<tasks_end>Vertex(?:didnotsucceeddueto|failedasoneormoretasks))"
    rf"|Vertex(?P<ended_id>{VERTEX_ID.pattern})\[(?P<ended_name>[^\]]{{1,200}})\]killed/faileddueto:(?P<cause>[A-Z_]*)"
    r"|DAG(?:didnotsucceeddueto(?P<dag_cause>[A-Z_]{1,40})|faileddueto)",
    re.IGNORECASE,
)
_HIVES_NAME = regex(r"(Map|Reducer|File)(\d{1,5}|Merge)", re.IGNORECASE)
_HOST = regex(r"Node: ?([\w.-]{1,253})/")
_BYSTANDER_CAUSES = ("other_vertex_failure", "dag_")


@mutable
class _Part:
    """From one mark to the next."""

    mark: dict[str, str]
    start: int
    end: int


class TezDiagnostics(Interpreter):
    def __init__(self, builder: LogTableBuilder, console: TezConsole) -> None:
        super().__init__(builder)
        self._console = console
        self._told: dict[object, LogEvent] = {}  # Hive prints it all twice, and Beeline thrice
        self._task_id: str | None = None
        self._vertex_id: str | None = None
        self._is_bystander = False

    def finish(self) -> None:
        events = self.builder.events
        for error in [event for event in events if _may_hold_diagnostics(event)]:
            if parts := list(_parts(error.text)):
                self._take_apart(error, parts)
        explained = {piece.job_id for piece in self._told.values() if piece.attempt_id}
        events += (piece for piece in self._told.values() if piece.job_id not in explained or _adds_to_attempts(piece))
        events[:] = [event for event in events if not event.last_line or event.attempt_id or classify(event.text)]

    def _take_apart(self, error: LogEvent, parts: list[_Part]) -> None:
        marks = [part.mark for part in parts]
        named = [mark[key] for mark in marks for key in ("vertex_id", "task", "ended_id") if key in mark]
        if not named and not (self._task_id and "number" in marks[0]):
            for mark in marks:  # with its IDs blanked out, it reads best as one message
                if "vertex" in mark:
                    self._note_vertex(error, None, mark["name"], mark["vertex"].upper())
            return
        self._console.name_dag(error, named[0] if named else str(self._task_id))
        record = Record(error.line, "", "", error.time)
        job = self.builder.job(record, error.job_id)
        if status := _status(marks):
            self.builder.end_job(record, job["status"] if job["status"] in FAILED else status, error.job_id)
        if "vertex" not in marks[0] and self._vertex_id is None:  # it begins in the middle
            self._vertex_id = error.subject = vertex_id_of(named[0])
        error.last_line = error.line + error.text.count("\n")
        for part in _joined(parts):
            self._read(error, part)
        # The end of a trace keeps the words which say that it failed its vertex.
        is_tail = len(parts) > 1 and "tasks_end" in marks[0] and "ended_id" in marks[1]
        error.text = error.text[: parts[1].end if is_tail else parts[0].start].rstrip()
        error.attempt_id = error.attempt_id if error.attempt_id and error.attempt_id in error.text else None

    def _read(self, error: LogEvent, part: _Part) -> None:
        mark, text = part.mark, error.text[part.start : part.end].rstrip(", \n")
        line = error.line + error.text.count("\n", 0, part.start)
        piece = replace(error, text=text, line=line, attempt_id=None, container_id=None, details={})
        if "vertex" in mark:
            self._task_id, self._is_bystander = None, mark["vertex"] != "failed"
            self._note_vertex(piece, mark.get("vertex_id"), mark["name"], mark["vertex"].upper())
        elif "ended_id" in mark:
            self._is_bystander |= mark["cause"].startswith(_BYSTANDER_CAUSES) if "cause" in mark else False
            self._note_vertex(piece, mark["ended_id"], mark["ended_name"], "KILLED" if self._is_bystander else "FAILED")
        elif "task" in mark:
            self._task_id = mark["task"]
            self.builder.task(self._task_id)["status"] = "FAILED"
        elif "number" not in mark and "tasks_end" not in mark:
            self._task_id, self._vertex_id, self._is_bystander = None, None, False
        if "number" in mark:
            self._note_attempt(piece, mark["number"], mark["status"].upper())
        elif not self._is_bystander and classify(text):
            piece.subject = self._vertex_id
            self._keep((piece.job_id, self._vertex_id, text[:200]), piece)

    def _note_vertex(self, piece: LogEvent, vertex_id: str | None, name: str, status: str) -> None:
        self._vertex_id = vertex_id
        vertex = self.builder.vertices.setdefault((piece.job_id, name), {"job_id": piece.job_id, "name": name})
        vertex |= {"vertex_id": vertex_id or vertex.get("vertex_id"), "line": piece.line}
        if status != "RE-RUNNING" and vertex.get("status") != "FAILED":
            vertex["status"] = status

    def _note_attempt(self, piece: LogEvent, number: str, status: str) -> None:
        quoted = find_id(ATTEMPT_ID, piece.text[:400])
        if self._task_id:
            piece.attempt_id = f"attempt{self._task_id.removeprefix('task')}_{number}"
        elif quoted and dag_id_in(quoted[0]) and "running task" in piece.text[: quoted.start()]:
            piece.attempt_id = quoted[0].lower()
        piece.subject = self._vertex_id
        self._keep(piece.attempt_id or (piece.job_id, self._vertex_id, number), piece)
        if piece.attempt_id:
            attempt = self.builder.attempt(Record(piece.line, "", ""), piece.attempt_id)
            attempt["status"] = status
            if host := _HOST.search(piece.text, 0, 400):
                attempt["host"] = host[1]
            if container := find_id(CONTAINER_ID, piece.text):
                attempt["container_id"] = piece.container_id = container[0].lower()

    def _keep(self, key: object, piece: LogEvent) -> None:
        """The first telling, unless that was cut short. Each has some other text after it."""
        if key not in self._told or len(piece.text) > 1.1 * len(self._told[key].text):
            self._told[key] = piece


def _adds_to_attempts(piece: LogEvent) -> bool:
    match = classify(piece.text)
    return bool(piece.attempt_id or (match and match.signature.weight is not Weight.VAGUE))


def _may_hold_diagnostics(event: LogEvent) -> bool:
    is_logged_by_tez = event.origin.writer == "master" or event.writer in ("master", "node")
    return event.kind is EventKind.ERROR and not is_logged_by_tez and ("ertex" in event.text or "ttempt " in event.text)


def _parts(text: str) -> Iterator[_Part]:
    codes = np.frombuffer(text.encode("utf-32-le", errors="replace"), np.uint32)
    places = np.flatnonzero(~np.isin(codes, list(map(ord, _IGNORED))))
    marks = list(_MARK.finditer(codes[places].tobytes().decode("utf-32-le")))
    bounds = pairwise([*(int(places[mark.start()]) for mark in marks), len(text)])
    for mark, (start, end) in zip(marks, bounds, strict=True):
        groups = {key: value.lower() for key, value in mark.groupdict().items() if value}
        for key in groups.keys() & ("name", "ended_name"):
            hives = _HIVES_NAME.fullmatch(groups[key])
            spelt = text[places[mark.start(key)] : places[mark.end(key) - 1] + 1]
            groups[key] = " ".join(hives.groups()).title() if hives else " ".join(spelt.split())
        yield _Part(groups, start, end)


def _joined(parts: list[_Part]) -> Iterator[_Part]:
    """A vertex that fails before any task has its own ending first, and then the reason."""
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        if following and "vertex" in part.mark and "ended_id" in following.mark:
            following.start, part.end = part.start, part.start
        yield part


def _status(marks: list[dict[str, str]]) -> str | None:
    if any(mark.get("dag_cause") == "dag_kill" for mark in marks):
        return "KILLED"
    failed = any(mark.get("vertex") == "failed" or mark.keys() & ("task", "dag_cause") for mark in marks)
    return "FAILED" if failed or any(mark.get("cause", "").startswith(("own_", "root_")) for mark in marks) else None
