"""A Tez history event, whichever writer's format it came in."""

from array import array
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from analyzer.parsers.counter_table import Counters, Names
from analyzer.parsers.fields import whole_number
from analyzer.patterns import regex

Info = Mapping[str, Any]
_VALUE = regex(rb'"counterValue":(-?[1-9][0-9]{0,17}+)')
_LONGEST_REMEMBERED = 2**16


class Event(NamedTuple):
    """`info` has the keys of `otherinfo` in history.txt, and also `nodeId`, `containerId`, `dagName` and `user`.

    Any key may be missing. Numbers may be text, nested values JSON text, and `counters` already `Counters`.
    """

    kind: str  # a HistoryEventType
    entity: str  # the ID of the application, its attempt, or the container, DAG, vertex, task or attempt
    time: int | None
    info: Info
    line: int | None = None


def nested(value: Any) -> Any:
    return orjson.loads(value) if isinstance(value, str | bytes) and value else value or {}


def counters_of(value: Any) -> Counters | None:
    """None where there are none, as for an attempt that never reported."""
    if isinstance(value, str):
        value = value.encode()
    if isinstance(value, bytes) and len(value) < _LONGEST_REMEMBERED:
        # Nine tenths of a history is counters' names, which a vertex's tasks share: those are decoded once.
        parts = _VALUE.split(value)
        if names := _names_around(b"\0".join(parts[::2])):
            return Counters(names, array("q", orjson.loads(b"[%b]" % b",".join(parts[1::2]))).tobytes())
    counters = value if isinstance(value, Counters) else _decoded(nested(value))
    return counters if counters.names else None


@lru_cache(maxsize=512)
def _names_around(layout: bytes) -> Names | None:
    """None unless each gap is the value of one counter, in order."""
    first, *rest = layout.split(b"\0")
    numbered = b"".join([first, *(b'"counterValue":%d%b' % each for each in enumerate(rest))])
    try:
        counters = _decoded(nested(numbered))
    except ValueError:
        return None
    return counters.names if counters.packed == array("q", range(len(rest))).tobytes() else None


def _decoded(document: Info) -> Counters:
    return Counters.of(
        (group["counterGroupName"], counter["counterName"], whole_number(counter["counterValue"]))
        for group in document.get("counterGroups", ())
        for counter in group.get("counters", ())
    )
