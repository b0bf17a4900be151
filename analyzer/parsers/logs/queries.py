"""What Hive, Beeline and Pig print about the jobs of a query."""

from analyzer.frames.event_kinds import EventKind
from analyzer.frames.joined import ENDED
from analyzer.parsers.counter_names import FILE_SYSTEM, TASK
from analyzer.parsers.logs.builder import LogTableBuilder, Row
from analyzer.parsers.logs.console import note_progress, note_submission
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.patterns import regex

_STAGE = r"(Stage-\d{1,6}|null)"
_QUERY = r"(?:select|with|insert|from|create|merge|update|delete|analyze)\b"
_PROMPT = r"(?:hive(?: \(\w{1,128}\))?|jdbc:hive2:[^>]{0,200})> ?"
_CONTINUATION_PROMPT = regex(r"^[\s.]{0,200}> ?")
_LOGGED_BY_BEELINE = regex(r"\s{0,9}(?:DEBUG|INFO|WARN|ERROR) {1,2}:")
_MOST_SQL_LINES = 2000


class HiveConsole(Interpreter):
    writer = "client"

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self.query_id: str | None = None
        self._by_stage: dict[str, Row] = {}
        self._unstaged: list[Row] = []  # started, and not yet seen to be one stage or another
        self._started: list[Row] = []
        self._failed_task: str | None = None
        self._sql: list[str] = []  # of the statement echoed last
        self._sql_is_used = False
        self._local: Row | None = None
        self._events_before_local = 0

    @phrase("hive", rf"{_PROMPT}{_QUERY}", Role.ASIDE, proves_hadoop=False)
    def _statement_typed(self, record: Record, found: Found) -> None:
        self._sql, self._sql_is_used = [record.text.partition(">")[2].strip()], False
        self.builder.line_listener = None if self._sql[0].endswith(";") else self._more_typed

    def _more_typed(self, line: Record) -> None:
        if (
            line.headed
            or line.text.startswith("Query ID = ")
            or _LOGGED_BY_BEELINE.match(line.text)
            or len(self._sql) > _MOST_SQL_LINES
        ):
            self.builder.line_listener = None
            return
        self._sql.append(_CONTINUATION_PROMPT.sub("", line.text))
        if line.text.rstrip().endswith(";"):
            self.builder.line_listener = None

    @phrase("executing command(queryid=", r"Executing command\(queryId=([\w.-]{1,200})\): ?\S", Role.ASIDE)
    def _statement_logged(self, record: Record, found: Found) -> None:
        self.query_id = found[1]
        self._sql, self._sql_is_used = [record.message.partition("):")[2].strip()], False
        self.builder.line_listener = self._more_logged

    def _more_logged(self, line: Record) -> None:
        if line.headed or _LOGGED_BY_BEELINE.match(line.text) or len(self._sql) > _MOST_SQL_LINES:
            self.builder.line_listener = None
        else:
            self._sql.append(line.text)

    @phrase("query id = ", r"^Query ID = ([\w.-]{1,200})")
    def _query(self, record: Record, found: Found) -> None:
        self.query_id, self._by_stage, self._started = found[1], {}, []
        self._sql, self._sql_is_used = [] if self._sql_is_used else self._sql, True
        self.builder.line_listener = None

    @phrase("starting job = ", r"Starting Job = <job>")
    def _starting(self, record: Record, found: Found) -> None:
        job = self.builder.job(record, found[1])
        self.describe(job, record)
        note_submission(job, record)
        self._unstaged.append(job)
        self._started.append(job)

    def describe(self, job: Row, record: Record) -> None:
        job |= {"workflow_id": self.query_id, "submitter": "hive"}
        sql = "\n".join(self._sql).strip().removesuffix(";")
        for key, value in (("hive.query.id", self.query_id), ("hive.query.string", sql)):
            if value and not self.builder.origin.container_id:  # an Oozie launcher's own job ran no query
                self.builder.setting(record, key, value, job["job_id"])

    @phrase("job running in-process (local hadoop)")
    def _starting_locally(self, record: Record, found: Found) -> None:
        """Its ID comes only with its end."""
        self._by_stage = {}
        self.builder.current_job = None
        self._local = self.builder.job(record)
        self._local |= {"runtime": "local", "submitter": "hive"}
        self._events_before_local = len(self.builder.events)

    def _end(self, record: Record, status: str, job_id: str) -> None:
        builder, job_id = self.builder, job_id.lower()
        if self._local and builder.jobs.get(None) is self._local and self._local["status"] not in ENDED:
            builder.jobs[job_id] = builder.jobs.pop(None) | {"job_id": job_id}
            for event in builder.events[self._events_before_local :]:
                event.job_id = event.job_id or job_id
        self._local = None
        job = builder.end_job(record, status, job_id)
        if "submitter" not in job or job.get("runtime"):
            self.describe(job, record)

    @phrase("hadoop job information", rf"for {_STAGE}: number of mappers: <n>; number of reducers: <n>")
    def _task_counts(self, record: Record, found: Found) -> None:
        self._by_stage.pop(found[1].lower(), None)
        self._job_of(record, found[1]).update(total_maps=int(found[2]), total_reduces=int(found[3]))

    @phrase("map = ", rf"(?:{_STAGE} )?map = <n> ?%, reduce = <n> ?%(?:, Cumulative CPU <x> sec)?")
    def _progress(self, record: Record, found: Found) -> None:
        job = self._job_of(record, found[1] or "")
        if job.get("launch_time") is None and (job.get("total_maps") is not None or found[2] == "0"):
            job |= {"launch_time": record.time, "launch_line": record.number}
        job["submitter"] = "hive"
        note_progress(self.builder, record, job, int(found[2]), int(found[3]), float(found[4]) if found[4] else None)

    @phrase("ended job = ", r"Ended Job = <job>$")
    def _succeeded(self, record: Record, found: Found) -> None:
        self._end(record, "SUCCEEDED", found[1])

    @phrase("ended job = ", r"Ended Job = <job> with errors")
    @phrase("ended job = ", r"Ended Job = <job> with exception", Role.REPORT)
    def _failed(self, record: Record, found: Found) -> None:
        self._end(record, "FAILED", found[1])

    @phrase("task_", r"^(?:Examining task ID: |Task ID: )?<task>(?: \(and more\) from job|$)", Role.ASIDE)
    def _task_named(self, record: Record, found: Found) -> None:
        self._failed_task = found[1].lower()
        if "from job" in found[0].lower():
            self.builder.job(record, found[1])

    @phrase("diagnostic messages for this task", role=Role.REPORT)
    def _diagnostics(self, record: Record, found: Found) -> None:
        if self._failed_task:
            self.builder.job(record, self._failed_task)
            self.builder.task(self._failed_task)["status"] = "FAILED"
        record.subject, self._failed_task = self._failed_task, None

    @phrase("execution error, return code", r"return code -?\d{1,9} from org\.apache\.hadoop\.hive", Role.REPORT)
    @phrase("obtaining debugging information", r"^Error during job, obtaining", Role.ASIDE)
    def _query_failed(self, record: Record, found: Found) -> None:
        if self.builder.job(record)["status"] not in ENDED:
            self.builder.end_job(record, "FAILED")

    @phrase("failed: operation cancelled", r"^FAILED: Operation cancelled$")
    def _cancelled(self, record: Record, found: Found) -> None:
        """A job that Hive kills on a cancel ends "with errors" like any other."""
        self.builder.end_job(record, "KILLED")

    @phrase(
        "hdfs read:",
        rf"^(?:Stage-{_STAGE}|Job <n>):(?: Map: <n>)?(?: Reduce: <n>)?(?: Cumulative CPU: <x> sec)?"
        r" HDFS Read: <n> HDFS Write: <n>(?: HDFS EC Read: \d{1,18})? (SUCC?ESS|FAIL)",
    )
    def _summary(self, record: Record, found: Found) -> None:
        stage, index, maps, reduces, cpu_s, read, written, outcome = found.groups()
        known = self._by_stage.get(stage.lower()) if stage else next(iter(self._started[int(index) :]), None)
        if known is None and (len(self.builder.jobs) > 1 or self.builder.job(record).get("summarised")):
            return  # of a job whose own lines were left out
        job = self.builder.job(record, known["job_id"] if known else None)
        job |= {"total_maps": int(maps or 0), "total_reduces": int(reduces or 0), "summarised": True}
        if job["status"] not in ENDED:
            self.builder.end_job(record, "FAILED" if outcome.upper() == "FAIL" else "SUCCEEDED")
        totals = {
            (TASK, "CPU_MILLISECONDS"): round(float(cpu_s or 0) * 1000),
            (FILE_SYSTEM, "HDFS_BYTES_READ"): int(read),
            (FILE_SYSTEM, "HDFS_BYTES_WRITTEN"): int(written),
        }
        for (group, name), value in totals.items():
            if value:  # a failed job's zeros mean unknown
                self.builder.counters[job["job_id"], "total", None, group, name] = value

    def _job_of(self, record: Record, stage: str) -> Row:
        """Stages that run in parallel print their lines in turn."""
        job = self._by_stage.get(stage.lower())
        if job is None or (job["status"] in ENDED and self._unstaged):
            self._unstaged = [started for started in self._unstaged if started["status"] not in ENDED]
            job = self._unstaged.pop(0) if self._unstaged else self.builder.job(record)
            job["workflow_node"] = stage.capitalize() if stage.lower().startswith("stage") else None
        job = self._by_stage[stage.lower()] = self.builder.job(record, job["job_id"])
        return job


class HiveWaits(Interpreter):
    """The step at which a console ends before its job. Hive compiles a statement, takes its locks, then launches."""

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._last: tuple[Record, str] | None = None

    @phrase("logging initialized using", r"^Logging initialized using .{0,600}hive-log4j", Role.ASIDE)
    def _starting(self, record: Record, found: Found) -> None:
        self._reach(record, "start")

    @phrase("compiling command(", r"^Compiling command\(queryId=[\w.-]{1,200}\):", Role.ASIDE)
    def _compiling(self, record: Record, found: Found) -> None:
        self._reach(record, "compile")

    @phrase("completed compiling command(", role=Role.ASIDE)
    @phrase("lockrequest(", r"^Requesting: queryId=", Role.ASIDE)
    @phrase("state:waiting", r"^Response to queryId=", Role.ASIDE)
    def _locking(self, record: Record, found: Found) -> None:
        self._reach(record, "lock")

    @phrase("query id = ", r"^Query ID = \w", Role.ASIDE)
    @phrase("launching job", r"^Launching Job <n> out of", Role.ASIDE, proves_hadoop=False)
    @phrase("session is already open", r"^Session is already open", Role.ASIDE, proves_hadoop=False)
    @phrase("dag name: ", r"^Dag name: ", Role.ASIDE, proves_hadoop=False)
    @phrase("session re-established", role=Role.ASIDE, proves_hadoop=False)
    def _submitting(self, record: Record, found: Found) -> None:
        self._reach(record, "submit")

    @phrase("tez session hasn't been created yet", role=Role.ASIDE)
    @phrase("tez session was closed. reopening", role=Role.ASIDE)
    @phrase("waiting for tez session and am", role=Role.ASIDE)
    def _opening_a_session(self, record: Record, found: Found) -> None:
        self._reach(record, "session")

    @phrase("hive", r"^hive(?: \(\w{1,128}\))?>", Role.ASIDE, proves_hadoop=False)
    @phrase("executing command(", role=Role.ASIDE)
    @phrase("not creating a lock manager", role=Role.ASIDE, proves_hadoop=False)
    @phrase("state:acquired", r"^Response to queryId=", Role.ASIDE)
    @phrase("time taken: ", r"^Time taken: ", Role.ASIDE, proves_hadoop=False)
    @phrase("job running in-process", role=Role.ASIDE)
    def _went_on(self, record: Record, found: Found) -> None:
        self._last = None

    def finish(self) -> None:
        if self._last and all(
            job["line"] < self._last[0].number for job in self.builder.jobs.values() if "line" in job
        ):
            self.builder.event(EventKind.CLIENT_WAIT, *self._last)

    def _reach(self, record: Record, step: str) -> None:
        self._last = None if self.builder.origin.container_id else (record, step)


class PigConsole(Interpreter):
    writer = "client"

    @phrase("job_", r"^<job> <n> <n> (?:\d{1,9}|n/a) (?:\d{1,9}|n/a) (?:\d{1,9}|n/a) ")
    def _succeeded(self, record: Record, found: Found) -> None:
        """A row under `Job Stats`."""
        self.builder.end_job(record, "SUCCEEDED", found[1]).update(
            total_maps=int(found[2]), total_reduces=int(found[3]), submitter="pig"
        )

    @phrase("message: ", r"^<job> .{0,900}?Message: ", Role.REPORT)
    def _failed(self, record: Record, found: Found) -> None:
        """A row under `Failed Jobs`."""
        self.builder.end_job(record, "FAILED", found[1])["submitter"] = "pig"

    @phrase("running jobs are", r"Running jobs are \[<job>")
    def _running(self, record: Record, found: Found) -> None:
        self.builder.job(record, found[1])

    @phrase("backend error message", role=Role.REPORT)
    def _backend_error(self, record: Record, found: Found) -> None:
        self.builder.job(record)
