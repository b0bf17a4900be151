"""`history.txt`, from SimpleHistoryLoggingService: one JSON object for each event of a whole session."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from analyzer.errors import UnreadableInputError
from analyzer.frames.tables import Parsed
from analyzer.ids import job_id_in
from analyzer.parsers.documents import MALFORMED, check_event_length, json_documents, tells_of_a_job, without_colour
from analyzer.parsers.fields import time_of
from analyzer.parsers.format import Format, Head
from analyzer.parsers.text import chunks_of
from analyzer.parsers.tez.events import Event
from analyzer.parsers.tez.recorder import Recorder
from analyzer.parsers.unknown import NOT_MILLISECONDS, OTHER_TIME
from analyzer.patterns import regex
from analyzer.sources.source import Source

# The Timeline Server's entities begin alike, but spell `relatedentities` and `timestamp`.
_START = regex(
    r'(?m)^[ \t\ufeff]{0,40}\{\s{0,40}"entity" ?: ?"(\w{1,80})",\s{0,40}"entitytype" ?: ?"TEZ_\w{1,40}",\s{0,40}'
    r'"(?:otherinfo|relatedEntities|events" ?: ?\[\s{0,40}\{\s{0,40}"ts)"'
)
# In any order of keys. The first event's settings can fill the head before its type is reached.
_RESAVED = regex(
    r'"entitytype"\s{0,9}:\s{0,9}"TEZ_\w{1,40}"'
    r'|\{\s{0,40}"otherinfo"\s{0,9}:\s{0,9}\{\s{0,40}(?:"user"[^{]{1,200})?"config"\s{0,9}:\s{0,9}\{'
)
_COUNTERS = b'"counters":{"counterGroups":['
_COUNTERS_END = b"]}]}"
_CALLER = regex(rb'"callerId" ?: ?"([^"]{1,300})"')
# A string, which only a quote with JSON's own punctuation after it ends.
_STRING = regex(r'"((?:[^"\\]|\\.|"(?!:|,["{]|[}\]]{1,9}+(?:,["{]|\Z)))*+)(?:"|\\?\Z)', re.DOTALL)
_UNESCAPED = regex(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|["\\\x00-\x1f]')


def events_in(chunks: Iterable[bytes], losses: list[str], first_line: int = 1) -> Iterator[Event]:
    for line, record in _records(chunks, first_line):
        if not record.isascii():  # a web page or a mail turns spaces into no-break ones
            record = record.replace(b"\xc2\xa0", b" ")
        try:
            yield _event(_with_counters_undecoded(record) or _loads(record), line)
        except MALFORMED:
            if not losses:
                losses.append(f"the history is cut short or damaged at line {line}")


def _event(document: Any, line: int | None) -> Event:
    info = document.get("otherinfo") or {}
    if document["entitytype"] == "TEZ_APPLICATION":
        return Event("APP_LAUNCHED", document["entity"], None, info, line)
    event = document["events"][0]
    kind = event["eventtype"]
    if kind == "TASK_ATTEMPT_STARTED":
        for related in document.get("relatedEntities", ()):
            info[related["entitytype"]] = related["entity"]
    elif "eventinfo" in event:
        info |= event["eventinfo"]
    if (time := time_of(event["ts"])) is None and re.match(OTHER_TIME, str(event["ts"])):  # too far in for the head
        raise UnreadableInputError(NOT_MILLISECONDS)
    return Event(kind, document["entity"], time, info, line)


def _with_counters_undecoded(record: bytes) -> Any:
    """A task's counters repeat its attempt's, and are never looked at."""
    start = record.find(_COUNTERS)
    if start < 0:
        return None
    start += len(b'"counters":')
    end = record.rfind(_COUNTERS_END) + len(_COUNTERS_END)
    counters = record[start:end]
    try:
        document = orjson.loads(record[:start] + b"true" + record[end:])
        if not (counters and counters.isascii() and document["otherinfo"]["counters"] is True):
            return None
    except MALFORMED:
        return None
    document["otherinfo"]["counters"] = counters
    return document


def _loads(record: bytes) -> Any:
    """Tez writes only each character's low byte, so one outside Latin-1 can come out as a quote or a line break."""
    try:
        return orjson.loads(record)
    except orjson.JSONDecodeError:
        text = record.decode("latin-1").replace("\xa0", " ")
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return orjson.loads(_STRING.sub(_mended, text))


def _mended(string: re.Match[str]) -> str:
    return '"' + _UNESCAPED.sub(lambda found: found[1] or "?", string[1]) + '"'


def _records(chunks: Iterable[bytes], first_line: int) -> Iterator[tuple[int, bytes]]:
    """Each object with its first line. Lines outside any, such as prompts, are passed over."""
    held, first = bytearray(), 0
    for number, line in enumerate(_lines(chunks), first_line):
        if line[-2:] == b"}\x01" and line[:2] == b'{"' and not held:
            yield number, line[:-1]
            continue
        if b"\x1b" in line:
            line = without_colour(line.decode("latin-1")).encode("latin-1")
        line = line.removeprefix(b"\xef\xbb\xbf").rstrip()
        if line == b"{" or line.lstrip().startswith(b'{"entity"'):
            if held:
                yield first, _trimmed(held)
            held, first = bytearray(line), number
        elif held:
            held += b" " + line
            check_event_length(len(held))
        if held and (line.endswith((b"}\x01", b"}^A")) or line == b"}"):
            yield first, _trimmed(held)
            held.clear()
    if held:
        yield first, _trimmed(held)


def _trimmed(record: bytearray) -> bytes:
    return bytes(record[: record.rfind(b"}") + 1])


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished = b""
    for chunk in chunks:
        if b"\r" in chunk:
            chunk = chunk.replace(b'\r{"entity"', b'\n{"entity"')
        first, *lines = chunk.split(b"\n")
        unfinished += first
        check_event_length(len(unfinished))
        if lines:
            yield unfinished
            unfinished = lines.pop()
            yield from lines
    yield unfinished


def _first_entity(head: Head) -> str | None:
    """None too for a container's logs that hold the file among others."""
    if '"entitytype"' not in head.text:
        return None
    text = without_colour(head.text).replace("\r", "\n")
    found = _START.search(text)
    above = _above(text[: found.start()]) if found else ""
    is_in_array = re.search(r"(?m)^\ufeff?\[\s{0,40}(?:\{|\Z)", above)
    return found[1] if found and not (is_in_array or tells_of_a_job(above)) else None


def _above(text: str) -> str:
    """Less the file's name, and the rest of an event whose beginning is lost."""
    return re.sub(r"appattempt_\d", "", text.rpartition("\x01")[2])


def _parse(source: Source) -> Parsed:
    recorder = Recorder(source.name)
    recorder.read(events_in(chunks_of(source), recorder.losses))
    # The master writes the file as it stops, so one with no end is not of a DAG that is known to be running.
    return recorder.parsed("tez-history", "UNKNOWN")


def _is_resaved(head: Head) -> bool:
    if '"entitytype"' not in head.text and '"otherinfo"' not in head.text:
        return False
    text = without_colour(head.text)
    return bool(_RESAVED.search(text)) and not tells_of_a_job(_above(text.partition("{")[0]))


def _parse_resaved(source: Source) -> Parsed:
    recorder = Recorder(source.name)
    for document, line in json_documents(source, recorder.losses):
        try:
            recorder.record(_event(document, line))
        except MALFORMED:
            recorder.losses.append("an event is not as Tez writes it")
    return recorder.parsed("tez-history", "UNKNOWN")


def _queries(source: Source) -> Iterator[str]:
    for line in _lines(chunks_of(source)):
        if found := _CALLER.search(line):
            yield found[1].decode("latin-1")


FORMAT = Format(
    lambda head: _first_entity(head) is not None,
    _parse,
    lambda source, head: job_id_in(_first_entity(head) or ""),
    id_marks=(b'"tez_application_',),
    queries=_queries,
)
# As `jq` or a script writes it again: in an array, or with its keys in another order. This way is slower.
RESAVED_FORMAT = Format(_is_resaved, _parse_resaved)
