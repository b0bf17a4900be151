"""The settings under which tasks spill their output once, and merge their input once."""

import math
from dataclasses import replace
from typing import NamedTuple

from analyzer.mechanics.fetch_memory import FetchMemory
from analyzer.mechanics.memory import heap_for, largest_sort_mb, least_heap_mb
from analyzer.mechanics.memory_grants import most_asked_mb
from analyzer.mechanics.merge import DEFAULT_FACTOR, LARGEST_ADVISED_FACTOR, factor_for, segments_for_depth
from analyzer.mechanics.sort_buffer import DEFAULT_SORT_MB, LARGEST_SORT_MB, SortBuffer
from analyzer.model.commands import Input
from analyzer.model.job import Job
from analyzer.model.knobs import Knob
from analyzer.model.remedy import Intent, MemoryNeed, Remedy, Tune, fetch_shares
from analyzer.model.sizing import current_memory
from analyzer.model.stage import Edge
from analyzer.units import count, counted, size

_NEAR_DEFAULT = 0.05  # a share this close to its default is not what is wrong


class Cure(NamedTuple):
    remedy: Remedy | None
    steps: tuple[str, ...]


def cure_output(job: Job, edge: Edge, needed_bytes: float | None) -> Cure:
    """`needed_bytes` is the largest task's output with its index."""
    stage, now, describe = edge.producer, edge.sort_buffer, job.engine.commands.describe
    key = job.engine.knobs.named(Knob.SORT_BUFFER_MB, stage.name)
    if not needed_bytes:
        return Cure(None, (f"Raise {key}, with the heap and container. For the size, add {describe(Input.HISTORY)}.",))
    buffer, intents = now or SortBuffer(DEFAULT_SORT_MB), list[Intent]()
    if buffer.spill_share < SortBuffer.spill_share:
        buffer = replace(buffer, spill_share=SortBuffer.spill_share)
        intents.append(Tune(Knob.SPILL_SHARE, stage.name, f"{buffer.spill_share:.2f}"))
    sort_mb, held = buffer.sort_mb_for(needed_bytes), f"a {stage.noun}'s {size(needed_bytes)} in one spill"
    if buffer.requests and sort_mb > buffer.sort_mb:
        return _by_grant(job, edge, buffer, needed_bytes)
    if sort_mb > largest_sort_mb(job.engine.max_container_mb):
        return _one_merge(job, edge, buffer, needed_bytes, intents)
    if sort_mb > buffer.sort_mb:
        intents.append(MemoryNeed(stage.name, sort_mb=sort_mb))
        step = f"Set {key} to {sort_mb}, which holds {held}.{_heap_for_buffer(job, edge, sort_mb)}"
    elif now:
        step = f"Let the {stage.noun}s fill {buffer.spill_share:.0%} of a {buffer.sort_mb:,} MB buffer, to spill once."
    else:
        step = (
            f"Hadoop's defaults would hold {held}, so {key} or {job.engine.knobs.named(Knob.SPILL_SHARE, stage.name)}"
            f" has been lowered. To see which, add {describe(Input.SETTINGS)}."
        )
    confirm = f"The {stage.noun}s spill no more records than they put out."
    return Cure(Remedy(tuple(intents), confirm) if intents else None, (step,))


def _heap_for_buffer(job: Job, edge: Edge, sort_mb: int) -> str:
    """A first step is often followed alone, and a buffer that does not fit fails every task as it starts."""
    memory, heap_mb = current_memory(job, edge.producer.name), least_heap_mb(sort_mb)
    fits = memory.heap_mb >= heap_mb if memory else sort_mb <= DEFAULT_SORT_MB
    return "" if fits else f" That needs a heap of at least {heap_mb:,} MB, and a container to match."


def _by_grant(job: Job, edge: Edge, buffer: SortBuffer, needed_bytes: float) -> Cure:
    """Where a task is granted only a share of what it asks for. Its container at most doubles: all vertices pay."""
    stage, named, heap_mb = edge.producer, job.engine.knobs.named, edge.producer.jvm.heap_mb
    key, wanted_mb = named(Knob.SORT_BUFFER_MB, stage.name), buffer.sort_mb_for(needed_bytes)
    if not (buffer.requests and heap_mb):
        return Cure(None, (f"Raise {key} until each {stage.noun} is granted {wanted_mb:,} MB, and the heap with it.",))
    asked_mb, needed_mb = buffer.requests.to_be_granted(wanted_mb, heap_mb)
    if needed_mb > min(2 * heap_mb, heap_for(job.engine.max_container_mb or 4 * heap_mb)) or asked_mb > LARGEST_SORT_MB:
        asked_mb, needed_mb = min(most_asked_mb(heap_mb), LARGEST_SORT_MB), heap_mb
    asked_mb = max(asked_mb, buffer.asked_mb or 0)
    granted_mb = max(int(buffer.requests.sort_mb(needed_mb, asked_mb)), 1)
    spills, intents, steps = replace(buffer, sort_mb=granted_mb).spills(needed_bytes), list[Intent](), []
    if granted_mb > buffer.sort_mb:
        intents.append(MemoryNeed(stage.name, asked_mb, needed_mb if needed_mb > heap_mb else None))
        share = f", of which Tez grants it {granted_mb:,} MB" * (granted_mb < asked_mb)
        heap = f" in a heap of {needed_mb:,} MB" * (needed_mb > heap_mb)
        steps.append(f"Set {key} to {asked_mb}{heap}{share}, for {counted(spills, 'spill')} in each {stage.noun}.")
    if spills > buffer.factor and (factor := factor_for(spills, buffer.factor)) != buffer.factor:
        intents.append(Tune(Knob.MERGE_FACTOR, stage.name, str(factor)))
        steps.append(f"Set {named(Knob.MERGE_FACTOR, stage.name)} to {factor}, so that fewer merges are needed.")
    if spills > 2 or not steps:
        steps.append(f"For fewer spills, give each {stage.noun} less input, or have it emit less.")
    confirm = f"Each {stage.noun} spills about {counted(spills, 'time')}."
    return Cure(Remedy(tuple(intents), confirm) if intents else None, tuple(steps))


def _one_merge(job: Job, edge: Edge, buffer: SortBuffer, needed_bytes: float, intents: list[Intent]) -> Cure:
    """No buffer holds it all. One merge is the next best, and takes the least memory that allows it."""
    stage, memory = edge.producer, current_memory(job, edge.producer.name)
    less = f"give each {stage.noun} less input, or have it emit less"
    steps = [f"No sort buffer can hold a {stage.noun}'s {size(needed_bytes)}. For one spill each, {less}."]
    if edge.sort_buffer is None:
        factor_key = job.engine.knobs.named(Knob.MERGE_FACTOR, stage.name)
        return Cure(None, (*steps, f"Or raise {factor_key} above the number of spills, so that one merge is enough."))
    sort_mb = max(
        memory.free_sort_mb if memory else buffer.sort_mb, buffer.sort_mb_for(needed_bytes / LARGEST_ADVISED_FACTOR)
    )
    sort_mb = max(min(sort_mb, largest_sort_mb(job.engine.max_container_mb)), buffer.sort_mb)
    spills = replace(buffer, sort_mb=sort_mb).spills(needed_bytes)
    if (factor := factor_for(spills, buffer.factor)) != buffer.factor:
        intents.append(Tune(Knob.MERGE_FACTOR, stage.name, str(factor)))
    if sort_mb > buffer.sort_mb:
        intents.append(MemoryNeed(stage.name, sort_mb=sort_mb))
    if not intents:
        return Cure(None, tuple(steps))
    heap = _heap_for_buffer(job, edge, sort_mb) if sort_mb > buffer.sort_mb else ""
    steps.insert(
        0, f"Use a {sort_mb:,} MB buffer and a merge factor of {factor}, for about {count(spills)} spills.{heap}"
    )
    confirm = f"The {stage.noun}s spill about twice the records that they put out, or fewer."
    return Cure(Remedy(tuple(intents), confirm), tuple(steps))


def cure_input(job: Job, edge: Edge, raw_bytes: float | None, passes: float) -> Cure:
    """`raw_bytes` is the largest task's input."""
    stage, now, named = edge.consumer, edge.fetch_memory, job.engine.knobs.named
    factor_key, more_tasks = (
        named(Knob.MERGE_FACTOR, stage.name),
        f"Use more {stage.noun}s, so that each has less input.",
    )
    if now is None:
        step = (
            f"Check that {named(Knob.FETCH_BUFFER_SHARE, stage.name)} and {factor_key} are not below their defaults, "
            f"and raise the second. For the values, add {job.engine.commands.describe(Input.SETTINGS)}."
        )
        return Cure(None, (step, more_tasks))
    landed = (raw_bytes, edge.producer.tasks) if raw_bytes and edge.producer.tasks else (0, 0)
    then, steps = _with_default_shares(now, *landed)
    intents: list[Intent] = [*fetch_shares(stage.name, now, then)]

    # The counters are a fact. If the model finds fewer files than they imply, scale its answer up.
    observed_files, modelled_files = segments_for_depth(passes, now.factor), now.land(*landed).files
    files = then.land(*landed).files
    if modelled_files * 2 < observed_files:
        files = math.ceil(observed_files * (files / modelled_files if modelled_files else 1))
    if (factor := factor_for(files, now.factor)) != now.factor and (edge.merge_factor or factor > DEFAULT_FACTOR):
        intents.append(Tune(Knob.MERGE_FACTOR, stage.name, str(factor)))
        gain = "one merge takes all files" if files <= factor else "fewer merges are needed"
        steps.append(f"Set {factor_key} to {factor}, so that {gain}.")
    if files > factor:
        times = math.ceil(files / factor)
        steps.append(f"Each {stage.noun} would still write about {count(files)} files: use {times} times as many.")
        if not intents and (memory := current_memory(job, stage.name)):
            intents.append(MemoryNeed(stage.name, heap_mb=memory.heap_mb * 2))
    confirm = f"The {stage.noun}s spill no more records than they receive."
    return Cure(Remedy(tuple(intents), confirm), tuple(steps) or (more_tasks,))


def _with_default_shares(now: FetchMemory, raw_bytes: float, outputs: int) -> tuple[FetchMemory, list[str]]:
    then, steps = now, []
    if now.buffer_share < FetchMemory.buffer_share - _NEAR_DEFAULT:
        then = replace(then, buffer_share=FetchMemory.buffer_share)
        steps.append(f"Give the shuffle its default 70% of the heap: it has only {size(now.limit_bytes)}.")
    if now.merge_share < FetchMemory.merge_share - _NEAR_DEFAULT:
        then = replace(then, merge_share=FetchMemory.merge_share)
        steps.append(f"Let the shuffle's memory fill to 66% before it is merged to disk, not {now.merge_share:.0%}.")
    roomier = replace(then, single_share=max(then.single_share, FetchMemory.single_share))
    if roomier.land(raw_bytes, outputs).files < then.land(raw_bytes, outputs).files:
        then = roomier
        steps.append(f"Let one fetched output take 25% of the shuffle's memory, not {now.single_share:.0%}.")
    return (then.made_safe() if steps else then), steps
