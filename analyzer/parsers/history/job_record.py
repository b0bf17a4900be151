"""One job as its events leave it.

Hadoop's own parser lets each event overwrite the last. Here an event only adds what it knows, so a revoked success
keeps its times, and an event that is repeated, or a history that is joined twice, changes nothing.
"""

from collections.abc import Callable
from dataclasses import field
from typing import Any

from analyzer import units
from analyzer.frames.joined import ENDED
from analyzer.frozen import mutable
from analyzer.ids import attempt_number
from analyzer.parsers.counter_table import Counters
from analyzer.parsers.fields import checked_id, count_of, host_of, name_of, text_of, time_of
from analyzer.parsers.table_builder import lost_to_an_earlier_attempt

Fields = dict[str, Any]


@mutable(slots=True, eq=False)
class MasterRecord:
    job_id: str
    number: int
    start_time: int | None
    host: str | None
    container_id: str | None
    line: int | None


@mutable(slots=True, eq=False)
class TaskRecord:
    job_id: str
    task_id: str
    task_type: str
    status: str = "RUNNING"
    start_time: int | None = None
    finish_time: int | None = None
    successful_attempt_id: str | None = None
    split_locations: str | None = None


@mutable(slots=True, eq=False)
class AttemptRecord:
    job_id: str
    task_id: str
    attempt_id: str
    task_type: str
    line: int | None
    status: str = "RUNNING"
    host: str | None = None
    rack: str | None = None
    container_id: str | None = None
    start_time: int | None = None
    finish_time: int | None = None
    map_finish_time: int | None = None
    shuffle_finish_time: int | None = None
    sort_finish_time: int | None = None
    speculative: bool | None = None
    revoked: bool = False
    locality: str | None = None
    error: str | None = None
    counters: Counters | None = None


@mutable(slots=True, eq=False)
class JobRecord:
    job_id: str
    name: str | None = None
    user: str | None = None
    queue: str | None = None
    status: str | None = None
    submit_time: int | None = None
    launch_time: int | None = None
    finish_time: int | None = None
    observed_at: int | None = None
    total_maps: int | None = None
    total_reduces: int | None = None
    uber: bool | None = None
    diagnostics: str | None = None
    workflow_id: str | None = None
    workflow_name: str | None = None
    workflow_node: str | None = None
    application_state: None = None
    progress: None = None
    running_containers: None = None
    allocated_mb: None = None
    memory_mb_s: None = None
    vcore_s: None = None
    master_launch_time: None = None
    line: int | None = None
    masters: dict[int, MasterRecord] = field(default_factory=dict)
    tasks: dict[str, TaskRecord] = field(default_factory=dict)
    attempts: dict[str, AttemptRecord] = field(default_factory=dict)
    totals: dict[str, Counters] = field(default_factory=dict)
    plain_tasks: int = 0  # those that `PlainTasks` holds instead
    plain_tasks_end: int | None = None

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    def master_started(self, event: Fields, line: int | None) -> None:
        number = count_of(attempt_number(event["applicationAttemptId"])) or 1
        host, container = host_of(event["nodeManagerHost"]), text_of(event["containerId"])
        self.masters[number] = MasterRecord(self.job_id, number, time_of(event["startTime"]), host, container, line)

    def submitted(self, event: Fields, line: int | None) -> None:
        self.name, self.user = text_of(event["jobName"]), text_of(event["userName"])
        self.queue = self.queue or text_of(event.get("jobQueueName"))
        self.submit_time = self.submit_time or time_of(event["submitTime"])
        self.workflow_id = text_of(event.get("workflowId"))
        self.workflow_name = text_of(event.get("workflowName"))
        self.workflow_node = text_of(event.get("workflowNodeName"))
        self.line = self.line or line

    def initialised(self, event: Fields, line: int | None) -> None:
        self.launch_time = time_of(event["launchTime"])
        self.total_maps, self.total_reduces = count_of(event["totalMaps"]), count_of(event["totalReduces"])
        self.uber = event.get("uberized") is True

    def times_changed(self, event: Fields, line: int | None) -> None:
        self.submit_time = time_of(event["submitTime"]) or self.submit_time
        self.launch_time = time_of(event["launchTime"]) or self.launch_time

    def queue_changed(self, event: Fields, line: int | None) -> None:
        self.queue = text_of(event["jobQueueName"]) or self.queue

    def succeeded(self, event: Fields, line: int | None) -> None:
        self.status, self.finish_time, self.line = "SUCCEEDED", time_of(event["finishTime"]), line
        for scope in ("total", "map", "reduce"):
            if isinstance(counters := event.get(f"{scope}Counters"), Counters):
                self.totals[scope] = counters

    def unsuccessful(self, event: Fields, line: int | None) -> None:
        status = event["jobStatus"]
        self.status = status if status in ENDED else "KILLED" if status == "KILL_WAIT" else "FAILED"
        self.finish_time, self.line = time_of(event["finishTime"]), line
        self.diagnostics = text_of(event.get("diagnostics"))

    def task_started(self, event: Fields, line: int | None) -> None:
        task = self._task(event)
        task.start_time = task.start_time or time_of(event["startTime"])
        task.split_locations = name_of(event.get("splitLocations"))

    def task_finished(self, event: Fields, line: int | None) -> None:
        task, winner = self._task(event), event.get("successfulAttemptId")
        if winner:
            attempt = self.attempts.get(winner)
            if attempt and attempt.revoked:
                return
            task.successful_attempt_id = attempt.attempt_id if attempt else checked_id(winner, 5)
        task.status, task.finish_time = "SUCCEEDED", time_of(event["finishTime"])

    def task_failed(self, event: Fields, line: int | None) -> None:
        task = self._task(event)
        task.status = "KILLED" if event["status"] == "KILLED" else "FAILED"
        task.finish_time, task.successful_attempt_id = time_of(event["finishTime"]), None

    def task_updated(self, event: Fields, line: int | None) -> None:
        if task := self.tasks.get(event["taskid"]):
            task.finish_time = time_of(event["finishTime"])

    def attempt_started(self, event: Fields, line: int | None) -> None:
        attempt = self._attempt(event, line)
        if avataar := event.get("avataar"):
            # A restarted master replays every success as an original.
            attempt.speculative = attempt.speculative or avataar == "SPECULATIVE"
        if host := host_of(event["trackerName"]):
            attempt.host = attempt.host or host
            attempt.start_time = time_of(event["startTime"])
            container = event.get("containerId")
            attempt.container_id = container if type(container) is str and "-" not in container else None
            attempt.locality = attempt.locality or name_of(event.get("locality"))

    def attempt_finished(self, event: Fields, line: int | None) -> None:
        attempt = self._attempt(event, line)
        if attempt.revoked:
            return
        attempt.status, attempt.finish_time = "SUCCEEDED", time_of(event["finishTime"])
        if attempt.task_type == "REDUCE":
            attempt.shuffle_finish_time = time_of(event.get("shuffleFinishTime"))
            attempt.sort_finish_time = time_of(event.get("sortFinishTime"))
        else:
            attempt.map_finish_time = time_of(event.get("mapFinishTime"))
        _note_end(attempt, event, line)

    def attempt_unsuccessful(self, event: Fields, line: int | None) -> None:
        attempt = self._attempt(event, line)
        if attempt.status == "SUCCEEDED":
            attempt.revoked = True
            task = self.tasks[attempt.task_id]
            if task.status == "SUCCEEDED" and task.successful_attempt_id in (attempt.attempt_id, None):
                task.status, task.finish_time, task.successful_attempt_id = "RUNNING", None, None
        if not attempt.revoked:
            attempt.finish_time = time_of(event["finishTime"])
        attempt.status = "KILLED" if event["status"] == "KILLED" else "FAILED"
        attempt.error = text_of(event["error"]) or attempt.error
        if attempt.speculative is None:
            attempt.speculative = lost_to_an_earlier_attempt(attempt.attempt_id, attempt.error) or None
        _note_end(attempt, event, line)

    def settle(self, unended_status: str) -> None:
        """Fill in what follows from all the events together."""
        for attempt in self.attempts.values():
            if attempt.status == "SUCCEEDED" and (task := self.tasks[attempt.task_id]).status == "SUCCEEDED":
                task.successful_attempt_id = task.successful_attempt_id or attempt.attempt_id
        if not self.ended:
            self.status = unended_status
        self.observed_at = self.finish_time or self._last_moment()

    def gap(self) -> str | None:
        """Events that must once have been here."""
        if self.submit_time is None and self.user is None:
            return "the history lacks its beginning"
        unstarted = sum(
            attempt.status == "SUCCEEDED" and attempt.start_time is None for attempt in self.attempts.values()
        )
        if unstarted:
            return f"the history lacks the start of {units.counted(unstarted, 'successful attempt')}"
        if self.status != "SUCCEEDED":
            return None
        if self.total_maps is None or self.total_reduces is None:
            return "the history lacks the job's launch"
        won = {attempt.task_id for attempt in self.attempts.values() if attempt.status == "SUCCEEDED"}
        accounted = sum(task.task_id in won or task.status in ("FAILED", "KILLED") for task in self.tasks.values())
        missing = self.total_maps + self.total_reduces - accounted - self.plain_tasks
        return f"the history lacks the end of {units.counted(missing, 'task')}" if missing > 0 else None

    def _last_moment(self) -> int | None:
        times = [self.submit_time, self.launch_time, *(master.start_time for master in self.masters.values())]
        times.append(self.plain_tasks_end)
        times.extend(task.finish_time or task.start_time for task in self.tasks.values())
        times.extend(attempt.finish_time or attempt.start_time for attempt in self.attempts.values())
        return max(filter(None, times), default=None)

    def _task(self, event: Fields) -> TaskRecord:
        task = self.tasks.get(task_id := event["taskid"])
        if task is None:
            task_type = _TASK_TYPES[event["taskType"]]
            task = self.tasks[task_id] = TaskRecord(self.job_id, checked_id(task_id, 4), task_type)
        return task

    def _attempt(self, event: Fields, line: int | None) -> AttemptRecord:
        attempt = self.attempts.get(attempt_id := event["attemptId"])
        if attempt is None:
            task = self._task(event)
            attempt = AttemptRecord(self.job_id, task.task_id, checked_id(attempt_id, 5), task.task_type, line)
            self.attempts[attempt_id] = attempt
        return attempt


def _note_end(attempt: AttemptRecord, event: Fields, line: int | None) -> None:
    attempt.line = line
    attempt.host = host_of(event["hostname"]) or attempt.host
    attempt.rack = name_of(event.get("rackname")) or attempt.rack
    counters = event.get("counters")
    if type(counters) is Counters and counters.names:
        attempt.counters = counters


_TASK_TYPES = {
    "MAP": "MAP",
    "REDUCE": "REDUCE",
    "JOB_SETUP": "SETUP",
    "JOB_CLEANUP": "CLEANUP",
    "TASK_CLEANUP": "CLEANUP",
}
HANDLERS: dict[str, Callable[[JobRecord, Fields, int | None], None]] = {
    "JOB_SUBMITTED": JobRecord.submitted,
    "JOB_INITED": JobRecord.initialised,
    "JOB_INFO_CHANGED": JobRecord.times_changed,
    "JOB_QUEUE_CHANGED": JobRecord.queue_changed,
    "JOB_FINISHED": JobRecord.succeeded,
    **dict.fromkeys(("JOB_FAILED", "JOB_KILLED", "JOB_ERROR"), JobRecord.unsuccessful),
    "TASK_STARTED": JobRecord.task_started,
    "TASK_FINISHED": JobRecord.task_finished,
    "TASK_FAILED": JobRecord.task_failed,
    "TASK_UPDATED": JobRecord.task_updated,
    **{
        f"{kind}_ATTEMPT_{step}": handler
        for kind in ("MAP", "REDUCE", "SETUP", "CLEANUP")
        for step, handler in (
            ("STARTED", JobRecord.attempt_started),
            ("FINISHED", JobRecord.attempt_finished),
            ("FAILED", JobRecord.attempt_unsuccessful),
            ("KILLED", JobRecord.attempt_unsuccessful),
        )
    },
}
