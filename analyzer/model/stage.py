"""A job is a graph of stages: MapReduce's two, or one for each vertex of a Tez DAG."""

from dataclasses import field
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.frames.settings import Setting
from analyzer.frozen import mutable
from analyzer.mechanics.fetch_memory import FetchMemory
from analyzer.mechanics.sort_buffer import SortBuffer
from analyzer.model.attempt import Attempt
from analyzer.model.file_input import FileInput
from analyzer.model.jvm import Jvm
from analyzer.model.measures import Measures

Column = NDArray[np.float64]


class Movement(StrEnum):
    PARTITIONED = "partitioned"
    BROADCAST = "broadcast"  # every consumer reads everything
    ONE_TO_ONE = "one-to-one"


@mutable(eq=False, kw_only=True)
class Edge:
    """What the input does not show is None. A default counts only if the job's whole settings were read."""

    producer: "Stage"
    consumer: "Stage"
    movement: Movement = Movement.PARTITIONED
    sorted: bool = True
    whole: bool = True  # false for a broadcast of which each consumer reads only some buckets
    sort_buffer: SortBuffer | None = None  # the producer's
    fetch_memory: FetchMemory | None = None  # the consumer's
    merge_factor: int | None = None
    compressed: bool | None = None
    codec: str | None = None  # its class's simple name
    slow_start: float | None = None  # the share of producers that must end before a consumer starts
    parallel_copies: int | None = None
    partitioner: str | None = None  # its class's simple name
    groups_are_keys: bool = True  # false where `input_groups` counts something else, as in a Hive join

    @property
    def raw_bytes(self) -> float | None:
        """All that crossed it, after any combiner and before any compression."""
        if self.consumer.totals.fetched_raw_bytes is not None and len(self.consumer.inputs) == 1:
            return self.consumer.totals.fetched_raw_bytes
        totals = self.producer.totals
        if not totals.output_bytes or not totals.output_records or totals.sent_records is None:
            return None
        return totals.sent_records * (totals.output_bytes / totals.output_records + FRAMING_BYTES_PER_RECORD)

    @property
    def expansion(self) -> float:
        """Bytes in a consumer's memory for each byte that it fetched; 1 where nothing shows compression."""
        raw, sent = self.raw_bytes, self.producer.totals.sent_bytes
        return max(raw / sent, 1) if raw and sent else 1


FRAMING_BYTES_PER_RECORD = 2  # IFile writes two lengths before each record


@mutable(eq=False, kw_only=True)
class Stage:
    name: str  # map, reduce, or the vertex's
    noun: str  # one of its tasks, in a sentence: "map", "reducer", "Reducer 2 task"
    tasks: int | None
    attempts: list[Attempt] = field(default_factory=list)  # in order of ID
    winners: list[Attempt] = field(default_factory=list)  # of each finished task, the one whose output counts
    totals: Measures = field(default_factory=Measures)  # of the winners; a pasted counters block fills only these
    launched: int | None = None  # attempts
    task_s: float | None = None  # of all attempts, failed and killed ones too
    jvm: Jvm = field(default_factory=Jvm)
    files: FileInput | None = None  # None for a stage that only edges feed
    output_format: Setting | None = None  # of a stage that writes the job's output, where an input states it
    speculation: bool | None = None
    planned_tasks: int | None = None  # where the engine lowered their number as the job ran
    running_tasks: int | None = None  # when it was last seen, where the engine tallies them
    opened_at: int | None = None  # when its splits were made, where it had to wait for that
    ready_at: int | None = None  # when the last of its producers ended, or was last seen running
    inputs: list[Edge] = field(default_factory=list)
    outputs: list[Edge] = field(default_factory=list)
    _columns: dict[str, Column] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"Stage({self.name!r})"

    @property
    def partitioned_inputs(self) -> list[Edge]:
        return [edge for edge in self.inputs if edge.movement is Movement.PARTITIONED]

    @property
    def sorted_output(self) -> Edge | None:
        return next((edge for edge in self.outputs if edge.sorted), None)

    @cached_property
    def upstream(self) -> frozenset[str]:
        """The names of all stages that feed it, however indirectly."""
        return frozenset().union(*({edge.producer.name, *edge.producer.upstream} for edge in self.inputs))

    def column(self, name: str) -> Column:
        """An attribute of `Attempt` for each of `winners`, with NaN where it is unknown. Screen large stages so."""
        if name not in self._columns:
            self._columns[name] = np.fromiter(map(attrgetter(name), self.winners), np.float64, len(self.winners))
        return self._columns[name]

    def typical(self, name: str) -> float | None:
        return typical(self.column(name))

    def where(self, chosen: NDArray[np.bool_]) -> list[Attempt]:
        """The winners that a comparison of columns picks."""
        return [self.winners[index] for index in np.flatnonzero(chosen).tolist()]


def middle(column: NDArray[Any]) -> float:
    """As `np.median`, which takes ten times as long on a small job. NaN if any value is."""
    ordered, size = np.sort(column), len(column)
    return float(ordered[(size - 1) // 2] + ordered[size // 2]) / 2 if ordered[-1] == ordered[-1] else np.nan


def or_zero(column: Column) -> Column:
    """For a time to take off another, or a size to add."""
    return np.where(np.isnan(column), 0, column)


def typical(column: Column) -> float | None:
    """The lower median of the known values, so that of two tasks the smaller stands for the ordinary one."""
    known = column[~np.isnan(column)]
    known.sort()
    return float(known[(len(known) - 1) // 2]) if len(known) else None
