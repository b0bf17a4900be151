"""A `[HISTORY]` message of the ApplicationMaster's log, as the event that a history file would hold."""

from typing import Any

from analyzer.parsers.fields import time_of
from analyzer.parsers.logs.tez.counters import counters_in
from analyzer.parsers.tez.events import Event
from analyzer.patterns import regex

# [HISTORY][DAG:dag_1700000000000_0042_1][Event:VERTEX_STARTED]: vertexId=vertex_1700000000000_0042_1_00, startedTime=
_HEAD = regex(r"\[DAG:([^\]]{1,80})\]\s{0,9}\[Event:(\w{1,60})\]")
_PAIR = regex(r"(?<!\w)(\w{1,60})=([^,\n}]{0,400})")
_AFTER_DIAGNOSTICS = regex(r", (?:containerId=container_|nodeId=|nodeHttpAddress=|lastDataEvent\w{1,20}=)")
_LONGEST_TAIL = 400  # of those fields together
_AS_IN_HISTORY = {
    "finishTime": "endTime",
    "startedTime": "startTime",
    "errorEnum": "taskAttemptErrorEnum",
    "successfulAttemptID": "successfulAttemptId",
    "processorName": "processorClassName",
}
# In each, the first that an event has is its own.
_ENTITIES = ("taskAttemptId", "taskId", "vertexId", "containerId", "appAttemptId", "applicationId")
_TIMES = ("endTime", "stoppedTime", "startTime", "submitTime", "launchTime", "initedTime", "initTime")


def event_in(message: str, line: int) -> Event | None:
    if not (head := _HEAD.search(message, 0, 400)):
        return None
    fields, _, counters = message[head.end() :].partition(", counters=")
    fields, _, diagnostics = fields.partition(", diagnostics=")
    if tail := _AFTER_DIAGNOSTICS.search(diagnostics, max(len(diagnostics) - _LONGEST_TAIL, 0)):
        fields, diagnostics = fields + diagnostics[tail.start() :], diagnostics[: tail.start()]
    counters, _, statistics = counters.partition(", vertexStats=")
    pairs = _PAIR.findall(fields + "," + statistics.partition("vertexTaskStats=")[2])
    info: dict[str, Any] = {_AS_IN_HISTORY.get(key, key): value.strip() for key, value in pairs if value != "null"}
    info["diagnostics"] = None if diagnostics == "null" else diagnostics
    info["counters"] = counters_in(counters.partition("\n")[0].rstrip())
    entity = next((info[key] for key in _ENTITIES if key in info), head[1])
    time = next((time_of(info[key]) for key in _TIMES if key in info), None)
    return Event(head[2], entity, time, info, line)
