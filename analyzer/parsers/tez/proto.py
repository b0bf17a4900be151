"""The protobuf history: Tez's `dag_data`, `app_data` and `dag_meta`, and Hive's `query_data` beside them."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from analyzer.errors import UnreadableInputError
from analyzer.frames.event_kinds import CLIENT_FAILED, EventKind
from analyzer.frames.schemas import QUERY_ORIGIN
from analyzer.frames.tables import Authority, Parsed
from analyzer.ids import job_id_in, query_key
from analyzer.parsers.documents import MALFORMED
from analyzer.parsers.fields import text_of, time_of
from analyzer.parsers.format import Format, Head
from analyzer.parsers.table_builder import TableBuilder
from analyzer.parsers.tez.events import Event, nested
from analyzer.parsers.tez.proto_messages import decoded
from analyzer.parsers.tez.recorder import Recorder
from analyzer.parsers.tez.sequence_file import HEADER, messages_in
from analyzer.patterns import regex
from analyzer.sources.source import Source

# Hive records some 3,000 settings with each query. These are the ones that shape its plan and its tasks.
_QUERY_KEYS = regex(
    r"tez\.|mapred\.|mapreduce\.(?:map\.|reduce\.|task\.|input\.|job\.(?:reduces|queuename|counters))"
    r"|hive\.(?:tez\.|auto\.|exec\.(?:reducers|compress|parallel|dynamic|max)|execution\.|map\.|mapjoin\.|groupby\."
    r"|optimize\.|merge\.|cbo\.enable|vectorized\.execution\.|stats\.column\.autogather|query\.id|llap\.execution)"
)
_DAMAGED = "an event is damaged"


def _parse(source: Source) -> Parsed:
    recorder = Recorder(source.name)
    messages = messages_in(source, recorder.losses)
    first = next(messages, None)
    if first is None:
        if recorder.losses:
            raise UnreadableInputError(recorder.losses[0])
        return Parsed(source.name, "tez-proto", outcome="ignored", reason="a protobuf history with no event yet")
    kind = getattr(decoded("HiveEvent", first), "kind", "")
    if kind.startswith("QUERY_"):
        return _statements(source, chain([first], messages), recorder.losses)
    if b"dag_" in first[:6]:
        return Parsed(source.name, "tez-proto", outcome="ignored", reason="the index of dag_data, which is not needed")
    recorder.read(_events(chain([first], messages), recorder.losses))
    return recorder.parsed("tez-proto", "UNKNOWN" if recorder.losses else "RUNNING", may_be_split=True)


def _events(messages: Iterable[bytes], losses: list[str]) -> Iterator[Event]:
    for data in messages:
        if (message := decoded("TezEvent", data)) is None:
            losses.append(_DAMAGED)
            continue
        kind, info = message.kind, message.pairs
        if message.user:
            info["user"] = message.user
        entity = message.attempt or message.task or message.vertex or message.dag or message.master
        if kind.startswith("CONTAINER_"):
            entity = info.get("containerId", "")
        yield Event(kind, entity or message.application, time_of(message.time), info)


def _statements(source: Source, messages: Iterable[bytes], losses: list[str]) -> Parsed:
    """What `SET` changed after the session had opened is recorded nowhere else."""
    builder, seen = TableBuilder(source.name), set()
    builder.losses = losses
    failures: dict[str, str] = {}
    for data in messages:
        try:
            message = decoded("HiveEvent", data)
            if message.mode in ("TEZ", "LLAP") and message.query not in seen:
                seen.add(message.query)
                add_query_settings(builder, message.query, message.pairs.get("CONF"))
            failures.pop(message.query, None)  # Hive may run a query again, under the same ID
            if message.pairs.get("STATUS") == "false":
                failures[message.query] = message.pairs.get("ERROR_MESSAGE", "")
        except MALFORMED:
            losses.append(_DAMAGED)
    for query_id, error in failures.items():
        if query_id in seen:
            add_query_failure(builder, query_id, error)
    return builder.parsed("hive-proto", Authority.HISTORY, "Hive's log of statements, none of which ran on Tez")


def add_query_settings(builder: TableBuilder, query_id: str, conf: Any) -> None:
    """`conf` is the JSON, or the object, in which Hive records a query's settings."""
    settings = nested(conf)
    for name in filter(_QUERY_KEYS.match, settings):
        builder.setting(query_key(query_id), name, str(settings[name]), QUERY_ORIGIN)


def add_query_failure(builder: TableBuilder, query_id: str, error: str | None) -> None:
    """A statement can fail after its DAGs have succeeded, as when it commits or moves their output."""
    text = (text_of(error) or "FAILED: Hive records that the query failed").partition("\n")[0]
    event = {"kind": EventKind.ERROR.value, "writer": "client", "details": f'{{"{CLIENT_FAILED}":1}}', "text": text}
    builder.add("log_events", [{"job_id": query_key(query_id), **event}])


def _first_event(source: Source) -> Any:
    first = next(messages_in(source, []), b"")
    return None if b"QUERY_" in first[:8] else decoded("TezEvent", first)


def _identify(source: Source, head: Head) -> str | None:
    event = _first_event(source)
    return event and job_id_in(f"{event.application} {event.kind}")


def _queries(source: Source) -> list[str]:
    event = _first_event(source)
    return [event.pairs["callerId"]] if event and "callerId" in event.pairs else []


FORMAT = Format(lambda head: HEADER.match(head.raw) is not None, _parse, _identify, queries=_queries)
