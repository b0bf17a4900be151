"""What submitted a DAG, and which query it is of."""

from analyzer.engines.tez.graph import HIVE_VERTEX
from analyzer.frames.joined import JoinedJob
from analyzer.model.engine import Submitter
from analyzer.model.query import QueryStep, short_name
from analyzer.patterns import regex

# Before Hive 2 a DAG was named by its query's ID and a count: etl_20150920212447_657891ca-...-e1b27b96d528:1
_OLD_HIVE_NAME = regex(r"(\S{1,100}_\d{14}_[0-9a-f-]{36}):\d{1,6}")
_HIVE_STAGE = regex(r"\((Stage-\d{1,6})\)$")


def submitter_of(joined: JoinedJob) -> Submitter | None:
    """Hive's keys can lie in any program's settings, so those prove nothing."""
    if joined.submitter in (Submitter.HIVE, Submitter.PIG):
        return Submitter(joined.submitter)
    vertices, name = joined.tables.vertices, joined.name or ""
    names = {*vertices["name"], *joined.tables.attempts["stage"].drop_nulls().unique()}
    processors = " ".join(vertices["processor"].drop_nulls().unique())
    if processors:
        return Submitter.PIG if ".pig." in processors else Submitter.HIVE if ".hive." in processors else Submitter.JAVA
    if name.startswith("PigLatin:") or any(each.startswith("scope-") for each in names):
        return Submitter.PIG
    is_hive = name.startswith("HIVE-") or any(map(HIVE_VERTEX.fullmatch, names))
    return Submitter.HIVE if is_hive or joined.settings.explicit("hive.session.id") else None


def query_step(joined: JoinedJob, submitter: Submitter | None) -> QueryStep | None:
    name = (joined.name or "")[:1000]
    old_name = _OLD_HIVE_NAME.fullmatch(name)
    query_id = joined.workflow_id or (old_name and old_name[1])
    if not query_id:
        return None
    stage = _HIVE_STAGE.search(name)
    return QueryStep(
        kind=submitter.value if submitter in (Submitter.HIVE, Submitter.PIG) and submitter else "other",
        query_id=query_id,
        query_name=short_name(joined.query_text or (None if old_name else name.removeprefix("PigLatin:"))),
        name=stage and stage[1],
        sql=joined.query_text,
        whole_query_seen=submitter is Submitter.HIVE,  # Hive plans a query's joins and groupings as one DAG
    )
