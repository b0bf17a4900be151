"""The rows of the table of figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter

from analyzer.comparison.result import Measure, Unit
from analyzer.diagnosis.result import StageSummary
from analyzer.runs import PHASES, RunSummary
from analyzer.units import seconds_between

BY_JOB, BY_STAGE = "Time by job", "Time by stage"
MOST_STAGES = 20


def _combiner_ratio(run: RunSummary) -> float | None:
    if run.combine_input_records and run.map_output_records and run.map_sent_records:
        return run.map_output_records / run.map_sent_records
    return None


def _phase(name: str) -> Callable[[RunSummary], float | None]:
    return lambda run: run.phase_s.get(name)


_DERIVED = {"combiner_ratio": _combiner_ratio} | {f"{phase}_phase_s": _phase(phase) for phase in PHASES}

# Key, title, unit, and whether less is better.
_ROWS: dict[str, list[tuple[str, str, Unit, bool]]] = {
    "Time": [
        ("elapsed_s", "Elapsed", "seconds", True),
        ("queue_wait_s", "In the queue", "seconds", False),
        ("seconds_lost", "Lost", "seconds", True),
        ("map_task_s", "All maps", "seconds", True),
        ("reduce_task_s", "All reducers", "seconds", True),
        ("cpu_s", "CPU", "seconds", True),
        ("gc_s", "GC", "seconds", True),
    ],
    "Time by phase": [(f"{phase}_phase_s", phase.capitalize(), "seconds", True) for phase in PHASES],
    "Data": [
        ("input_bytes", "Input", "bytes", False),
        ("input_records", "Input records", "count", False),
        ("map_output_records", "Map output records", "count", False),
        ("map_output_bytes", "Map output", "bytes", False),
        ("combiner_ratio", "Combiner ratio", "ratio", False),
        ("spilled_records", "Spilled records", "count", True),
        ("shuffle_bytes", "Shuffle", "bytes", True),
        ("compression_ratio", "Compression ratio", "ratio", False),
        ("output_records", "Output records", "count", False),
    ],
    "Cost": [
        ("maps", "Maps", "count", False),
        ("reduces", "Reducers", "count", False),
        ("failed_attempts", "Failed attempts", "count", True),
        ("gb_hours_used", "Memory held", "gb_hours", True),
        ("gb_hours_wasted", "Memory wasted", "gb_hours", True),
    ],
}
_STAGE_ROWS: list[tuple[str, str, Unit, Callable[[StageSummary], float | None], bool]] = [
    ("stage_s", BY_STAGE, "seconds", lambda stage: seconds_between(stage.start_time, stage.finish_time), True),
    ("tasks", "Tasks by stage", "count", attrgetter("tasks"), False),
    ("cpu_utilisation", "CPU utilisation", "share", attrgetter("cpu_utilisation"), False),
]


def measures_of(runs: Sequence[RunSummary]) -> tuple[Measure, ...]:
    measures = (
        Measure(key, title, group, unit, tuple(map(_DERIVED.get(key) or attrgetter(key), runs)), lower_is_better)
        for group, rows in _ROWS.items()
        for key, title, unit, lower_is_better in rows
    )
    everything = (*measures, *_of_steps(runs), *_of_stages(runs))
    return tuple(measure for measure in everything if any(value is not None for value in measure.values))


def _of_steps(runs: Sequence[RunSummary]) -> Iterator[Measure]:
    """A query's jobs are matched by their name in its plan."""
    times = [{step.name: step.elapsed_s for step in run.steps} for run in runs]
    for name in _longest(times):
        yield Measure(f"step_s:{name}", name, BY_JOB, "seconds", tuple(of_run.get(name) for of_run in times), True)


def _of_stages(runs: Sequence[RunSummary]) -> Iterator[Measure]:
    by_name = [{stage.name: stage for stage in run.stages} for run in runs]
    names = _longest([{stage.name: stage.task_s for stage in run.stages} for run in runs])
    # With one stage that reads files and one that does not, the job's own rows have said the rest.
    rows = _STAGE_ROWS if len(names) > 2 else _STAGE_ROWS[-1:]
    for key, group, unit, of_stage, lower_is_better in rows:
        for name in names:
            values = tuple(of_stage(stages[name]) if name in stages else None for stages in by_name)
            yield Measure(f"{key}:{name}", name, group, unit, values, lower_is_better)


def _longest(times: Sequence[Mapping[str, float | None]]) -> list[str]:
    """In the order in which they ran."""
    names = list(dict.fromkeys(name for of_run in times for name in of_run))
    by_time = sorted(names, key=lambda name: -max(filter(None, (of_run.get(name) for of_run in times)), default=0))
    return [name for name in names if name in by_time[:MOST_STAGES]]
