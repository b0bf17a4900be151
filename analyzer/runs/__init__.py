"""One run of a job in a few kilobytes: what gates, comparisons and fleets keep once the job is released."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field, replace
from typing import TypeVar

import numpy as np

from analyzer.diagnosis.result import Diagnosis, Finding, Severity, StageSummary
from analyzer.frames.join.clocks import if_dated
from analyzer.frozen import frozen
from analyzer.model.job import Job
from analyzer.model.query import QueryStep
from analyzer.model.stage import Column, Edge, Movement, Stage, or_zero
from analyzer.runs.hosts import HostWork, first_task_wait_s, host_work, scan_phase
from analyzer.runs.memory import MemoryUse, memory_use
from analyzer.runs.settings import chosen_settings

Number = TypeVar("Number", int, float)
PHASES = ("map", "sort", "copy", "merge", "reduce")


@frozen(kw_only=True)
class FindingSummary:
    rule: str
    cause: str | None
    severity: Severity
    owner: str
    summary: str
    stage: str | None = None
    hint: bool = False
    hosts: tuple[str, ...] = ()
    seconds_lost: float | None = None
    gb_hours_wasted: float | None = None
    first_seen: int | None = None
    next_step: str | None = None  # the first of them
    symptom_of: str | None = None  # the rule that it follows from; None for an independent cause


@frozen
class StepSummary:
    name: str
    job_id: str | None
    elapsed_s: float | None


@frozen(kw_only=True)
class RunSummary:
    """What an input does not say is None. Maps are the tasks that read files, and reducers all the others."""

    job_id: str | None = None
    name: str | None = None
    series: str = ""  # the same for every run of a recurring job, or of one step of a query
    recurring: str = ""  # the same for all steps of all runs of a query too
    engine: str = "mapreduce"
    submitter: str | None = None
    user: str | None = None
    queue: str | None = None
    status: str = "UNKNOWN"
    source: str = ""
    submit_time: int | None = None
    finish_time: int | None = None
    elapsed_s: float | None = None
    queue_wait_s: float | None = None
    gb_hours_used: float | None = None
    seconds_lost: float | None = None
    gb_hours_wasted: float | None = None
    gb_hours_idle: float | None = None

    verdict: str = ""
    healthy: bool = False
    partial: bool = False
    root_cause: str | None = None
    findings: tuple[FindingSummary, ...] = ()  # each cause, worst first, followed by its symptoms
    checked: tuple[str, ...] = ()  # the rules that had the evidence to run

    maps: int | None = None
    reduces: int | None = None
    failed_attempts: int | None = None
    phase_s: Mapping[str, float] = field(default_factory=dict)  # by `PHASES`, summed over the attempts that counted
    map_task_s: float | None = None  # summed over every attempt
    reduce_task_s: float | None = None
    cpu_s: float | None = None
    gc_s: float | None = None
    input_bytes: int | None = None
    input_records: int | None = None
    map_output_records: int | None = None
    map_sent_records: int | None = None  # what their combiner left of those
    map_output_bytes: int | None = None
    compression_ratio: float | None = None
    combine_input_records: int | None = None
    spilled_records: int | None = None
    shuffle_bytes: int | None = None
    reduce_input_records: int | None = None
    output_records: int | None = None

    settings: Mapping[str, str] | None = None  # those that differ from Hadoop's defaults
    counters: Mapping[str, Mapping[str, int]] = field(default_factory=dict)  # by group and name
    memory: tuple[MemoryUse, ...] = ()
    step: QueryStep | None = None  # without its SQL
    steps: tuple[StepSummary, ...] = ()  # only where it stands for all the jobs of a query
    stages: tuple[StageSummary, ...] = ()
    hosts: tuple[HostWork, ...] = ()
    first_task_wait_s: float | None = None
    map_phase_s: float | None = None
    maps_at_once: int | None = None

    @property
    def ended_at(self) -> int:
        """For ordering and periods: a job with no time at all is older than any."""
        return self.finish_time or self.submit_time or 0

    @property
    def causes(self) -> list[FindingSummary]:
        """The findings that share out the job's losses."""
        return [finding for finding in self.findings if finding.symptom_of is None and not finding.hint]


def summarise(job: Job, diagnosis: Diagnosis) -> RunSummary:
    totals = job.engine.totals
    maps, reducers = ([stage for stage in job.stages if bool(stage.files) == reads] for reads in (True, False))
    senders = [stage for stage in maps if stage.outputs] or maps
    map_phase_s, maps_at_once = scan_phase(job)
    return RunSummary(
        job_id=job.job_id,
        name=job.name,
        series=diagnosis.series,
        recurring=diagnosis.recurring,
        engine=diagnosis.engine,
        submitter=diagnosis.submitter,
        user=job.user,
        queue=job.queue,
        status=diagnosis.status,
        source=job.source,
        submit_time=if_dated(diagnosis.submit_time),
        finish_time=if_dated(diagnosis.finish_time),
        elapsed_s=diagnosis.elapsed_s,
        queue_wait_s=diagnosis.queue_wait_s,
        gb_hours_used=diagnosis.gb_hours_used,
        seconds_lost=diagnosis.seconds_lost,
        gb_hours_wasted=diagnosis.gb_hours_wasted,
        gb_hours_idle=diagnosis.gb_hours_idle,
        verdict=diagnosis.verdict,
        healthy=diagnosis.healthy,
        partial=diagnosis.partial,
        root_cause=diagnosis.root_cause,
        findings=summarise_findings(diagnosis),
        checked=tuple(rule for rule, check in diagnosis.checks.items() if check.outcome in ("finding", "clean")),
        maps=known_sum(stage.tasks for stage in maps),
        reduces=known_sum(stage.tasks for stage in reducers) if reducers or not maps else 0,
        failed_attempts=sum(attempt.status == "FAILED" for attempt in job.attempts) if job.attempts else None,
        phase_s=_phase_seconds(job.stages),
        map_task_s=known_sum(stage.task_s for stage in maps),
        reduce_task_s=known_sum(stage.task_s for stage in reducers),
        cpu_s=totals.cpu_s,
        gc_s=totals.gc_s,
        input_bytes=totals.input_bytes,
        input_records=totals.input_records,
        map_output_records=known_sum(stage.totals.output_records for stage in senders),
        map_sent_records=known_sum(stage.totals.sent_records for stage in senders),
        map_output_bytes=known_sum(stage.totals.output_bytes for stage in senders),
        compression_ratio=_compression_ratio(job.edges),
        combine_input_records=totals.combine_input_records,
        spilled_records=totals.spilled_records,
        shuffle_bytes=totals.fetched_bytes,
        reduce_input_records=known_sum(stage.totals.input_records for stage in reducers),
        output_records=totals.output_records,
        settings=chosen_settings(job),
        counters=diagnosis.counters,
        memory=memory_use(job, diagnosis),
        step=diagnosis.step and replace(diagnosis.step, sql=None),
        stages=diagnosis.stages,
        hosts=host_work(job, diagnosis),
        first_task_wait_s=first_task_wait_s(job),
        map_phase_s=map_phase_s,
        maps_at_once=maps_at_once,
    )


def summarise_findings(diagnosis: Diagnosis) -> tuple[FindingSummary, ...]:
    return tuple(
        _brief(each, None if each is cause else cause.rule)
        for cause in diagnosis.findings
        for each in (cause, *cause.symptoms)
    )


def _brief(finding: Finding, symptom_of: str | None) -> FindingSummary:
    return FindingSummary(
        rule=finding.rule,
        cause=finding.cause,
        severity=finding.severity,
        owner=finding.owner,
        summary=finding.summary,
        stage=finding.stage,
        hint=finding.hint,
        hosts=finding.hosts,
        seconds_lost=finding.seconds_lost,
        gb_hours_wasted=finding.gb_hours_wasted,
        first_seen=if_dated(finding.first_seen),
        next_step=next(iter(finding.next_steps), None),
        symptom_of=symptom_of,
    )


def _phase_seconds(stages: Sequence[Stage]) -> dict[str, float]:
    """A vertex that reads files copies too, if it is sent a broadcast."""
    columns: dict[str, list[Column]] = {phase: [] for phase in PHASES}
    for stage in stages:
        fetches = ("copy", "merge") if stage.inputs or not stage.files else ()
        own = {phase: stage.column(f"{phase}_s") for phase in ("sort", *fetches)}
        rest_s = stage.column("duration_s") - sum(map(or_zero, own.values()))
        own |= {"map": rest_s} if stage.files else {"reduce": stage.column("process_s")}
        for phase, column in own.items():
            columns[phase].append(column[~np.isnan(column)])
    known = {phase: np.concatenate([[], *of_phase]) for phase, of_phase in columns.items()}
    return {phase: round(float(seconds.clip(min=0).sum()), 3) for phase, seconds in known.items() if len(seconds)}


def _compression_ratio(edges: Sequence[Edge]) -> float | None:
    """A producer's counters sum its edges, and count a broadcast once however many tasks fetch it."""
    plain = (edge for edge in edges if len(edge.producer.outputs) == 1 and edge.movement is not Movement.BROADCAST)
    sizes = [(raw, sent) for edge in plain if (raw := edge.raw_bytes) and (sent := edge.producer.totals.sent_bytes)]
    return sum(raw for raw, _ in sizes) / sum(sent for _, sent in sizes) if sizes else None


def known_sum(values: Iterable[Number | None]) -> Number | None:
    known = [value for value in values if value is not None]
    return round(sum(known), 3) if known else None
