"""Whose log a text is: from the headings that `yarn logs` prints, or from the file's path."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from analyzer.frozen import mutable
from analyzer.ids import ATTEMPT_ID, CONTAINER_ID, dag_id_in, job_id_in
from analyzer.parsers.logs.record import Origin
from analyzer.patterns import regex

# Container: container_1700000000000_0042_01_000002 on worker1.example.com_8041
CONTAINER_HEADING = regex(
    rf"Container: ({CONTAINER_ID.pattern})(?: on ([\w.-]{{1,253}}?)(?:[_:]\d{{1,5}})?(?:_\d{{13}})?(?:\s|$)|$)",
    re.IGNORECASE,
)
END_MARK = "End of LogType:"
# LogType:syslog
_FILE_HEADING = regex(r"Log ?Type ?: ?(\S{1,255})", re.IGNORECASE)
_OTHER_HEADING = regex(r"Log ?(?:AggregationType|LastModifiedTime|Upload Time|Length|Contents) ?:", re.IGNORECASE)
RULE = regex(r"={20,}+|\*{20,}+")
# hadoop-yarn-nodemanager-worker1.example.com.log
_NODE_LOG_NAME = regex(r"(?:nodemanager|tasktracker)-([\w.-]{1,253}?)\.(?:log|out)\b", re.IGNORECASE)
_SCRIPT_LINES = ("exec /bin", "export NM_HOST", "export USER=")  # all that is read of launch_container.sh


def origin_of(path: str) -> Origin:
    """`userlogs` and EMR keep each container's files in a folder of its name; Hadoop 1 named it for the attempt."""
    *_, folder, name = ["", *re.split(r"[/\\]", path)]
    if host := _NODE_LOG_NAME.search(name):
        return Origin(host=host[1], writer="node")
    if container := CONTAINER_ID.search(name) or CONTAINER_ID.fullmatch(folder):
        return Origin(job_id_in(container[0]), container[0].lower())
    if attempt := ATTEMPT_ID.fullmatch(folder):
        return Origin(job_id_in(attempt[0]), attempt_id=attempt[0], writer="task")
    return Origin()


def origin_of_file(container: Origin, name: str) -> Origin:
    """A Tez container writes `syslog_attempt_...` for each attempt, and the master `syslog_dag_...` for each DAG."""
    name = name.rpartition("/")[2].rpartition("\\")[2]
    if "syslog_" not in name or not (dag_id := dag_id_in(name)):
        return container
    attempt = ATTEMPT_ID.search(name)
    origin = replace(container, job_id=dag_id, attempt_id=attempt[0] if attempt else None, first_time=None)
    origin.writer = "task" if attempt else "master"
    return origin


@mutable
class Frames:
    """Follows the headings of `yarn logs`, in the forms of Hadoop 2 and 3."""

    origin: Origin | None = None
    file_name: str | None = None
    marks_ends: bool = False  # before Hadoop 2.7, nothing marks a file's end
    sections: int = 0  # how many headings have begun a container or a file, or ended one

    def is_heading(self, text: str) -> bool:
        if container := CONTAINER_HEADING.match(text):
            container_id = container[1].lower()
            if self.origin is None or self.origin.container_id != container_id:
                self.origin = Origin(job_id_in(container_id), container_id, host=container[2])
            self.file_name = None
        elif file := _FILE_HEADING.match(text):
            self.file_name = file[1]
        elif text.startswith(END_MARK):
            self.file_name, self.marks_ends = None, True
        elif _OTHER_HEADING.match(text):
            self.marks_ends |= text.startswith("LogAggregationType")
            return True
        else:
            return self.origin is not None and self.file_name is None and bool(RULE.fullmatch(text))
        self.sections += 1
        return True

    def is_ended_in(self, text: str, mark: int) -> bool:
        """Only a log can quote another file's mark. A NodeManager adds to it that the container still runs."""
        is_own = text[mark:].partition(".This log file belongs")[0] == f"{END_MARK}{self.file_name}"
        return is_own or self.in_listing or self.in_script or bool(_FILE_HEADING.match(text))

    def skips(self, text: str) -> bool:
        return self.in_listing or (self.in_script and not self.is_read_in_script(text))

    @property
    def in_listing(self) -> bool:
        return (self.file_name or "").endswith(("directory.info", ".dot", ".pb.txt"))

    @property
    def in_script(self) -> bool:
        return self.file_name == "launch_container.sh"

    @staticmethod
    def is_read_in_script(text: str) -> bool:
        return text.startswith(_SCRIPT_LINES)

    @property
    def cut_short(self) -> bool:
        return self.marks_ends and self.file_name is not None


def framed(container_id: str, node: str | None, file_name: str, lines: Iterable[str]) -> Iterator[str]:
    """One file of an aggregated log, as `yarn logs` prints it."""
    yield f"Container: {container_id}" + (f" on {node}" if node else "")
    yield f"LogType:{file_name}"
    yield "LogContents:"
    yield from lines
    yield END_MARK + file_name
    yield ""
