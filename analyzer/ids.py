"""Hadoop's and Tez's identifiers. Every one of them embeds its application's cluster timestamp and number."""

import re
from typing import Any, Literal
from urllib.parse import unquote_plus

from analyzer.patterns import regex

TaskType = Literal["MAP", "REDUCE"]

NOUNS: dict[TaskType, str] = {"MAP": "map", "REDUCE": "reducer"}

# The ResourceManager's start in epoch milliseconds, Hadoop 1's as yyyyMMddHHmm, or LocalJobRunner's random number.
_CLUSTER = r"(?:\d{1,19}|local\d{0,10})"
JOB_PART = rf"{_CLUSTER}_\d{{4,10}}"
# Where line breaks were stripped, the next line's date follows an ID's last digit.
_NUMBER_ENDS = r"(?:(?!\d)|(?=\d\d/\d\d/\d\d \d\d:|20\d\d-\d\d-\d\d[ T]\d\d:))"

ANY_ID = regex(
    r"(?:job|application|appattempt|dag|vertex|task|attempt|container(?:_e\d{1,9})?)"
    rf"_({_CLUSTER})_(\d{{4,10}}?){_NUMBER_ENDS}",
    re.IGNORECASE,
)
JOB_ID = regex(rf"(?:job|application)_{JOB_PART}?{_NUMBER_ENDS}", re.IGNORECASE)
# On Tez, a DAG's number and a vertex's stand where MapReduce has `m` or `r`.
_VERTEX = r"\d{1,9}_\d{2,9}"
DAG_ID = regex(rf"dag_{JOB_PART}_\d{{1,9}}", re.IGNORECASE)
VERTEX_ID = regex(rf"vertex_{JOB_PART}_{_VERTEX}", re.IGNORECASE)
TASK_ID = regex(rf"task_{JOB_PART}_(?:[mr]|{_VERTEX})_\d{{6,10}}", re.IGNORECASE)
ATTEMPT_ID = regex(rf"attempt_{JOB_PART}_(?:[mr]|{_VERTEX})_\d{{6,10}}_\d{{1,10}}", re.IGNORECASE)
_IN_DAG = regex(
    rf"(?:dag_|(?:vertex|task|attempt)_(?={JOB_PART}_{_VERTEX}))({JOB_PART}_\d{{1,9}})(_\d{{2,9}})?", re.IGNORECASE
)
CONTAINER_ID = regex(r"container(?:_e\d{1,9})?_\d{1,19}_\d{4,10}_\d{2,10}_\d{6,12}", re.IGNORECASE)
LLAP_CONTAINER = "container_222212222_"  # it stands for one task in a daemon, and is of no application
_NUMBERS = regex(rf"_{_CLUSTER}_\d{{4}}", re.IGNORECASE)
_LONGEST_KIND = len("container_e123456789")


def find_id(kind: re.Pattern[str], text: str) -> re.Match[str] | None:
    """As `kind.search`, but many times quicker on a long text: it looks for the numbers first."""
    numbers = _NUMBERS.search(text)
    return numbers and kind.search(text, max(numbers.start() - _LONGEST_KIND, 0))


def job_id_in(text: str) -> str | None:
    """The job that the first identifier of any kind in the text belongs to. On Tez that is the whole application."""
    found = find_id(ANY_ID, text)
    return f"job_{found[1].lower()}_{found[2]}" if found else None


def dag_id_in(text: str) -> str | None:
    """The DAG of the first DAG, vertex, or task or attempt of Tez's that the text names."""
    found = find_id(_IN_DAG, text)
    return f"dag_{found[1]}" if found else None


def vertex_id_of(identifier: str) -> str | None:
    """Of a vertex, task or attempt. None for MapReduce's."""
    found = _IN_DAG.match(identifier)
    return f"vertex_{found[1]}{found[2]}" if found and found[2] else None


def unnumbered_dag(job_id: str, query_id: str | None, repeat: int) -> str:
    """Stands for the ID of a DAG of which a console names only the application, and perhaps the query."""
    query = re.search(r"_([0-9a-f]{8})-", query_id or "")
    name = (f"query-{query[1]}" if query else "unnumbered") + (f"-{repeat + 1}" if repeat else "")
    return f"dag{job_id.removeprefix('job')}_{name}"


def is_dag(job_id: str | None) -> bool:
    return job_id is not None and job_id.startswith("dag_")


def hive_query_id(caller_id: str) -> str:
    """Hive 4 appends the user where it names its query to Tez."""
    return caller_id.partition("_User:")[0]


def query_key(query_id: str) -> str:
    """Stands for a job's ID in the rows that only say which Hive query they are of."""
    return f"query_{hive_query_id(query_id)}"


def is_query(job_id: str | None) -> bool:
    return job_id is not None and job_id.startswith("query_")


def job_id_in_path(path: str) -> str | None:
    """The job named by the innermost part of a path that names one."""
    return next(filter(None, map(job_id_in, reversed(re.split(r"[/\\]", path)))), None)


def runtime_of(job_id: str) -> Literal["local", "hadoop-1"] | None:
    """None for a job that ran on YARN."""
    if job_id.startswith("job_local"):
        return "local"
    return "hadoop-1" if re.match(r"job_20[012]\d{9}_", job_id) else None


def application_id(job_id: str) -> str:
    """Of a job or a DAG."""
    return "_".join(["application", *job_id.split("_")[1:3]])


def task_id_of(attempt_id: str) -> str:
    return "task" + attempt_id[len("attempt") : attempt_id.rindex("_")]


def task_type_of(task_or_attempt_id: str) -> TaskType:
    return "REDUCE" if "_r_" in task_or_attempt_id else "MAP"


def task_number(task_or_attempt_id: str) -> int:
    return int(task_or_attempt_id.split("_")[5 if vertex_id_of(task_or_attempt_id) else 4])


def attempt_number(attempt_id: str) -> int:
    return int(attempt_id.rpartition("_")[2])


def short_id(task_or_attempt_id: str) -> str:
    """`r_000003_0`, or on Tez `02_000003_0`: enough to tell the tasks and attempts of one job apart."""
    return task_or_attempt_id.split("_", 4 if vertex_id_of(task_or_attempt_id) else 3)[-1]


def job_of_history_name(path: str) -> dict[str, Any] | None:
    """From `job-submit-user-name-finish-maps-reduces-status-queue-start.jhist`."""
    name, suffix, _ = path.rpartition("/")[2].partition(".jhist")
    parts = [unquote_plus(part) for part in name.split("-")]
    if not suffix or len(parts) < 9 or not parts[4].isdecimal() or not job_id_in(parts[0]):
        return None
    job_id, _, user, job_name, finish, _, _, state, queue, *_ = parts
    return {"id": job_id, "user": user, "name": job_name, "finishTime": int(finish), "state": state, "queue": queue}
