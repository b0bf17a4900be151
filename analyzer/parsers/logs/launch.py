"""Settings that a log lets slip: in a container's command line, a process-tree dump or an echoed command."""

from analyzer.frames.settings import JAVA_OPTS_KEY
from analyzer.frames.settings import Role as JvmRole
from analyzer.ids import ATTEMPT_ID, CONTAINER_ID, find_id, job_id_in, task_type_of
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.patterns import regex

_HEAP_FLAG = regex(r"-(?<!\S-)(?:Xm[xsn]\d{1,19}[kKmMgG]?|XX:[+-]?\w{1,80}(?:=\w{1,40})?)(?!\S)")
_LONGEST_COMMAND = 100_000
_KEY = r"((?:mapreduce|mapred|tez|hive|yarn\.app\.mapreduce|io\.sort)\.[\w.-]{1,120})"
_VALUE = r"""("[^"]{0,400}"|'[^']{0,400}'|[^\s;'"]{1,400})"""


def heap_flags(command: str) -> str:
    return " ".join(_HEAP_FLAG.findall(command))


class LaunchLines(Interpreter):
    @phrase("/bin/java ", r"^(?:exec /bin/bash|\|- \d|.*-Xmx)", Role.ASIDE, proves_hadoop=False)
    def _command(self, record: Record, found: Found) -> None:
        command = record.message[:_LONGEST_COMMAND]
        if "tez.dag.app.DAGAppMaster" in command or "tez.runtime.task.TezChild" in command:
            self._tez_command(record, command)
            return
        child = command.find("mapred.YarnChild")
        attempt = ATTEMPT_ID.search(command, child) if child >= 0 else None
        if attempt is None and "v2.app.MRAppMaster" not in command:
            return
        role: JvmRole = task_type_of(attempt[0].lower()) if attempt else "MASTER"
        origin = self.builder.origin
        if command.startswith("exec") and origin.container_id:
            origin.writer = "task" if attempt else "master"
            origin.attempt_id = attempt[0].lower() if attempt else None
        if "-Xmx" in (flags := heap_flags(command)):
            self.builder.setting(record, JAVA_OPTS_KEY[role], flags, job_id_in(command))

    def _tez_command(self, record: Record, command: str) -> None:
        is_master, origin, flags = "DAGAppMaster" in command, self.builder.origin, heap_flags(command)
        if command.startswith("exec") and origin.container_id:
            origin.writer = "master" if is_master else "task"
        if is_master and "-Xmx" in flags:
            self.builder.setting(record, "tez.am.launch.cmd-opts", flags, job_id_in(command))
        elif "-Xmx" in flags and (container := find_id(CONTAINER_ID, command)):
            self.builder.java_options[container[0].lower()] = flags

    @phrase("export nm_host=", r'^export NM_HOST="<host>"')
    def _host(self, record: Record, found: Found) -> None:
        self.builder.origin.host = self.builder.origin.host or found[1]

    @phrase("export user=", r'^export USER="([\w.@-]{1,99})"', proves_hadoop=False)
    def _user(self, record: Record, found: Found) -> None:
        if self.builder.origin.container_id:
            self.builder.job(record).setdefault("user", found[1])

    @phrase("-d", rf"-(?<!\S-)D ?{_KEY}={_VALUE}", Role.ASIDE, proves_hadoop=False)
    def _flags(self, record: Record, found: Found) -> None:
        """Of the command above a console, not of a message that advises a setting."""
        if not record.headed and self.builder.origin.container_id is None:
            for key, value in found.re.findall(found.string):
                self.builder.setting_of_next_job(record, key, value.strip("'\""))

    @phrase("set ", rf"(?:^|> ?)set {_KEY} ?= ?([^;<]{{1,400}});", Role.ASIDE, proves_hadoop=False)
    def _set(self, record: Record, found: Found) -> None:
        self.builder.setting_of_next_job(record, found[1], found[2].strip("'\" "))
