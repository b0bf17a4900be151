"""What a vertex is sent whole, as a map join's table is, takes much of each task's heap."""

from dataclasses import replace

from analyzer.detectors.rule import (
    Impact,
    Manual,
    Observation,
    Outcome,
    Rule,
    Skipped,
    computed,
    for_each_stage,
    threshold,
)
from analyzer.frozen import frozen
from analyzer.limits import MIB
from analyzer.model.commands import Input
from analyzer.model.engine import Submitter
from analyzer.model.job import Job
from analyzer.model.stage import Movement, Stage
from analyzer.units import count, listed, size

_LIMIT_KEY = "hive.auto.convert.join.noconditionaltask.size"
_USUAL_SHARE = 1 / 3  # of the heap, to which Hive's manuals say to hold all of a task's tables
_ENTRY_BYTES = 16  # at least, for each key of Hive's hash tables (BytesBytesMultiHashMap, at its load factor)


@frozen
class Thresholds:
    heap_share: float = threshold(0.5, "Share of a task's heap that its broadcast inputs may need")


@frozen
class Table:
    table_bytes: int
    table_rows: int
    heap_mb: int | None
    heap_share: float | None  # the least that it needs
    grown_heap_mb: int | None  # where the heap's limit is unknown
    limit_bytes: int | None  # up to which Hive makes a map join


def check(job: Job, stage: Stage, limits: Thresholds) -> Outcome:
    producers = [edge.producer for edge in stage.inputs if edge.movement is Movement.BROADCAST and edge.whole]
    # A producer's counters sum its edges.
    sent = {of.name: of.totals for of in producers if len(of.outputs) == 1 and of.totals.output_bytes is not None}
    if not sent or not (heap_mb := stage.jvm.heap_mb):
        return Skipped("no broadcast's size, or no heap's", (Input.HISTORY, Input.SETTINGS))
    table_bytes, rows = (
        sum(getattr(sent[of], name) or 0 for of in sent) for name in ("output_bytes", "output_records")
    )
    share = (table_bytes + _ENTRY_BYTES * rows) / MIB / heap_mb
    if share < limits.heap_share:
        return []
    table = Table(table_bytes, rows, heap_mb, share, None, job.settings.integer(_LIMIT_KEY))
    if stage.jvm.heap_is_floor:
        table = replace(table, heap_mb=None, heap_share=None, grown_heap_mb=heap_mb)
    names = listed(list(sent))
    summary = (
        f"Each {stage.noun} holds all that {names} sent, {size(table_bytes)}, in a heap of {stage.jvm.heap_in_words}."
    )
    if table.limit_bytes and table.limit_bytes > table_bytes and job.engine.submitter is Submitter.HIVE:
        summary += f" {_LIMIT_KEY} allows up to {size(table.limit_bytes)}."
    heap = f"{heap_mb:,} MB" if stage.jvm.heap_is_floor else "the heap"
    return [
        Observation(
            summary=summary,
            evidence=[computed(job, f"{count(rows)} rows need at least {share:.0%} of {heap} as a hash table")],
            measures=table,
            impact=Impact.HINT,
            next_steps=[_step(job, table, heap_mb)],
        )
    ]


def _step(job: Job, table: Table, heap_mb: int) -> str:
    if job.engine.submitter is not Submitter.HIVE:
        return "Send it over a partitioned edge instead, unless the vertex only streams through it."
    fitting = int(heap_mb * _USUAL_SHARE) * MIB
    if table.limit_bytes and table.limit_bytes > fitting:
        return f"Lower {_LIMIT_KEY} from {table.limit_bytes} to {fitting}, a third of the heap."
    return (
        f"Hive thought that it was under {_LIMIT_KEY}. Unless the query raises that, the table's statistics are"
        " out of date: run ANALYZE TABLE ... COMPUTE STATISTICS FOR COLUMNS."
    )


RULE = Rule(
    id="map-join-table",
    title="A map join's table fills the heap",
    engine="tez",
    thresholds=Thresholds(),
    detect=for_each_stage(check, lambda stage: any(e.movement is Movement.BROADCAST and e.whole for e in stage.inputs)),
    manual=Manual(
        symptom="`Map operator initialization failed`, `OutOfMemoryError` under `HashTableLoader`, or long GC.",
        mechanism="For a map join, Hive broadcasts the smaller table, and every task builds a hash table of all of it. "
        f"Hive chooses that from its estimate of the table's size, against `{_LIMIT_KEY}`.",
        evidence="The bytes and rows that each broadcast's producer wrote, against the consumer's heap. Alone it is "
        "only a hint. It stands under `out-of-memory` or `gc-pressure` where the same vertex has either.",
        look_alikes="A bucket map join sends each task only its own buckets, and is not judged.",
        fix="Bring the table's statistics up to date, lower the limit, or join in the reducers with "
        "`hive.auto.convert.join=false`.",
    ),
)
