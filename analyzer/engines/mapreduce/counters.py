"""MapReduce's counters as measures. One definition serves an attempt, a stage and a pasted block of totals."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from analyzer.engines.counter_columns import CounterColumns, measure_lists
from analyzer.engines.mapreduce.names import MAP, REDUCE, ROLES
from analyzer.frames.joined import JoinedJob
from analyzer.limits import MIB
from analyzer.model.measures import MEASURES, Measures
from analyzer.model.stage import Column
from analyzer.patterns import regex

_STAGE_OF = {"MAP": MAP, "REDUCE": REDUCE}
_PEAKS = {kind: [f"{side}_{kind}_MEMORY_BYTES_MAX" for side in _STAGE_OF] for kind in ("PHYSICAL", "VIRTUAL")}
_HIVES_OUTPUT = regex(r"RECORDS_OUT_\d")
_USED = {
    *("MAP_INPUT_RECORDS", "MAP_OUTPUT_RECORDS", "MAP_OUTPUT_BYTES", "MAP_OUTPUT_MATERIALIZED_BYTES", "RECORDS_IN"),
    *("REDUCE_INPUT_RECORDS", "REDUCE_INPUT_GROUPS", "REDUCE_OUTPUT_RECORDS", "REDUCE_SHUFFLE_BYTES"),
    *("COMBINE_INPUT_RECORDS", "COMBINE_OUTPUT_RECORDS", "SPILLED_RECORDS", "SHUFFLED_MAPS", "FAILED_SHUFFLE"),
    *("CPU_MILLISECONDS", "GC_TIME_MILLIS", "PHYSICAL_MEMORY_BYTES", "VIRTUAL_MEMORY_BYTES", "COMMITTED_HEAP_BYTES"),
    "CREATED_FILES",
    *_PEAKS["PHYSICAL"],
    *_PEAKS["VIRTUAL"],
}
# A block of totals adds both sides' together, so it cannot give them to either.
_OF_BOTH_SIDES = ("cpu_s", "gc_s", "spilled_records", "input_spilled_records", "output_spilled_records")
_OF_ONE_SIDE = {MAP: ("written_bytes",), REDUCE: ("combine_input_records", "combine_output_records")}
# The rows that follow the attempts': a stage's own totals, and the job's as that stage would read them.
_TOTAL_ROWS = ((MAP, MAP), (REDUCE, REDUCE), ("total", MAP), ("total", REDUCE))


class Counters:
    def __init__(self, joined: JoinedJob) -> None:
        self._joined = joined
        self._totals: dict[str, dict[str, int]] = {"total": {}, MAP: {}, REDUCE: {}}
        # Hadoop's own groups come last, so that a job's counter of the same name does not replace theirs.
        ordered = sorted(
            joined.counter_totals.items(), key=lambda item: item[0][1].startswith("org.apache.hadoop.mapre")
        )
        for (scope, _, name), value in ordered:
            self._totals.setdefault(scope, {})[name] = value

    def total(self, name: str) -> int | None:
        return self._totals["total"].get(name)

    @cached_property
    def stage_names(self) -> list[str | None]:
        """For each row of the attempts table. Hadoop 1's setup and cleanup tasks are of no stage."""
        return list(map(_STAGE_OF.get, self._joined.tables.attempts["task_type"].to_list()))

    @property
    def of_attempts(self) -> list[list[Any]]:
        return [values[: -len(_TOTAL_ROWS)] for values in self._measures]

    def of_stage(self, name: str, has_reducers: bool) -> Measures:
        own, of_job = self._total_rows[name, name], self._total_rows["total", name]
        unshared = {*MEASURES} - {*_OF_BOTH_SIDES, *_OF_ONE_SIDE[name]} if has_reducers else MEASURES
        return replace(own, **{key: getattr(of_job, key) for key in unshared if getattr(own, key) is None})

    def of_job(self, has_reducers: bool) -> Measures:
        maps, reducers = self._total_rows["total", MAP], self._total_rows["total", REDUCE]
        of_maps = self.of_stage(MAP, has_reducers)
        last = reducers if has_reducers and reducers.output_records is not None else maps
        return replace(
            maps,
            input_bytes=of_maps.input_bytes,
            fetched_bytes=reducers.fetched_bytes,
            fetched_outputs=reducers.fetched_outputs,
            failed_fetches=reducers.failed_fetches,
            output_records=last.output_records if last is reducers or self._joined.status == "SUCCEEDED" else None,
            input_spilled_records=self._total_rows[REDUCE, REDUCE].input_spilled_records,
            output_spilled_records=of_maps.output_spilled_records,
        )

    def task_count(self, name: str) -> int | None:
        """A printed counters block has only the attempts launched, and those lost."""
        stated = self._joined.total_maps if name == MAP else self._joined.total_reduces
        if stated is not None:
            return stated
        launched = self.total(f"TOTAL_LAUNCHED_{ROLES[name]}S")
        if launched is not None:  # Hadoop prints no counter that is zero
            lost = sum(self._totals["total"].get(f"NUM_{fate}_{ROLES[name]}S", 0) for fate in ("FAILED", "KILLED"))
            return max(launched - lost, 1) if launched else 0
        task_ids = self._joined.tables.attempts["task_id"].to_list()
        return (
            len({task_id for task_id, stage in zip(task_ids, self.stage_names, strict=True) if stage == name}) or None
        )

    @cached_property
    def _total_rows(self) -> dict[tuple[str, str], Measures]:
        rows = map(Measures, *(values[-len(_TOTAL_ROWS) :] for values in self._measures))
        return dict(zip(_TOTAL_ROWS, rows, strict=True))

    @cached_property
    def _measures(self) -> list[list[Any]]:
        attempts = self._joined.tables.attempts
        totals = [self._totals[scope] for scope, _ in _TOTAL_ROWS]
        columns = CounterColumns(self._joined.tables.counters, attempts["attempt_id"].to_list(), totals, _is_used)
        is_map = np.array([name == MAP for name in (*self.stage_names, *(side for _, side in _TOTAL_ROWS))])
        is_attempt = np.arange(len(is_map)) < attempts.height
        unfinished = [
            status != "SUCCEEDED" and not revoked
            for status, revoked in zip(attempts["status"].to_list(), attempts["revoked"].to_list(), strict=True)
        ]
        return measure_lists(_measures(columns, is_map, is_attempt), unfinished)


def _is_used(group: str, name: str) -> bool:
    """FILE_BYTES_READ and _WRITTEN count spills, so they are left out."""
    of_files = name.endswith(("BYTES_READ", "BYTES_WRITTEN")) and not name.startswith("FILE_")
    return of_files or name in _USED or bool(_HIVES_OUTPUT.match(name))


def _measures(counters: CounterColumns, is_map: Any, is_attempt: Any) -> dict[str, Column]:
    def by_side(of_maps: Column | float = np.nan, of_reducers: Column | float = np.nan) -> Column:
        return np.where(is_map, of_maps, of_reducers)

    def peak_mb(kind: str) -> Column:
        """A total of the last samples is no peak."""
        sampled = np.where(is_attempt, counters[f"{kind}_MEMORY_BYTES"], np.nan)
        peak: Column = np.fmax(by_side(*map(counters.__getitem__, _PEAKS[kind])), sampled) / MIB
        return np.where(peak > 0, peak, np.nan)  # a node that cannot measure memory reports zero

    # Hive and Pig leave BYTES_READ at zero, and each file system has a counter of its own.
    read = counters.highest([name for name in counters.names if name.endswith("BYTES_READ")])
    # Hive writes its files itself, so Hadoop counts none of those records.
    emitted = by_side(counters["MAP_OUTPUT_RECORDS"], counters["REDUCE_OUTPUT_RECORDS"])
    by_hive = counters.highest(list(filter(_HIVES_OUTPUT.match, counters.names)))
    return {
        "input_bytes": by_side(read, counters["REDUCE_SHUFFLE_BYTES"]),
        # Where Hive reads in batches, Hadoop counts the batches and Hive the rows.
        "input_records": by_side(
            counters.highest(["MAP_INPUT_RECORDS", "RECORDS_IN"]), counters["REDUCE_INPUT_RECORDS"]
        ),
        "input_groups": by_side(of_reducers=counters["REDUCE_INPUT_GROUPS"]),
        "fetched_bytes": by_side(of_reducers=counters["REDUCE_SHUFFLE_BYTES"]),
        "fetched_outputs": by_side(of_reducers=counters["SHUFFLED_MAPS"]),
        "failed_fetches": by_side(of_reducers=counters["FAILED_SHUFFLE"]),
        "input_spilled_records": by_side(of_reducers=counters["SPILLED_RECORDS"]),
        "output_records": np.where((emitted == 0) & (counters["CREATED_FILES"] > 0), by_hive, emitted),
        "output_bytes": by_side(counters["MAP_OUTPUT_BYTES"]),
        "combine_input_records": counters["COMBINE_INPUT_RECORDS"],
        "combine_output_records": counters["COMBINE_OUTPUT_RECORDS"],
        "sent_bytes": by_side(counters["MAP_OUTPUT_MATERIALIZED_BYTES"]),
        "output_spilled_records": by_side(counters["SPILLED_RECORDS"]),
        "spilled_records": counters["SPILLED_RECORDS"],
        "written_bytes": counters.highest([name for name in counters.names if name.endswith("BYTES_WRITTEN")]),
        "cpu_s": counters["CPU_MILLISECONDS"] / 1000,
        "gc_s": counters["GC_TIME_MILLIS"] / 1000,
        "peak_memory_mb": peak_mb("PHYSICAL"),
        "peak_virtual_mb": peak_mb("VIRTUAL"),
        "committed_heap_mb": np.where(is_attempt, counters["COMMITTED_HEAP_BYTES"] / MIB, np.nan),
    }
