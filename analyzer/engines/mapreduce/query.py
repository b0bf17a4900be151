"""Which query a MapReduce job is a step of, from what Hive, Pig and Oozie leave in its name and settings."""

import re
from dataclasses import replace
from urllib.parse import unquote_plus

from analyzer.frames.joined import JoinedJob
from analyzer.frames.settings import Settings
from analyzer.model.query import QueryStep, short_name
from analyzer.patterns import regex

# oozie:launcher:T=hive:W=billing:A=rate:ID=0000012-260301023000123-oozie-oozi-W
_OOZIE_JOB = regex(r"oozie:(launcher|action):T=[^:]*+:W=(?P<name>.{0,900}?):A=(?P<action>[^:]*+):ID=(?P<id>\S+)")
# select c.segment, sum......ight desc limit 5 (Stage-1)
_HIVE_STAGE = regex(r"\s?\((Stage-\d{1,6})\)$")
# hdfs://nn/tmp/hive/etl/2601737b/hive_2026-12-29_07-01-15_392_781-1/-mr-10004
_HIVE_SCRATCH = regex(r"/-mr-\d+")
_ADJACENCY = "mapreduce.workflow.adjacency."


def query_step(joined: JoinedJob) -> QueryStep | None:
    """The outermost wins: a query that Oozie launched is part of Oozie's workflow."""
    get, inner = joined.settings.get, _hive_step(joined) or _pig_step(joined)
    if oozie := _OOZIE_JOB.match((joined.name or "")[:1000]):
        names = {"query_name": short_name(oozie["name"]), "name": short_name(oozie["action"])}
        return QueryStep(kind="oozie", query_id=oozie["id"], launcher=oozie[1] == "launcher", **names)  # type: ignore[arg-type]
    if oozie_id := get("oozie.job.id"):
        action = (get("oozie.action.id") or "").partition("@")[2]
        name = short_name(" ".join(filter(None, [action, inner.name if inner else None])))
        return QueryStep(kind="oozie", query_id=oozie_id, name=name, sql=inner.sql if inner else None)
    if inner or not (recorded := _recorded_id(joined)):
        return inner
    return QueryStep(kind="other", query_id=recorded, query_name=short_name(_title(joined)), name=_node(joined))


def _recorded_id(joined: JoinedJob) -> str:
    return joined.workflow_id or joined.settings.get("mapreduce.workflow.id") or ""


def _title(joined: JoinedJob) -> str | None:
    return joined.workflow_name or joined.settings.get("mapreduce.workflow.name")


def _node(joined: JoinedJob) -> str | None:
    named = _HIVE_STAGE.search((joined.name or "")[-30:])
    return short_name(
        joined.workflow_node or joined.settings.get("mapreduce.workflow.node.name") or (named and named[1])
    )


def _hive_step(joined: JoinedJob) -> QueryStep | None:
    settings, recorded, node = joined.settings, _recorded_id(joined), _node(joined)
    stated_id = settings.get("hive.query.id")
    if not (stated_id or recorded.startswith("hive_") or (recorded and (node or "").startswith("Stage-"))):
        return None
    sql = settings.get("hive.query.string") or _title(joined)
    if sql and not re.search(r"\s", sql):  # Hive 2 and later store it URL-encoded
        sql = unquote_plus(sql)
    inputs = settings.get("mapreduce.input.fileinputformat.inputdir") or ""
    step = QueryStep(
        kind="hive",
        # Hive's console prints a query's ID as it is, and its history with a prefix.
        query_id=stated_id or recorded.removeprefix("hive_"),
        query_name=short_name(sql or _HIVE_STAGE.sub("", joined.name or "")),
        name=node,
        sql=sql,
        intermediate_inputs=len(set(_HIVE_SCRATCH.findall(inputs))),
        whole_query_seen=joined.submitter == "hive",
    )
    return _placed_in_plan(step, settings)


def _placed_in_plan(step: QueryStep, settings: Settings) -> QueryStep:
    """Hive 1 to 3 record every stage's children, those that run no job too."""
    parents: dict[str, list[str]] = {}
    for setting in settings.written():
        if setting.key.startswith(_ADJACENCY):
            for child in setting.value.split(","):
                parents.setdefault(child, []).append(setting.key.removeprefix(_ADJACENCY))
    if not parents or not step.name:
        return step
    after: set[str] = set()
    waiting: list[str] = [step.name]
    while waiting:
        found = set(parents.get(waiting.pop(), ())) - after
        after |= found
        waiting += found
    # What follows a stage may only move its files, so having children does not prove that another job ran.
    is_last = None if settings.explicit(_ADJACENCY + step.name) else True
    return replace(step, after=tuple(sorted(after)), is_last=is_last)


def _pig_step(joined: JoinedJob) -> QueryStep | None:
    get, recorded = joined.settings.get, _recorded_id(joined)
    script_id = get("pig.script.id") or (recorded.removeprefix("pig_") if recorded.startswith("pig_") else None)
    if not script_id:
        return None
    parents = tuple(filter(None, (get("pig.parent.jobid") or "").split(",")))
    return QueryStep(
        kind="pig",
        query_id=script_id,
        query_name=short_name((joined.name or "").removeprefix("PigLatin:") or _title(joined)),
        name=short_name(get("pig.alias")) or _node(joined),
        after=parents or None,
        intermediate_inputs=len(parents),
        whole_query_seen=joined.submitter == "pig",
    )
