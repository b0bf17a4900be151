"""Decides which messages become `ERROR` events, and keeps a flood of equal ones small."""

import re
from collections.abc import Iterator
from functools import lru_cache

from analyzer.frames.event_kinds import EventKind
from analyzer.ids import CONTAINER_ID
from analyzer.parsers.logs.builder import LogEvent, LogTableBuilder, is_routine
from analyzer.parsers.logs.record import Record, shape_of
from analyzer.parsers.logs.writers import logs_as
from analyzer.patterns import regex
from analyzer.signatures import classify, depends_on_digits

# at org.apache.hadoop.mapred.MapTask.run(MapTask.java:348)
FRAME = regex(r"at\s{1,9}[\w$/@-]{1,200}+(?:\.[\w$<>/@-]{1,200}+){1,30}+ ?\(", re.IGNORECASE)
# java.io.IOException: Spill failed
EXCEPTION = regex(r"(?:[\w$]{1,100}+\.){1,20}+[\w$]{0,200}?(?:Exception|Error)\b", re.IGNORECASE)

MOST_LINES = 1000  # of one message
KEPT_PER_MINUTE = 5
_LONGEST_TEXT = 200_000
_LONGEST_LIKENESS = 2000
_ALARMING_LEVELS = ("WARN", "ERROR", "FATAL")
_ALARMING_START = regex(r"error\b|exception\b|failed\b|fatal\b|traceback\b|caused by\b|killed\b", re.IGNORECASE)
_ANY_EXCEPTION = regex(r"\b(?:java|javax|org|com|io|net|sun)\.[\w.$]{1,200}?(?:Exception|Error)\b", re.IGNORECASE)
# Netty gives each connection a name of its own: [id: 0x0b3f9c1e, channel='0b3f9c1e', Channel id: 0b3f9c1e
_CHANNEL = regex(r"(?:0x|'|id: )([0-9a-f]{8})\b")
# What differs between tellings of one error. The digits in a host's name or an ID do not.
# 2026-03-04 15:06:07,890 ERROR fetcher#5 [id: 0x0b3f9c1e, R:/10.0.0.11:43118] attempt 3 of
_VARIABLE_PARTS = regex(
    r"\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d[,.]?\d{0,3}|0x[0-9a-f]{4,16}|:\d{5}\b"
    r"|[# ]\d{1,9}[ \]](?!map output)|" + _CHANNEL.pattern  # the outputs that a fetch failed for are added up
)


def steady_parts(lines: list[str], start: int = 0) -> Iterator[slice]:
    """Where a message's words and top frame lie, but for what varies. Any text of its shape gives the same."""
    room, has_frame = _LONGEST_LIKENESS, False
    for line in lines:
        is_frame = line[:4] == "\tat "
        if room > 0 and not (is_frame and has_frame):
            yield from [slice(start + first, start + last) for first, last in _steady_spans(shape_of(line[:room]))]
            room -= len(line)
        has_frame |= is_frame
        start += len(line) + 1


@lru_cache(maxsize=1024)
def _steady_spans(shape: str) -> list[tuple[int, int]]:
    cuts = [0, *(place for found in _VARIABLE_PARTS.finditer(shape) for place in found.span()), len(shape)]
    return list(zip(cuts[::2], cuts[1::2], strict=True))


def without_channels(shape: str) -> str:
    """A channel's name counts as digits, or each of a ShuffleHandler's errors would be a new shape."""
    return _CHANNEL.sub(lambda found: found[0].replace(found[1], "00000000"), shape)


def minute_of(time: int | None) -> int:
    return (time or 0) // 60_000


def is_nodes_routine(record: Record) -> bool:
    """A NodeManager logs such a line for every container, so one of each shape is enough."""
    is_one_line = not any(map(str.strip, record.more))
    is_nodes = record.writer == "node" or logs_as(record.logger or "") == "node"  # its classes run in containers too
    return is_one_line and is_nodes and record.headed and is_routine(record.text)


def is_trouble(record: Record, body: str, has_trace: bool) -> bool:
    """`body` is the whole message, without its layout's fields."""
    if record.level in _ALARMING_LEVELS or (not record.headed and _ALARMING_START.match(body)):
        return True
    in_thread_dump = has_trace and "java.lang.Thread.State" in body
    return (has_trace and not in_thread_dump) or _names_exception(body) or classify(body) is not None


def _names_exception(body: str) -> bool:
    lowered = body.lower()
    return ("exception" in lowered or "error" in lowered) and bool(_ANY_EXCEPTION.search(body))


class ErrorCollector:
    def __init__(self, builder: LogTableBuilder) -> None:
        self._builder = builder
        self._windows: dict[tuple[object, ...], list[LogEvent]] = {}
        self._routine_shapes: set[str] = set()
        self.trace_seen = False
        self.exception_seen = False
        self.signature_seen = False

    def consider(self, record: Record, is_report: bool, has_trace: bool) -> None:
        body = "\n".join([record.message, *record.more]) if record.more else record.message
        body = body[:_LONGEST_TEXT].strip()
        if not body or (is_report and body.endswith(":") and not record.more and not classify(body)):
            return
        self.trace_seen |= has_trace
        if not (is_report or is_trouble(record, body, has_trace)):
            return
        self.exception_seen = self.exception_seen or _names_exception(body)
        self.signature_seen = self.signature_seen or (not self.exception_seen and classify(body) is not None)
        record.text = record.text[:_LONGEST_TEXT]
        if is_report:
            self._count(record)
            self._learn_from(record, body)
        else:
            self.keep(record)

    def keep(self, record: Record) -> None:
        """An error that reports on no job or attempt."""
        if is_nodes_routine(record):
            shape = without_channels(shape_of(record.text))
            if shape in self._routine_shapes and not depends_on_digits(record.message):
                return
            self._routine_shapes.add(shape)
        self._count(record)

    def _count(self, record: Record) -> None:
        """Past a few a minute, the last event kept stands for its repeats and moves to the latest of them."""
        builder, likeness = self._builder, record.likeness
        if likeness is None:
            lines = [record.message, *record.more]
            likeness = "".join(map("\n".join(lines).__getitem__, steady_parts(lines)))
        whose = builder.origin, len(builder.nodes_names), builder.current_job, record.attempt_id
        kept = self._windows.setdefault((*whose, likeness, minute_of(record.time)), [])
        if len(kept) < KEPT_PER_MINUTE:
            kept.append(builder.event(EventKind.ERROR, record))
        else:
            last = kept[-1]
            last.details["repeats"] = last.details.get("repeats", 0) + 1 + record.repeats
            last.time, last.text, last.line = record.time, record.whole_text, record.number

    def _learn_from(self, record: Record, body: str) -> None:
        builder = self._builder
        if record.explains_job and not (job := builder.job(record)).get("diagnostics"):
            job |= {"diagnostics": body, **builder.place(record)}
        if record.writer == "client" and record.attempt_id:
            attempt = builder.attempt(record, record.attempt_id)
            if container := CONTAINER_ID.search(body):
                attempt.setdefault("container_id", container[0].lower())
            if re.search(r"too\s{0,9}many\s{0,9}fetch.failures", body, re.IGNORECASE) and "_m_" in record.attempt_id:
                attempt |= {"revoked": True, "finish_time": None}
