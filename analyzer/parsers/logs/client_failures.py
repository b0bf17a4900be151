"""Failures of a job's client: a statement, a submission or a driver that fails before, between or after its jobs."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from operator import itemgetter

from analyzer.frames.event_kinds import CLIENT_FAILED, EventKind
from analyzer.frames.joined import FAILED
from analyzer.frozen import frozen
from analyzer.ids import is_dag
from analyzer.parsers.logs.builder import LogEvent, LogTableBuilder, Row
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.patterns import regex

_OTHER_JVM = regex(r"YarnChild\.|mapred\.Child\.|MRAppMaster|TezChild|\.server\.\w{1,30}\.\w{1,40}\.main\(")
_ASKING_AFTER_A_JOB = regex(r"ClientServiceDelegate|\.monitorAndPrintJob\(|Job\.getCounters\(|:10020\b")
_SUBMITTING = regex(r"\.(?:submitJobInternal|checkSpecs|checkOutputSpecs)\(")
# Hive's and Pig's words for "a job has failed". With stages in parallel, that need not be the job named last.
_OF_A_FAILED_JOB = regex(r"\.MapRedTask\b|job\(s\) failed!|jobs have failed!|\bFailed!|ERROR (?:1066|2244|2997|6017):")
_COMPILING = regex(r"FAILED: (?:Semantic|Parse)Exception|Error while compiling(?!.{0,30}Execution Error)")


@frozen
class _Failure:
    line: int
    job_id: str | None  # the job named last before it
    may_be_quoted: bool  # a task's JVM prints the same, and a console repeats that


class ClientFailures(Interpreter):
    """Such a failure is never part of a job that succeeded: it becomes a failed job with no ID."""

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._statements: list[tuple[Record, _Failure]] = []
        self._bare_states: list[tuple[Record, _Failure]] = []

    # Hive and Beeline
    @phrase("failed: ", r"^FAILED: (?:Execution|Hive Internal|Parse|\w{0,40}(?:Exception|Error))\b", Role.ASIDE)
    @phrase(" failed: ", r"[-|] FAILED: (?:Execution Error, return|(?:Semantic|Parse)Exception)", Role.ASIDE)
    @phrase("command has been interrupted", r"^FAILED: command has been interrupted", Role.ASIDE)
    @phrase("authorization failed:", r"^Authorization failed:.{1,1200}Use SHOW GRANT", Role.ASIDE)
    @phrase("error while ", r"(?:^Error: |Exception: |errorMessage=.)Error while \w{9,10} statement", Role.ASIDE)
    @phrase("(state=", r"^(?!Warning: ).{0,1200}\(state=\w{0,5},code=-?\d{1,9}\)$", Role.ASIDE)
    @phrase("could not open client transport", r"^Error: Could not open client transport", Role.ASIDE)
    @phrase("failed with exception", r"^(?:Job (?:Submission|Commit) )?failed with exception", Role.ASIDE)
    @phrase("interrupting... ", r"^Interrupting\.\.\. (?:Be patient|Please be patient)", Role.ASIDE)
    # Pig
    @phrase("failed!", r"^(?:Failed|[1-9]\d{0,4} map reduce job\(s\) failed)!$", Role.ASIDE, proves_hadoop=False)
    @phrase("some jobs have failed", r"^Some jobs have failed!", Role.ASIDE)
    @phrase("message: ", r"^N/A \S{1,900} \S{1,200} Message: ", Role.ASIDE)
    @phrase("error ", r"^ERROR [1-6]\d{3}: ", Role.ASIDE, proves_hadoop=False)
    # Sqoop
    @phrase("port failed", r"^(?:Import|Export) failed: ", Role.ASIDE, proves_hadoop=False)
    @phrase(" job failed!", r"^(?:Export|(?:Merge )?MapReduce) job failed!", Role.ASIDE, proves_hadoop=False)
    @phrase("error during ", r"^Error during (?:import|export)", Role.ASIDE, proves_hadoop=False)
    @phrase("exception running ", r"^(?:Encountered IO|Got )exception running (?:Sqoop|[\w ]{1,20} job)", Role.ASIDE)
    @phrase("database manager", r"^Got error creating database manager: ", Role.ASIDE)
    @phrase("error performing job operation", r"^I/O error performing job operation: ", Role.ASIDE)
    @phrase("error parsing arguments for", r"^Error parsing arguments for [\w-]{1,30}:", Role.ASIDE)
    # Streaming, and `hadoop jar`
    @phrase("streaming ", r"^Streaming (?:Command|Job) Failed!", Role.ASIDE)
    @phrase("error launching job", r"^Error Launching job ?[:,]", Role.ASIDE)
    @phrase("jar", r"^(?:JAR does not exist or is not a normal file|Not a valid JAR): ", Role.ASIDE)
    @phrase("got an error while submitting", role=Role.ASIDE)
    # Oozie's command
    @phrase("error: e", r"^Error: E\d{4} ?: ", Role.ASIDE)
    def _client_failed(self, record: Record, found: Found) -> None:
        if self._in_console:
            self._note(record)

    @phrase("job failed!", r"IOException: Job failed!", Role.ASIDE)
    @phrase("job not successful", r"^Job not successful", Role.ASIDE)
    @phrase("already exists", r"^\S{0,60}Exception: Output directory \S{1,900} already exists", Role.ASIDE)
    @phrase("dag completed. finalstate=", r"FinalState=(?:FAILED|KILLED|ERROR)", Role.ASIDE)
    # mrjob, EMR and Dataproc
    @phrase("step ", r"^Step (?:\d{1,4} of \d{1,4} failed|failed with exitCode)", Role.ASIDE)
    @phrase("gcloud.dataproc.jobs", r"\) Job \[\S{1,200}\] (?:failed|entered state \[(?:ERROR|CANCELLED))", Role.ASIDE)
    def _failed_again(self, record: Record, found: Found) -> None:
        """These follow a job's own failure, and are news only where that was not printed."""
        if self._in_console and not self._a_job_failed:
            self._note(record, may_be_quoted=True)

    @phrase("invalid ", r"^Invalid (?:input|arguments):", Role.ASIDE, proves_hadoop=False)
    @phrase("exception encountered", r"^Exception encountered", Role.ASIDE, proves_hadoop=False)
    @phrase("duplicate files in input path", role=Role.ASIDE, proves_hadoop=False)
    @phrase("s not supported on at least one file system", role=Role.ASIDE, proves_hadoop=False)
    @phrase("couldn't complete distcp operation", role=Role.ASIDE)
    def _distcp_failed(self, record: Record, found: Found) -> None:
        if self._in_console and (record.logger or "").lower().endswith("distcp"):
            self._note(record)

    @phrase("exception in thread", r'^Exception in thread "main"', Role.ASIDE, proves_hadoop=False)
    @phrase("could not find or load", r"^Error: Could not find or load main(?!.*GetJavaProperty)", Role.ASIDE, False)
    def _jvm_died(self, record: Record, found: Found) -> None:
        if self._in_console:
            self._note(record, may_be_quoted=True)

    @phrase("execute backuptask", r"^ATTEMPT: Execute BackupTask", Role.ASIDE)
    def _hive_goes_on(self, record: Record, found: Found) -> None:
        """Where a map join's local task fails, Hive runs an ordinary join in its place."""
        if self._statements and "Execution Error" in self._statements[-1][0].text:
            self._statements.pop()
            if nameless := self.builder.jobs.get(None):
                nameless |= {"status": "RUNNING", "finish_time": None}

    @phrase("failing oozie launcher", r"^\W{0,4}Failing Oozie Launcher|Failing Oozie Launcher, Main class", Role.ASIDE)
    @phrase("launcher error", r"^Launcher ERROR, reason", Role.ASIDE)
    def _oozie_action_failed(self, record: Record, found: Found) -> None:
        """The launcher's own job succeeds all the same."""
        self._note(record)

    @phrase("status", r"^Status : (?:KILLED|FAILED|DONEWITHERROR)$", Role.ASIDE, proves_hadoop=False)
    def _workflow_failed(self, record: Record, found: Found) -> None:
        """`oozie job -info` pads its labels."""
        if self._in_console and "Status    " in record.text:
            self._note(record)

    # Hive's last word on a DAG, and the ResourceManager's reply about an application's state
    @phrase("status: ", r"^(?-i:Status: (?:Failed|Killed))$", Role.ASIDE)
    @phrase('"state"', r'^\{ ?"state" ?: ?"(?-i:FAILED|KILLED)" ?\}', Role.ASIDE)
    def _ended_badly(self, record: Record, found: Found) -> None:
        """It names no job, and is news only where nothing before or after it tells of a failure."""
        if self._in_console:
            self._bare_states.append((record, _Failure(record.number, self.builder.current_job, may_be_quoted=False)))

    def finish(self) -> None:
        if not (self._statements or self._a_job_failed):
            self._statements = self._bare_states
        errors = sorted((event for event in self.builder.events if event.kind is EventKind.ERROR), key=_line)
        failures = [(failure, self._event_at(errors, record)) for record, failure in self._statements]
        failures += self._caught_submissions(errors)
        of_dags = {event for _, event in failures if self._fails_a_dag(event)}
        jobs = sorted((job for job in self.builder.jobs.values() if job["job_id"]), key=itemgetter("line"))
        failed = [job for job in jobs if job["status"] in FAILED]
        apart: list[LogEvent] = []
        for failure, event in failures:
            job = self.builder.jobs.get(failure.job_id) if failure.job_id else None
            if failure.may_be_quoted and _is_a_tasks(failure, event, job):
                continue
            if failed and job and job["status"] == "SUCCEEDED" and _is_of_a_failed_job(event):
                job = failed[max(bisect_right(failed, event.line, key=itemgetter("line")) - 1, 0)]
                event.job_id = job["job_id"]
            event.details[CLIENT_FAILED] = 1
            if (
                event.origin.container_id is None
                and event not in of_dags
                and not self._belongs_to_a_job(event, job, jobs)
            ):
                apart.append(event)
        self._set_apart(apart, errors)
        if not apart and jobs:
            self._name_failed_job(jobs)

    @property
    def _in_console(self) -> bool:
        origin = self.builder.origin
        return not (origin.container_id or origin.attempt_id) and origin.writer in (None, "client")

    def _note(self, record: Record, may_be_quoted: bool = False) -> None:
        self._statements.append((record, _Failure(record.number, self.builder.current_job, may_be_quoted)))

    def _event_at(self, errors: list[LogEvent], record: Record) -> LogEvent:
        """The error that holds the line. Some of these lines do not look like one."""
        before = bisect_right(errors, record.number, key=_line)
        error = errors[before - 1] if before else None
        if error and record.number <= (error.last_line or error.line + error.text.count("\n")):
            return error
        return self.builder.event(EventKind.ERROR, record)

    def _caught_submissions(self, errors: list[LogEvent]) -> list[tuple[_Failure, LogEvent]]:
        """A driver may log the exception itself. One that a job follows was only a retry, as on a failover."""
        last_job_line = max((job["line"] for job in self.builder.jobs.values() if job["job_id"]), default=0)
        return [
            (_Failure(event.line, event.job_id, may_be_quoted=False), event)
            for event in errors[bisect_left(errors, last_job_line, key=_line) :]
            if not event.origin.container_id
            and event.writer != "node"
            and _SUBMITTING.search(event.text)
            and "Trying to fail" not in event.text
        ]

    @property
    def _a_job_failed(self) -> bool:
        return any(job["status"] in FAILED for job in self.builder.jobs.values())

    def _fails_a_dag(self, failure: LogEvent) -> bool:
        job = self.builder.jobs.get(failure.job_id)
        return is_dag(failure.job_id) and job is not None and job["status"] in FAILED and "exec.tez." in failure.text

    def _belongs_to_a_job(self, event: LogEvent, before: Row | None, jobs: list[Row]) -> bool:
        if before is None:  # an excerpt may name its job only further down
            return bool(jobs) and jobs[0]["status"] in ("UNKNOWN", *FAILED)
        if before["status"] == "SUCCEEDED":
            return bool(_ASKING_AFTER_A_JOB.search(event.text)) and not _SUBMITTING.search(event.text)
        return not (before["status"] in FAILED and _COMPILING.search(event.text))

    def _set_apart(self, failures: list[LogEvent], errors: list[LogEvent]) -> None:
        """With each failure go the errors since the job before it succeeded."""
        if not failures:
            return
        jobs, first = self.builder.jobs, min(failures, key=_line)
        first_job = next(filter(None, jobs), None)
        if first_job and first.job_id is not None:  # what came before the first job is that job's
            for event in self.builder.events:
                event.job_id = event.job_id or first_job
        by_job: dict[str | None, list[LogEvent]] = defaultdict(list)
        for event in errors:
            by_job[event.job_id].append(event)
        for job_id in {failure.job_id for failure in failures}:
            if job_id in jobs and jobs[job_id]["status"] == "SUCCEEDED":
                for event in by_job[job_id]:
                    event.job_id = None if event.line > jobs[job_id]["line"] and not event.attempt_id else job_id
        for failure in failures:
            failure.job_id = None
        nameless = jobs.setdefault(None, {"job_id": None, "status": "UNKNOWN"})
        # A nameless job's own "Job complete" stands: the gate still sees the event.
        if nameless["status"] not in ("SUCCEEDED", *FAILED):
            nameless |= {
                "status": "FAILED",
                "finish_time": first.time,
                "source": self.builder.source,
                "line": first.line,
            }
        if any("exec.tez." in failure.text for failure in failures) and "complete" not in nameless:
            nameless["engine"] = "tez"

    def _name_failed_job(self, jobs: list[Row]) -> None:
        """An excerpt can say that a job failed before it says which."""
        nameless = self.builder.jobs.get(None)
        if nameless and nameless["status"] in FAILED and jobs[0]["status"] in ("UNKNOWN", *FAILED):
            del self.builder.jobs[None]
            status = nameless["status"] if jobs[0]["status"] == "UNKNOWN" else jobs[0]["status"]
            jobs[0] |= nameless | {key: value for key, value in jobs[0].items() if value} | {"status": status}


def _is_a_tasks(failure: _Failure, event: LogEvent, job: Row | None) -> bool:
    """A JVM's last words, as a task or a daemon printed them. A driver's come after its job's last line."""
    return bool(event.attempt_id or _OTHER_JVM.search(event.text)) or (job is not None and job["line"] > failure.line)


def _is_of_a_failed_job(event: LogEvent) -> bool:
    return bool(_OF_A_FAILED_JOB.search(event.text)) and "Streaming " not in event.text


def _line(event: LogEvent) -> int:
    return event.line
