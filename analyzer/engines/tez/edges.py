"""Each edge's buffers and settings: as its tasks logged them, else as Tez would have granted them."""

import re
from dataclasses import replace

import numpy as np

from analyzer.engines.tez.knobs import TezKnobs
from analyzer.frames.settings import parse_number
from analyzer.limits import MIB
from analyzer.mechanics.fetch_memory import USABLE_HEAP_SHARE, FetchMemory
from analyzer.mechanics.memory_grants import Requests
from analyzer.mechanics.merge import DEFAULT_FACTOR, LARGEST_ADVISED_FACTOR, merge_depth
from analyzer.mechanics.sort_buffer import INDEX_BYTES_PER_RECORD, SortBuffer
from analyzer.model.engine import Submitter
from analyzer.model.event_log import EventLog
from analyzer.model.events import SortBufferSize
from analyzer.model.knobs import Knob
from analyzer.model.stage import Edge, Movement, Stage, typical
from analyzer.patterns import regex

# These add columns to the sort key that the partitioner ignores, so one key's records make many groups.
_SORTS_WITHIN_KEYS = regex(r"\bover\s{0,40}[(\w]|\(\s{0,40}distinct\b|\bsort\s{1,40}by\b", re.IGNORECASE)
_AGREE_WITHIN = 1.5  # times, for a buffer's size by the settings and by the spills
_SAME_WRITES = 0.3


def describe_edges(stage: Stage, knobs: TezKnobs, log: EventLog, sql: str | None) -> None:
    """Fills in those that leave the stage."""
    factor = _merge_factor(stage, knobs)
    for edge in stage.outputs:
        edge.merge_factor = factor
        edge.compressed = _is_compressed(edge, knobs)
        edge.codec = (knobs.value(Knob.CODEC) or "").rpartition(".")[2] or None if edge.compressed else None
        edge.parallel_copies = knobs.integer(Knob.PARALLEL_COPIES)
        edge.slow_start = {Movement.BROADCAST: 0.0, Movement.ONE_TO_ONE: 0.0}.get(
            edge.movement, knobs.number(Knob.SLOW_START)
        )
        if edge.sorted:
            edge.sort_buffer = _sort_buffer(edge, knobs, log, factor or DEFAULT_FACTOR)
            edge.fetch_memory = _fetch_memory(edge.consumer, knobs, factor or DEFAULT_FACTOR)
        edge.groups_are_keys = edge.sorted and _groups_are_keys(edge.consumer, knobs, sql)


def requests_of(stage: Stage, knobs: TezKnobs) -> Requests:
    sorted_inputs, sorted_outputs = (sum(edge.sorted for edge in edges) for edges in (stage.inputs, stage.outputs))
    stated = {
        "fetch_share": knobs.number(Knob.FETCH_BUFFER_SHARE),
        "unsorted_mb": parse_number(knobs.of("tez.runtime.unordered.output.buffer.size-mb")),
        "reserved_share": parse_number(knobs.of("tez.task.scale.memory.reserve-fraction")),
    }
    requests = Requests(
        sorted_inputs=sorted_inputs,
        unsorted_inputs=len(stage.inputs) - sorted_inputs,
        sorted_outputs=sorted_outputs,
        unsorted_outputs=len(stage.outputs) - sorted_outputs,
        file_ends=(stage.files is not None) + (not stage.outputs),
    )
    return replace(requests, **{name: value for name, value in stated.items() if value and value > 0})  # type: ignore[arg-type]


def _sort_buffer(edge: Edge, knobs: TezKnobs, log: EventLog, factor: int) -> SortBuffer | None:
    """The default sorter spills only when it is full, and cuts its grant to whole megabytes."""
    stage, is_legacy = edge.producer, (knobs.of("tez.runtime.sorter.class") or "").upper() == "LEGACY"
    share = knobs.number(Knob.SPILL_SHARE) if is_legacy else None
    share = share if share and 0 < share <= 1 else 1.0
    own = {attempt.attempt_id for attempt in stage.attempts} if log.of(SortBufferSize) else set()
    sizes = (each for each in log.of(SortBufferSize) if each.sort_mb and each.subject in (edge.consumer.name, None))
    logged = (each for each in sizes if each.attempt_id in own)
    event, asked_mb, requests = next(logged, None), knobs.integer(Knob.SORT_BUFFER_MB), requests_of(stage, knobs)
    if event:
        sort_mb, asked_mb = event.sort_mb, round(event.asked_mb) if event.asked_mb else asked_mb
    else:
        sort_mb = requests.sort_mb(stage.jvm.heap_mb, asked_mb) if asked_mb and stage.jvm.heap_mb else None
        shown_mb = _size_that_spills_show(stage, share)
        if shown_mb and not (sort_mb and 1 / _AGREE_WITHIN < shown_mb / max(int(sort_mb), 1) < _AGREE_WITHIN):
            sort_mb, asked_mb = round(shown_mb), None if knobs.may_be_outdated else asked_mb
    return None if sort_mb is None else SortBuffer(max(int(sort_mb), 1), share, factor, asked_mb, requests)


def _merge_factor(stage: Stage, knobs: TezKnobs) -> int | None:
    """How often its tasks wrote each record, for their number of spills, can disprove a session's setting."""
    stated = knobs.integer(Knob.MERGE_FACTOR)
    spills, spilled, records = map(stage.typical, ("output_spills", "output_spilled_records", "output_records"))
    if (stated and not knobs.may_be_outdated) or not (spills and spilled and records) or len(stage.outputs) > 1:
        return stated and max(stated, 2)

    def error(factor: int) -> float:
        return abs(1 + merge_depth(int(spills), factor) - spilled / records)

    if spilled / records < 2 + _SAME_WRITES or (stated and error(max(stated, 2)) < _SAME_WRITES):
        return stated and max(stated, 2)
    return min(range(2, LARGEST_ADVISED_FACTOR + 1), key=error)


def _size_that_spills_show(stage: Stage, share: float) -> float | None:
    """The last spill is half full on average, so a task that spilled only twice shows little."""
    spills = stage.column("output_spills")
    needed = (stage.column("output_bytes") + INDEX_BYTES_PER_RECORD * stage.column("output_records")) / len(
        stage.outputs
    )
    return typical(np.where(spills > 2, needed / MIB / share / (spills - 0.5), np.nan))


def _fetch_memory(stage: Stage, knobs: TezKnobs, factor: int) -> FetchMemory | None:
    heap_mb, asked_mb = stage.jvm.heap_mb, knobs.integer(Knob.SORT_BUFFER_MB)
    if not (heap_mb and asked_mb):
        return None
    granted = requests_of(stage, knobs).fetch_heap_share(heap_mb, asked_mb)
    shares = (Knob.FETCH_SINGLE_SHARE, Knob.FETCH_MERGE_SHARE, Knob.FETCH_RETAIN_SHARE)
    return FetchMemory.of(heap_mb * MIB * USABLE_HEAP_SHARE, factor, granted, *map(knobs.number, shares))


def _is_compressed(edge: Edge, knobs: TezKnobs) -> bool | None:
    """What travelled outweighs a setting."""
    totals = edge.consumer.totals
    if totals.fetched_bytes and totals.fetched_raw_bytes and totals.fetched_raw_bytes > 1.05 * totals.fetched_bytes:
        return True
    return knobs.is_on(Knob.COMPRESSION)


def _groups_are_keys(stage: Stage, knobs: TezKnobs, sql: str | None) -> bool:
    """Few groups in a heavy task prove a hot key whatever the query. Many prove nothing if it sorts within keys."""
    if knobs.submitter is not Submitter.HIVE or (sql and not _SORTS_WITHIN_KEYS.search(sql)):
        return True
    groups = stage.column("input_groups")
    return not (groups > 2 * (typical(groups) or 0)).any()
