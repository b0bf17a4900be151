"""All the jobs of one query, script or workflow as one run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from analyzer.queries.course import course_of
from analyzer.runs import PHASES, RunSummary, StepSummary, known_sum
from analyzer.runs.settings import value_in

_ADDED = (
    *("queue_wait_s", "first_task_wait_s", "gb_hours_used", "gb_hours_wasted", "gb_hours_idle", "failed_attempts"),
    *("maps", "reduces", "map_task_s", "reduce_task_s", "cpu_s", "gc_s", "map_output_records", "map_output_bytes"),
    *("combine_input_records", "map_sent_records", "spilled_records", "shuffle_bytes", "reduce_input_records"),
)


def by_query(runs: Iterable[RunSummary]) -> list[list[RunSummary]]:
    """The jobs of each query together, and any other job alone, in order of first appearance."""
    groups: dict[object, list[RunSummary]] = {}
    for place, run in enumerate(runs):
        groups.setdefault((run.step.kind, run.step.query_id) if run.step else place, []).append(run)
    return list(groups.values())


def whole_query(jobs: Sequence[RunSummary]) -> RunSummary:
    """It has the ID and root cause of the job to look at first. One job stands for itself."""
    if len(jobs) == 1:
        return jobs[0]
    course = course_of(jobs)
    runs = course.runs
    working = [run for run in runs if not (run.step and run.step.launcher)] or runs
    named = list(zip(_step_names(runs), runs, strict=True))
    return replace(
        course.worst,
        **_added(runs, working),
        name=next((run.step.query_name for run in runs if run.step and run.step.query_name), course.worst.name),
        series=course.worst.recurring,
        status=course.status,
        submit_time=runs[0].submit_time,
        finish_time=max(filter(None, (run.finish_time for run in runs)), default=None),
        elapsed_s=course.elapsed_s,
        seconds_lost=course.seconds_lost,
        verdict=_verdict(named, course.worst),
        healthy=all(run.healthy for run in runs),
        partial=course.complete is False or any(run.partial for run in runs),
        findings=tuple(finding for run in runs for finding in run.findings),
        checked=tuple(dict.fromkeys(rule for run in runs for rule in run.checked)),
        output_records=working[-1].output_records,
        compression_ratio=_compression_ratio(runs),
        settings=query_settings([run.settings for run in working if run.settings is not None]),
        counters=_counters(runs),
        memory=tuple(use for run in runs for use in run.memory),
        steps=tuple(StepSummary(name, run.job_id, run.elapsed_s) for name, run in named),
        stages=tuple(
            replace(stage, name=f"{name} {stage.name}", noun=f"{name} {stage.noun}")
            for name, run in named
            for stage in run.stages
        ),
        map_phase_s=None,
        maps_at_once=None,
    )


def _added(runs: Sequence[RunSummary], working: Sequence[RunSummary]) -> dict[str, Any]:
    reading_tables = [run for run in working if not (run.step and run.step.intermediate_inputs)]
    among = dict.fromkeys(_ADDED, runs) | dict.fromkeys(("input_bytes", "input_records"), reading_tables)
    phase_s = {phase: s for phase in PHASES if (s := known_sum(run.phase_s.get(phase) for run in working)) is not None}
    return {name: known_sum(getattr(run, name) for run in own) for name, own in among.items()} | {"phase_s": phase_s}


def _verdict(named: Sequence[tuple[str, RunSummary]], worst: RunSummary) -> str:
    if all(run.healthy for _, run in named):
        return f"All {len(named):,} of its jobs are healthy."
    return next(f"{name}: {run.verdict}" for name, run in named if run is worst)


def _step_names(runs: Sequence[RunSummary]) -> list[str]:
    """A step that ran again, or has no name, is numbered."""
    seen: Counter[str] = Counter()
    names = []
    for run in runs:
        name = f"{run.step.name or 'job'}{' launcher' * run.step.launcher}" if run.step else "job"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names


def _compression_ratio(runs: Sequence[RunSummary]) -> float | None:
    sent = [(run.compression_ratio, run.shuffle_bytes) for run in runs if run.compression_ratio and run.shuffle_bytes]
    return sum(ratio * size for ratio, size in sent) / sum(size for _, size in sent) if sent else None


def query_settings(of_steps: Sequence[Mapping[str, str]]) -> dict[str, str] | None:
    """Where the steps differ, the value lists each one's, in order."""
    if not of_steps:
        return None
    merged = dict(of_steps[0])
    for key in {key for settings in of_steps[1:] for key, _ in settings.items() ^ of_steps[0].items()}:
        merged[key] = ", ".join(dict.fromkeys(filter(None, (value_in(settings, key) for settings in of_steps))))
    return merged


def _counters(runs: Sequence[RunSummary]) -> dict[str, dict[str, int]]:
    totals: dict[str, dict[str, int]] = {}
    for run in runs:
        for group, names in run.counters.items():
            of_group = totals.setdefault(group, {})
            for name, value in names.items():
                before = of_group.get(name, 0)
                of_group[name] = max(before, value) if name.endswith("_MAX") else before + value
    return totals
