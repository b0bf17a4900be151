"""What Hive, Beeline, Pig and Tez's own client print while a DAG runs."""

import re
from dataclasses import field

from analyzer.frames.event_kinds import EventKind
from analyzer.frames.joined import ENDED, FAILED
from analyzer.frames.schemas import vertex_scope
from analyzer.frozen import mutable
from analyzer.ids import DAG_ID, VERTEX_ID, dag_id_in, is_dag, job_id_in, unnumbered_dag
from analyzer.parsers.fields import count_of
from analyzer.parsers.logs.builder import LogEvent, LogTableBuilder, Row
from analyzer.parsers.logs.clock import DAY_MS
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.queries import HiveConsole
from analyzer.parsers.logs.record import Record
from analyzer.parsers.logs.tez.counters import TASK_COUNTERS

_NAME = r"((?:Map|Reducer) \d{1,5}|File Merge)"
# Map 1: 3(+2,-1)/12  Reducer 2: -/-
_PROGRESS = rf"(?<!\w){_NAME}: (?:-/-|(\d{{1,9}}) ?(?:\((?:\+(\d{{1,9}}))?,?(?:-(\d{{1,9}}))?\))?/(\d{{1,9}}))"
# Reducer 2 ...   container   RUNNING   12   7   5   0   1   0
_ROW = (
    rf"{_NAME} ?\.{{0,20}} ?(?:container |llap |uber )?([A-Z]{{3,12}}) (-?\d{{1,9}}) (\d{{1,9}}) (\d{{1,9}})"
    r" -?\d{1,9} (\d{1,9}) (\d{1,9})"
)
# Reducer 2   12613.00   3,330   0   12,000   0; Hive 1 has the counts of tasks and attempts first
_SUMMARY = rf"^{_NAME} (?:(\d{{1,9}}) (\d{{1,9}}) (\d{{1,9}}) )?[\d,]{{1,15}}[.,]\d\d" + r" ([\d,.]{1,26})" * 4 + "$"
_SUMMED = ("CPU_MILLISECONDS", "GC_TIME_MILLIS", "INPUT_RECORDS_PROCESSED", "OUTPUT_RECORDS")
# The master's own telling is a history event, and a line that begins with a bracket continues an attempt's trace.
_DIAGNOSTICS = r"^(?!\]|.{0,40}\[HISTORY\]).{0,1100}?Vertex (?:failed|killed|re-running), vertexName="


@mutable
class _Run:
    """One DAG. Hive prints its ID only if it fails, or with `hive.tez.exec.print.summary`."""

    job_id: str | None
    launch: tuple[str | None, str | None]  # the query, and which of its jobs this is
    first_event: int
    vertices: dict[str, Row] = field(default_factory=dict)
    reports: list[LogEvent] = field(default_factory=list)  # the first and last of the latest equal ones
    elapsed_ms: dict[LogEvent | None, int] = field(default_factory=dict)  # of reports; None for the latest of all
    unreported: Record | None = None  # a table's last row, while its footer is missing
    end_stated: bool = False

    def vertex(self, name: str) -> Row:
        return self.vertices.setdefault(name, {"name": name, "percent": 0.0})


class TezConsole(Interpreter):
    writer = "client"

    def __init__(self, builder: LogTableBuilder, hive: HiveConsole) -> None:
        super().__init__(builder)
        self._hive = hive
        self._runs: list[_Run] = []
        self._job_number: str | None = None
        self._name: str | None = None

    @phrase("launching job", r"^Launching Job <n> out of", Role.ASIDE, proves_hadoop=False)
    def _launching(self, record: Record, found: Found) -> None:
        self._job_number, self._name = found[1], None
        if is_dag(self.builder.current_job):  # what fails from here on is no longer that DAG
            self.builder.current_job = None

    @phrase("dag name: ", r"^Dag name: (.{1,300})", Role.ASIDE, proves_hadoop=False)
    def _dag_name(self, record: Record, found: Found) -> None:
        self._name = found[1]

    @phrase("status: running (", r"\((?:Executing on YARN cluster with App id|application id:) <job>")
    @phrase("submitted dag to", rf"^Submitted dag to .{{0,400}}?applicationId=<job>(?:, dagId=({DAG_ID.pattern}))?")
    def _started(self, record: Record, found: Found) -> None:
        application, run = str(job_id_in(found[1])), self._open()
        # Beeline can print a query's log after its table, and once more at its end.
        is_same = run and job_id_in(run.job_id or application) == application and self._status(run) not in FAILED
        if not (run and is_same and (self._hive.query_id or not run.end_stated)):
            run = self._begin(record, self._unused_id(application))
        self._rename(run, dag_id_in(found[0]) or run.job_id or self._unused_id(application))
        job = self._job(record, run)
        if record.time and not run.vertices:
            job.setdefault("launch_time", record.time)
            job.setdefault("launch_line", record.number)

    @phrase("map ", _PROGRESS)
    @phrase("reducer ", rf"^(?!.*Map \d{{1,5}}: ).*?{_PROGRESS}")
    @phrase("file merge: ", _PROGRESS)
    def _progress(self, record: Record, found: Found) -> None:
        if not (run := self._current(record)):
            return
        for name, done, running, failed, total in re.findall(_PROGRESS, " ".join(record.message.split()), re.I):
            self._tally(run, record, name, total or -1, done or 0, running or 0, failed or 0)
        self._report(run, record)

    @phrase("map ", _ROW)
    @phrase("reducer ", _ROW)
    @phrase("file merge", _ROW)
    def _table_row(self, record: Record, found: Found) -> None:
        if not (run := self._current(record)):
            return
        for name, status, total, done, running, failed, killed in found.re.findall(found.string):
            vertex = self._tally(run, record, name, total, done, running, failed)
            vertex["killed_attempts"] = int(killed)
            if status.upper() in ENDED:
                vertex["status"] = status.upper()
        run.unreported = record

    @phrase("elapsed time: ", r"VERTICES: \d{1,5}/<n> .{0,80}ELAPSED TIME: (\d{1,9})[.,](\d\d)")
    def _table_footer(self, record: Record, found: Found) -> None:
        if run := self._current(record):
            report = self._report(run, record, vertices=int(found[1]))
            run.elapsed_ms[report] = run.elapsed_ms[None] = int(found[2]) * 1000 + int(found[3]) * 10

    # Tez's own client prints a line for each vertex.
    @phrase(
        "vertexstatus: ",
        r"VertexName: (.{1,200}?) Progress: \S{1,9} TotalTasks: (-?\d{1,9}) Succeeded: <n> Running: <n> Failed: <n>",
    )
    def _vertex_status(self, record: Record, found: Found) -> None:
        if run := self._current(record):
            self._tally(run, record, *found.groups())
            self._report(run, record, vertices=0)

    @phrase("map ", _SUMMARY, proves_hadoop=False)
    @phrase("reducer ", _SUMMARY, proves_hadoop=False)
    def _summary(self, record: Record, found: Found) -> None:
        if not (run := self._current(record)):
            return
        name, tasks, failed, killed, *sums = found.groups()
        vertex = run.vertex(name)
        if tasks:
            vertex |= {"tasks": int(tasks), "failed_attempts": int(failed), "killed_attempts": int(killed)}
        for counter, value in zip(_SUMMED, sums, strict=True):
            key = run.job_id, vertex_scope(name), None, TASK_COUNTERS, counter
            self.builder.counters[key] = int(re.sub(r"\D", "", value)[:18] or 0)
        if not run.end_stated:  # only a DAG that succeeded has a summary
            self._end(record, run, "SUCCEEDED")

    @phrase("finished successfully", r"^Status: (?:DAG )?Finished successfully(?: in (\d{1,9})[.,](\d\d) seconds)?")
    def _succeeded(self, record: Record, found: Found) -> None:
        # Hive on Spark prints the same, but for the word DAG.
        if run := self._current(record) if "dag" in found[0].lower() else self._open():
            self._end(record, run, "SUCCEEDED")
            if found[1]:
                run.elapsed_ms[None] = int(found[1]) * 1000 + int(found[2]) * 10

    @phrase("time taken: ", r"(?:^|^Completed executing command\S{1,250} )Time taken: <x> sec", Role.ASIDE, False)
    def _query_timed(self, record: Record, found: Found) -> None:
        """Hive 1 prints no other time. It is the whole query's, and so a DAG's only if the query has one."""
        run = self._open()
        only = run and run.launch[1] in (None, "1") and self._status(run) == "SUCCEEDED"
        if run and only and not self.builder.jobs[run.job_id].get("launch_time"):
            run.elapsed_ms.setdefault(None, round(float(found[1]) * 1000))

    @phrase("status: ", r"^Status: (Failed|Killed)(?![\w.])", Role.ASIDE, proves_hadoop=False)
    @phrase("dag completed. finalstate=", r"FinalState=(SUCCEEDED|FAILED|KILLED|ERROR)", Role.ASIDE)
    @phrase("dag status: status=", r"DAG Status: status=(SUCCEEDED|FAILED|KILLED|ERROR)", Role.ASIDE)
    def _ended(self, record: Record, found: Found) -> None:
        if (run := self._open()) and not run.end_stated:
            self._end(record, run, found[1].upper())

    @phrase("commit failed for output", r"(?:^|ERROR : )Commit failed for output", Role.REPORT)
    def _commit_failed(self, record: Record, found: Found) -> None:
        """The table above it shows every vertex as succeeded."""
        if run := self._open():
            self._end(record, run, "FAILED")

    @phrase("teztask", r"return code -?\d{1,9} from [\w.]{1,60}\.TezTask", Role.ASIDE)
    def _task_failed(self, record: Record, found: Found) -> None:
        """Hive's task can still fail when its DAG has succeeded, as it commits the output."""
        if (run := self._open()) and self._status(run) not in FAILED and not VERTEX_ID.search(found.string):
            self._end(record, run, "FAILED")

    @phrase("dag id: ", rf"^DAG ID: ({DAG_ID.pattern})")
    def _numbered(self, record: Record, found: Found) -> None:
        self._named(record, found[1])

    @phrase("vertexname=", _DIAGNOSTICS, Role.REPORT)
    def _vertex_ended(self, record: Record, found: Found) -> None:
        """`TezDiagnostics` takes the message apart once it is whole."""
        named = VERTEX_ID.search(found.string)
        run = self._named(record, named[0]) if named else self._current(record)
        if run and "vertex failed" in found.string.lower() and self._status(run) not in FAILED:
            self._end(record, run, "FAILED")

    def name_dag(self, error: LogEvent, identifier: str) -> None:
        """Of diagnostics whose IDs were broken over lines, or that lack their beginning."""
        dag_id = str(dag_id_in(identifier))
        run = next((run for run in self._runs if run.job_id == error.job_id), None)
        if run and dag_id not in self.builder.jobs and _may_be(run.job_id, dag_id):
            self._rename(run, dag_id)
        error.job_id = dag_id

    def finish(self) -> None:
        for run in self._runs:
            if run.unreported:
                self._report(run, run.unreported, vertices=0)
            if job := self.builder.jobs.get(run.job_id):
                _time_by_elapsed(run, job)
            for name, vertex in run.vertices.items():
                self.builder.vertices[run.job_id, name] = vertex | {"job_id": run.job_id}

    def _open(self) -> _Run | None:
        """The latest, unless another query or another of its jobs has begun since."""
        run = self._runs[-1] if self._runs else None
        launch = self._hive.query_id, self._job_number
        if run and run.launch == (None, None) and not run.end_stated and run.job_id is None:
            run.launch = launch
        return run if run and run.launch == launch else None

    def _current(self, record: Record) -> _Run | None:
        """None for a DAG with no name in a launcher's log, which has a job of its own."""
        if run := self._open():
            return run
        return None if self.builder.origin.container_id else self._begin(record, None)

    def _named(self, record: Record, identifier: str) -> _Run:
        dag_id = str(dag_id_in(identifier.lower()))
        run = next((run for run in reversed(self._runs) if run.job_id == dag_id), None) or self._open()
        if not (run and _may_be(run.job_id, dag_id)):
            run = self._begin(record, dag_id)
        self._rename(run, dag_id)
        self._job(record, run)
        return run

    def _begin(self, record: Record, job_id: str | None) -> _Run:
        self._runs.append(_Run(job_id, (self._hive.query_id, self._job_number), len(self.builder.events)))
        self._job(record, self._runs[-1])
        return self._runs[-1]

    def _unused_id(self, application: str) -> str:
        repeats = range(len(self.builder.jobs) + 1)
        ids = (unnumbered_dag(application, self._hive.query_id, repeat) for repeat in repeats)
        return next(job_id for job_id in ids if job_id not in self.builder.jobs)

    def _rename(self, run: _Run, job_id: str) -> None:
        if run.job_id != job_id:
            self.builder.rename_job(run.job_id, job_id, run.first_event)
            run.job_id = job_id

    def _status(self, run: _Run) -> str | None:
        return self.builder.jobs.get(run.job_id, {}).get("status")

    def _job(self, record: Record, run: _Run) -> Row:
        self.builder.current_job = run.job_id
        job = self.builder.job(record, run.job_id)
        job["engine"] = "tez"
        if job["status"] == "UNKNOWN":
            job["status"] = "RUNNING"
        if self._hive.query_id and not job.get("workflow_id"):
            self._hive.describe(job, record)
            job["name"] = self._name
        return job

    def _end(self, record: Record, run: _Run, status: str) -> None:
        self._job(record, run)
        self.builder.end_job(record, status, run.job_id)
        run.end_stated = True

    def _tally(self, run: _Run, record: Record, name: str, *counts: str | int) -> Row:
        tasks, done, running, failed = map(count_of, counts)
        vertex = run.vertex(name)
        vertex |= {"succeeded_tasks": done, "running_tasks": running, "failed_attempts": failed, "tasks": tasks}
        vertex |= {"planned_tasks": max(tasks or 0, vertex.get("planned_tasks") or 0) or None, "line": record.number}
        vertex["percent"] = 0.0 if tasks is None else round(100 * (done or 0) / tasks, 3) if tasks else 100.0
        if done or running:
            vertex.setdefault("start_time", record.time)
        if vertex["percent"] < 100:
            vertex |= {"status": "RUNNING" if done or running else None, "finish_time": None}
        elif vertex.get("status") != "SUCCEEDED":
            vertex |= {"status": "SUCCEEDED", "finish_time": record.time}
        return vertex

    def _report(self, run: _Run, record: Record, vertices: int | None = None) -> LogEvent:
        """`vertices`: how many the DAG has, where a line does not show them all. 0 if that is unknown."""
        job, percents = self._job(record, run), {name: vertex["percent"] for name, vertex in run.vertices.items()}
        run.unreported = None
        if record.time:
            job.setdefault("launch_time", record.time)
            job.setdefault("launch_line", record.number)
        job["complete"] = min(percents.values(), default=0) >= 100 and vertices in (None, len(percents))
        if not run.end_stated and job["complete"]:
            self.builder.end_job(record, "SUCCEEDED", run.job_id)
        elif not run.end_stated:
            job["status"] = "RUNNING"
        if run.reports and run.reports[0].details != percents:
            run.reports.clear()
        if len(run.reports) < 2:
            run.reports.append(self.builder.event(EventKind.JOB_PROGRESS, record))
        report = run.reports[-1]
        report.job_id, report.details = run.job_id, percents
        report.time, report.text, report.line = record.time, record.text, record.number
        return report


def _may_be(job_id: str | None, dag_id: str) -> bool:
    """Whether a DAG known by that ID, or by none, can be the one with this."""
    unnumbered = is_dag(job_id) and dag_id_in(job_id or "") is None
    return job_id in (None, dag_id) or (unnumbered and job_id_in(job_id or "") == job_id_in(dag_id))


def _time_by_elapsed(run: _Run, job: Row) -> None:
    """A table has no clock, but says how long the DAG has run."""
    if (elapsed_ms := run.elapsed_ms.pop(None, None)) is None:
        return
    launch_time = job.get("launch_time") or (job.get("observed_at") or DAY_MS + elapsed_ms) - elapsed_ms
    job |= {"launch_time": launch_time, "observed_at": max(job.get("observed_at") or 0, launch_time + elapsed_ms)}
    if job["status"] in ENDED:
        job["finish_time"] = launch_time + elapsed_ms
    for report, report_ms in run.elapsed_ms.items():
        if report:
            report.time = report.time or launch_time + report_ms
