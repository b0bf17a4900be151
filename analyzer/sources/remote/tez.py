"""Finds a Tez application's DAGs: the one that runs under its ApplicationMaster, or those in its history."""

import contextlib
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from analyzer.errors import UnreadableInputError
from analyzer.frozen import frozen
from analyzer.ids import CONTAINER_ID, application_id, is_dag, job_id_in, task_number
from analyzer.patterns import regex
from analyzer.sources.remote import site, timeline
from analyzer.sources.remote.client import Client, Document, NotFoundError, NotHadoopError
from analyzer.sources.remote.downloads import fetched
from analyzer.sources.remote.live import MOST_ATTEMPTS_WITH_LOGS, container_logs
from analyzer.sources.remote.replies import in_parallel, write
from analyzer.sources.source import JobFilter, Source
from analyzer.sources.streams import refused
from analyzer.sources.urls import shown_url
from analyzer.units import DAY_MS

MOST_TASKS_SAMPLED = 200
MOST_DAGS_TRIED = 100  # only a NodeManager says which of a session's DAGs is the current one
_IDS_PER_CALL = 100  # AMWebController.MAX_QUERIED
_ATTEMPTS_PER_TASK = 10  # no reply lists a task's attempts, so the first numbers are asked for
_NO_HISTORY = (
    "its Tez history cannot be found: set timeline_server in mrdoctor.toml, or give the history's folder, or the"
    " output of yarn logs -applicationId {}"
)
_STARTED = regex(
    rf"taskAttemptId=(attempt_\w{{1,70}}), startTime=\d{{1,19}}, containerId=({CONTAINER_ID.pattern}),"
    r" nodeId=([\w.-]{1,253}):"
)


def dags(client: Client, job_id: str, application: Document, proxies: list[str], scratch: Path) -> list[Source]:
    """`job_id` is a DAG's or the application's."""
    if application["state"] == "RUNNING":
        return _of_session(client, job_id, application, proxies, scratch)
    return ended(client, job_id, scratch, application)


def is_idle(client: Client, application: Document) -> bool:
    """HiveServer2 keeps sessions open between queries. One that holds no task's container may still wait for some."""
    if application.get("runningContainers") != 1 or not (logs := _MasterLogs.of(client, application)):
        return False
    names = logs.names()
    latest = _latest_dag(names)
    return latest is None or f"_{latest}_post" in names


def ended(client: Client, job_id: str, scratch: Path, application: Document | None = None) -> list[Source]:
    """From wherever the settings say that Tez writes its history."""
    if address := client.cluster.timeline_server:
        return timeline.dags_of(client, address, job_id)
    from analyzer.sources.remote.layout import stored_files
    from analyzer.sources.remote.stores import store_of

    sources: list[Source] = []
    failure = UnreadableInputError(_NO_HISTORY.format(application_id(job_id)))
    for pattern in _history_files(settings := site.read(), job_id, application or {}):
        url = site.in_default_store(settings, pattern)
        url = site.over_web(settings, url) or url
        try:
            sources += stored_files(*store_of(url, client.cluster), scratch, JobFilter())
        except UnreadableInputError as error:  # a session need not run a DAG every day
            failure = UnreadableInputError(f"{shown_url(url)}: {error}")
    if not sources:
        raise failure
    return sources


def _history_files(settings: dict[str, str], job_id: str, application: Document) -> list[str]:
    """The protobuf history has a folder for each day, and only the ResourceManager's record says which to list."""
    numbers = application_id(job_id).removeprefix("application")
    if ".Proto" not in site.value(settings, "tez.history.logging.service.class"):
        folder = site.value(settings, "tez.simple.history.logging.dir").rstrip("/")
        return [f"{folder}/history.txt.appattempt{numbers}_*"] if folder else []
    folder = site.value(settings, "tez.history.logging.proto-base-dir").rstrip("/")
    first, last = (int(application.get(key, 0)) // DAY_MS for key in ("startedTime", "finishedTime"))
    days = [date(1970, 1, 1) + timedelta(day) for day in range(first, last + 1)] if folder and first else []
    prefix = job_id if is_dag(job_id) else f"dag{numbers}"
    sessions = [f"{folder}/app_data/date={day}/appattempt{numbers}_*" for day in days[:1]]
    return sessions + [f"{folder}/dag_data/date={day}/{prefix}_*" for day in days]


def _of_session(client: Client, job_id: str, application: Document, proxies: list[str], scratch: Path) -> list[Source]:
    """That DAG, or else the latest: two looks at its attempts, then the master's log and those of attempts that lag."""
    owner, logs = str(job_id_in(job_id)), _MasterLogs.of(client, application)
    number = int(job_id.rpartition("_")[2]) if is_dag(job_id) else None
    with contextlib.suppress(UnreadableInputError):
        number = number or (_latest_dag(logs.names()) if logs else None)
    sources, lagging, failures = [], [], []
    for proxy in proxies:
        master = _Master(client, f"{proxy}/ws/v2/tez", application)
        try:
            number = number or master.current_dag()
            sources.append(fetched(shown_url(master.url), partial(write, master.two_looks(number)), scratch, owner))
        except UnreadableInputError as error:
            failures.append(error)
        else:
            lagging = master.lagging()
            break
    if not (sources or (logs and number)):
        raise failures[0]
    if not sources and not isinstance(failures[0], NotFoundError):  # as an earlier DAG of the session is
        sources.append(refused(shown_url(proxies[0]), f"only its logs could be read: {failures[0]}"))
    if logs:
        sources += logs.sources(owner, f"dag{owner.removeprefix('job')}_{number}", lagging, scratch)
    return sources


def _latest_dag(log_names: str) -> int | None:
    return max(map(int, re.findall(r"syslog_dag_\d{1,19}_\d{4,10}_(\d{1,9})", log_names)), default=None)


@dataclass
class _Master:
    client: Client
    url: str
    application: Document
    _progress: dict[str, float] = field(default_factory=dict)  # of running attempts
    _began: float = field(default_factory=time.monotonic)

    def current_dag(self) -> int:
        for number in range(1, MOST_DAGS_TRIED + 1):
            with contextlib.suppress(NotFoundError):
                self._get("dag", dagID=number)
                return number
        raise UnreadableInputError("the session runs no DAG, or its ApplicationMaster's web service is turned off")

    def two_looks(self, number: int) -> Iterator[Document]:
        yield from self._look(number)
        if self._progress:
            time.sleep(self.client.cluster.sample_s)
            # The session has gone on to its next DAG, or has closed and left the proxy only a page to show.
            with contextlib.suppress(NotFoundError, NotHadoopError):
                yield from self._look(number)

    def lagging(self) -> list[str]:
        return sorted(self._progress, key=self._progress.__getitem__)[:MOST_ATTEMPTS_WITH_LOGS]

    def _look(self, number: int) -> Iterator[Document]:
        yield self._get("dag", dagID=number)
        yield (vertices := self._get("vertices", dagID=number))
        busy = []
        for vertex in vertices["vertices"]:
            if int(vertex["runningTasks"]):
                index = int(vertex["id"].rpartition("_")[2])
                tasks = self._get("tasks", dagID=number, vertexID=index, limit=vertex["totalTasks"])["tasks"]
                busy += [(task, index) for task in tasks if task["status"] == "RUNNING"]
        busy.sort(key=lambda pair: float(pair[0]["progress"]))
        ids = [
            f"{index}_{task_number(task['id'])}_{attempt}"
            for task, index in busy[:MOST_TASKS_SAMPLED]
            for attempt in range(_ATTEMPTS_PER_TASK)
        ]
        self._progress = {}
        for at in range(0, len(ids), _IDS_PER_CALL):
            reply = self._get("attempts", dagID=number, attemptID=",".join(ids[at : at + _IDS_PER_CALL]), counters="*")
            unended = (attempt for attempt in reply["attempts"] if attempt["status"] == "RUNNING")
            self._progress |= {attempt["id"]: float(attempt["progress"]) for attempt in unended}
            yield reply

    def _get(self, root: str, **query: str | int) -> Document:
        """With the time on the cluster's clock, which only the ResourceManager's record gives."""
        reply = self.client.json(f"{self.url}/{root}Info", root, **query)
        then = int(self.application.get("startedTime", 0)) + int(self.application.get("elapsedTime", 0))
        return reply | {"time": then + round((time.monotonic() - self._began) * 1000)}


@frozen
class _MasterLogs:
    client: Client
    node: str  # its NodeManager's address
    container_id: str

    @classmethod
    def of(cls, client: Client, application: Document) -> "_MasterLogs | None":
        url = urlsplit(application.get("amContainerLogs") or "")
        container = CONTAINER_ID.search(url.path)
        return cls(client, f"{url.scheme}://{url.netloc}", container[0]) if container else None

    @property
    def folder(self) -> str:
        return f"{self.node}/ws/v1/node/containerlogs/{self.container_id}"

    def names(self) -> str:
        """Of the log files, in whatever form this release lists them."""
        reply = self.client.json(f"{self.node}/ws/v1/node/containers/{self.container_id}", "container")
        if "containerLogFiles" not in reply["container"]:
            raise UnreadableInputError("before Hadoop 2.8, a NodeManager does not list a container's logs")
        return str(reply["container"]["containerLogFiles"])

    def sources(self, job_id: str, dag_id: str, lagging: list[str], scratch: Path) -> list[Source]:
        """The DAG's log is fetched whole, since it is the only history that a running DAG is sure to have."""
        url = f"{self.folder}/syslog_{dag_id}"
        try:
            log = fetched(url, partial(self.client.save, url), scratch, job_id)
        except UnreadableInputError as error:
            return [refused(url, str(error))]
        with log.open() as lines:
            starts = (_STARTED.search(line.decode(errors="replace")) for line in lines if b"_STARTED]" in line)
            places = [start.groups() for start in starts if start and start[1] in lagging]
        node = urlsplit(self.node)

        def of_attempt(place: tuple[str, ...]) -> list[Source]:
            attempt_id, container_id, host = place
            folder = f"{node.scheme}://{host}:{node.port}/ws/v1/node/containerlogs/{container_id}"
            return list(container_logs(self.client, folder, (f"syslog_{attempt_id}", "stdout"), job_id, scratch))

        of_attempts = in_parallel(of_attempt, places, self.client.cluster.connections)
        return [log, *(source for sources in of_attempts for source in sources)]
