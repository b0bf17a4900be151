"""What a console's shape shows about each job: who submitted it, and where it ran."""

import re

from analyzer.frames.event_kinds import EventKind
from analyzer.ids import runtime_of
from analyzer.parsers.logs.builder import LogTableBuilder, Row
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.patterns import regex

# The more telling first: Oozie can launch the others, Sqoop can load HBase, and all are Java programs.
_BY_PRECEDENCE = ("hive", "pig", "sqoop", "distcp", "streaming", "hbase", "oozie", "java")
_MARKS_IN_ERRORS = {
    "hive": r"org\.apache\.hadoop\.hive\.ql\.|FAILED: \w{1,30}Exception|Error while compiling statement",
    "pig": r"org\.apache\.pig\.",
    "sqoop": r"org\.apache\.sqoop\.",
    "distcp": r"hadoop\.tools\.(?:DistCp|mapred\.)",
    "streaming": r"hadoop\.streaming\.|streaming\.StreamJob",
    "oozie": r"Failing Oozie Launcher",
}
# Any job may use a tool's libraries, but only the tool's own jobs are run by these classes.
_RUN_BY = regex(
    r"(?P<hive>hive\.ql\.exec\.(?:tez|mr)\.|Diagnostic Messages for this Task)|(?P<sqoop>sqoop\.mapreduce\.)"
    r"|(?P<pig>pig\.backend\.hadoop\.executionengine\.)|(?P<distcp>hadoop\.tools\.mapred\.)"
    r"|(?P<streaming>streaming\.PipeMapRed)"
)


class Submitters(Interpreter):
    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._coming: set[str] = set()  # marks that are printed before their job has an ID
        self._options_ignored: Record | None = None
        self._marks: dict[str | None, set[str]] = {}

    @phrase("packagejobjar:", role=Role.ASIDE, proves_hadoop=False)
    @phrase("streaming", r"\b(?:jar \S{0,300}hadoop-|mapred )streaming", Role.ASIDE, proves_hadoop=False)
    def _streaming(self, record: Record, found: Found) -> None:
        self._coming.add("streaming")

    @phrase("running sqoop version", role=Role.ASIDE, proves_hadoop=False)
    @phrase("port of ", r"^Beginning (?:query )?(?:im|ex)port of ", Role.ASIDE, proves_hadoop=False)
    def _sqoop(self, record: Record, found: Found) -> None:
        self._coming.add("sqoop")

    @phrase("input options: distcpoptions", role=Role.ASIDE, proves_hadoop=False)
    def _distcp(self, record: Record, found: Found) -> None:
        self._coming.add("distcp")

    @phrase("calculating region sizes for table", role=Role.ASIDE, proves_hadoop=False)
    @phrase("looking up current regions for table", role=Role.ASIDE, proves_hadoop=False)
    @phrase("created table instance for", role=Role.ASIDE, proves_hadoop=False)
    def _hbase(self, record: Record, found: Found) -> None:
        self._coming.add("hbase")

    @phrase(" jar ", r"(?:^|[\s/$])(?:hadoop|yarn) jar \S", Role.ASIDE, proves_hadoop=False)
    def _java(self, record: Record, found: Found) -> None:
        self._coming.add("java")

    @phrase("hadoop command-line option parsing not performed", role=Role.ASIDE, proves_hadoop=False)
    @phrase("use genericoptionsparser for parsing", role=Role.ASIDE, proves_hadoop=False)
    def _no_tool_runner(self, record: Record, found: Found) -> None:
        self._coming.add("java")
        self._options_ignored = record

    @phrase("oozie launcher starts", role=Role.ASIDE, proves_hadoop=False)
    def _oozie(self, record: Record, found: Found) -> None:
        if launcher := self.builder.origin.job_id:
            self._marks.setdefault(launcher, set()).add("oozie")
        else:
            self._coming.add("oozie")

    @phrase("distcp job-id", r"DistCp job-id: <job>", Role.ASIDE)
    def _distcp_named(self, record: Record, found: Found) -> None:
        self._marks.setdefault(self.builder.job(record, found[1])["job_id"], set()).add("distcp")

    @phrase("output", r"^Output(?: directory)?: ", Role.ASIDE, proves_hadoop=False)
    def _streaming_ended(self, record: Record, found: Found) -> None:
        if (record.logger or "").endswith("StreamJob"):
            self._marks.setdefault(self.builder.current_job, set()).add("streaming")

    @phrase("streaming ", r"^Streaming (?:Command|Job) Failed!", Role.ASIDE)
    def _streaming_failed(self, record: Record, found: Found) -> None:
        if (job := self.builder.jobs.get(self.builder.current_job)) and job["status"] != "SUCCEEDED":
            self._marks.setdefault(job["job_id"], set()).add("streaming")

    @phrase("submitting tokens for job", r"for job: <job>", Role.ASIDE)
    @phrase("running job:", r"Running job: <job>", Role.ASIDE)
    @phrase("starting job = ", r"Starting Job = <job>", Role.ASIDE)
    def _submitted(self, record: Record, found: Found) -> None:
        if (record.logger or "").endswith("StreamJob"):
            self._coming.add("streaming")
        self._hand_over(self.builder.job(record, found[1]))

    def finish(self) -> None:
        builder = self.builder
        self._add_jobs_off_yarn()
        last = builder.jobs.get(None) or (len(builder.jobs) == 1 and next(iter(builder.jobs.values())))
        if last and last["job_id"] not in self._marks and not builder.origin.container_id:
            self._hand_over(last)
        for event in builder.events:
            if event.kind is EventKind.ERROR and event.job_id is None and None in builder.jobs:
                shown = (name for name, mark in _MARKS_IN_ERRORS.items() if re.search(mark, event.text))
                self._marks.setdefault(None, set()).update(shown)
            elif event.kind is EventKind.ERROR and event.job_id in builder.jobs and not event.origin.container_id:
                shown = (str(found.lastgroup) for found in _RUN_BY.finditer(event.text))
                self._marks.setdefault(event.job_id, set()).update(shown)
        for job_id, job in builder.jobs.items():
            marks = {job.get("submitter"), *self._marks.get(job_id, ())}
            job["submitter"] = next((name for name in _BY_PRECEDENCE if name in marks), None)
            job["runtime"] = runtime_of(job_id) if job_id else job.get("runtime")
            if job["runtime"] == "local":
                builder.setting(Record(job["line"], "", ""), "mapreduce.framework.name", "local", job_id)

    def _hand_over(self, job: Row) -> None:
        self._marks.setdefault(job["job_id"], set()).update(self._coming)
        if self._options_ignored and not self.builder.origin.container_id:
            self.builder.setting(
                self._options_ignored, "mapreduce.client.genericoptionsparser.used", "false", job["job_id"]
            )
        self._coming, self._options_ignored = set(), None

    def _add_jobs_off_yarn(self) -> None:
        """A task's excerpt may name its job in an error alone, and the advice must still fit where it ran."""
        builder = self.builder
        first_lines = {event.job_id: event.line for event in reversed(builder.events) if event.writer != "node"}
        if builder.origin.writer in ("node", "resource-manager"):
            return
        for job_id, line in first_lines.items():
            if job_id and job_id not in builder.jobs and runtime_of(job_id):
                builder.jobs[job_id] = {"job_id": job_id, "status": "UNKNOWN", "source": builder.source, "line": line}
