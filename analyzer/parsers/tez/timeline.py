"""The Timeline Server's entities: from its REST API, the Tez UI's zip, ATSImportTool, or version 1.5's entity logs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from analyzer.errors import UnreadableInputError
from analyzer.frames.tables import Authority, Parsed, Tables
from analyzer.ids import job_id_in
from analyzer.parsers.documents import MALFORMED, json_documents, tells_of_a_job, without_colour
from analyzer.parsers.fields import time_of
from analyzer.parsers.format import Format, Head
from analyzer.parsers.table_builder import TableBuilder
from analyzer.parsers.tez.events import Event, Info, counters_of
from analyzer.parsers.tez.proto import add_query_failure, add_query_settings
from analyzer.parsers.tez.recorder import Recorder
from analyzer.patterns import regex
from analyzer.sources.source import Source

KIND = "tez-timeline"
_TYPE = regex(r'"entitytype"\s{0,9}:\s{0,9}"(?:TEZ_[A-Z_]{1,30}|HIVE_QUERY_ID)"')
_ENTITY = regex(r'"entity"\s{0,9}:\s{0,9}"(\w{1,80})"')
_CALLER = regex(r'"callerId"\s{0,9}:[\s\[]{0,99}"([^"]{1,300})"')
# What the Tez UI saves of a request that failed, or that found nothing.
_NO_ENTITIES = regex(
    r'\s{0,9}\{\s{0,9}"(application|dag|dag-extra-info|vertices|tasks|task_attempts|entities)"\s{0,9}:\s{0,9}'
    r'(?:(\[\s{0,9}\]\s{0,9}\}\s{0,9}\Z)|"|\{\s{0,9}"exception")'
)
_UI_ERROR_NAME = regex(r"(?:^|[/\\])error\.[\w-]{1,20}\.json$")


def _matches(head: Head) -> bool:
    text = without_colour(head.text)
    above = text.partition("{")[0]
    if _TYPE.search(text):
        return not tells_of_a_job(above) and ('"timestamp"' in text or '"starttime"' in text or '"domain"' in text)
    return _NO_ENTITIES.match(text) is not None


def _parse(source: Source) -> Parsed:
    recorder, queries = Recorder(source.name), TableBuilder(source.name)
    has_dags = False
    for document, line in json_documents(source, recorder.losses):
        for entity in _entities_in(document):
            try:
                _record(entity, line, recorder, queries)
                has_dags |= entity["entitytype"] == "TEZ_DAG_ID"
            except MALFORMED:
                recorder.losses.append("an entity is not as Tez writes it")
    # A file with only a DAG's tasks does not say how the DAG stands.
    tables = Tables.concat([recorder.tables("RUNNING" if has_dags else None), queries.tables()])
    parsed = Parsed(source.name, KIND, tables, Authority.REST)
    if any(tables.filled()):
        return replace(parsed, outcome="partial", reason=recorder.losses[0]) if recorder.losses else parsed
    if recorder.losses or _UI_ERROR_NAME.search(source.name):
        raise UnreadableInputError(next(iter(recorder.losses), "the Tez UI could not download this part of the DAG"))
    return replace(parsed, outcome="ignored", reason="the Timeline Server's reply lists nothing of a DAG")


def _entities_in(document: Info) -> Iterator[Info]:
    """One by itself, or those under any key."""
    values = [document] if "entitytype" in document else document.values()
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return (item for item in items if isinstance(item, dict) and "entitytype" in item)


def _record(entity: Info, line: int | None, recorder: Recorder, queries: TableBuilder) -> None:
    """An entity holds what all its events said, so each of them is replayed with all of it."""
    kind, name = entity["entitytype"], entity["entity"]
    filters = {key: values[-1] for key, values in (entity.get("primaryfilters") or {}).items() if values}
    info: dict[str, Any] = filters | (entity.get("otherinfo") or {})
    if kind == "HIVE_QUERY_ID":
        add_query_settings(queries, name, info.get("CONF"))
        if info.get("STATUS") is False:
            add_query_failure(queries, name, None)
    elif kind == "TEZ_APPLICATION":
        recorder.record(Event("APP_LAUNCHED", name, None, info, line))
    elif kind == "TEZ_DAG_EXTRA_INFO":
        recorder.record(Event("DAG_SUBMITTED", name, time_of(entity.get("starttime")), info, line))
        dag = recorder.dag(name)
        dag.counters = counters_of(info.get("counters")) or dag.counters
    else:
        for event in sorted(entity.get("events") or (), key=_in_order):
            own = event.get("eventinfo") or {}
            if "oldNumTasks" in own:
                recorder.record(Event(event["eventtype"], name, None, {"numTasks": own["oldNumTasks"]}, line))
            recorder.record(Event(event["eventtype"], name, time_of(event["timestamp"]), info | own, line))


def _in_order(event: Info) -> tuple[int, bool]:
    return event["timestamp"], event["eventtype"].endswith("_FINISHED")


def _identify(source: Source, head: Head) -> str | None:
    """A list of DAGs can be of any number of applications."""
    applications = set(map(job_id_in, _ENTITY.findall(head.text)))
    return applications.pop() if len(applications) == 1 and '"entities"' not in head.text[:2000] else None


def _queries(source: Source) -> Iterator[str]:
    with source.open() as stream:
        yield from _CALLER.findall(stream.read(2**20).decode(errors="replace"))


FORMAT = Format(_matches, _parse, _identify, id_marks=(b'"entity"',), queries=_queries)
