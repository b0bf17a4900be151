"""The figures that the gate weighs, alike for the run at hand and for those of a baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, field, replace

from analyzer.diagnosis.result import Diagnosis
from analyzer.frozen import frozen
from analyzer.gate.result import QUEUE_RULE
from analyzer.model.measures import Work
from analyzer.recurring import recurring_name
from analyzer.runs import FindingSummary, known_sum, summarise_findings
from analyzer.units import seconds_between


@frozen(kw_only=True)
class Sample:
    name: str | None
    label: str | None  # its value of the `match_by` setting
    series: str | None = None  # None in a report from before queries were matched by their text
    recurring: str | None = None
    step: str | None = None
    reads_steps: bool = False  # its input is, at least in part, what earlier jobs of its query wrote
    engine: str = "mapreduce"
    submit_time: int | None = None
    finish_time: int | None = None
    elapsed_s: float | None
    queue_wait_s: float | None
    gb_hours: float | None
    work: Work
    counters: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    findings: tuple[FindingSummary, ...]

    @classmethod
    def of(cls, diagnosis: Diagnosis, label: str | None) -> "Sample":
        return cls(
            name=diagnosis.name,
            label=label,
            series=diagnosis.series,
            recurring=diagnosis.recurring,
            step=diagnosis.step.name if diagnosis.step else None,
            reads_steps=bool(diagnosis.step and diagnosis.step.intermediate_inputs),
            engine=diagnosis.engine,
            submit_time=diagnosis.submit_time,
            finish_time=diagnosis.finish_time,
            elapsed_s=diagnosis.elapsed_s,
            queue_wait_s=diagnosis.queue_wait_s,
            gb_hours=diagnosis.gb_hours_used,
            work=diagnosis.work,
            counters=diagnosis.counters,
            findings=summarise_findings(diagnosis),
        )

    @classmethod
    def of_query(cls, jobs: Sequence["Sample"]) -> "Sample":
        """Only what it read of tables is its input: more data between its jobs is no excuse."""
        work = Work(*(known_sum(values) for values in zip(*(astuple(job.work) for job in jobs), strict=True)))
        first_hand = [job.work for job in jobs if not job.reads_steps]
        began = min(filter(None, (job.submit_time for job in jobs)), default=None)
        ended = max(filter(None, (job.finish_time for job in jobs)), default=None)
        return cls(
            name=jobs[0].name,
            label=jobs[0].label,
            recurring=jobs[0].recurring,
            elapsed_s=seconds_between(began, ended),
            queue_wait_s=known_sum(job.queue_wait_s for job in jobs),
            gb_hours=known_sum(job.gb_hours for job in jobs),
            work=replace(
                work,
                input_bytes=known_sum(own.input_bytes for own in first_hand),
                input_records=known_sum(own.input_records for own in first_hand),
            ),
            findings=tuple(finding for job in jobs for finding in job.findings),
        )

    @property
    def identities(self) -> tuple[str, str]:
        """What it is matched by: first as reports record it now, then as older ones did."""
        older = self.label or recurring_name(self.name) or "(no name)"
        if self.label:
            return " ".join(filter(None, [self.label, self.step])), older
        return self.series or older, older

    @property
    def query_identity(self) -> str | None:
        return self.label or self.recurring

    def own_elapsed_s(self, *, less_queue: bool, less_cluster: bool) -> float | None:
        if self.elapsed_s is None:
            return None
        queued = (self.queue_wait_s or 0) if less_queue else 0
        # A wait for the queue is the cluster's doing too, and must come off only once.
        of_cluster = self._of_cluster(less_cluster)
        waits = [finding.seconds_lost or 0 for finding in of_cluster if finding.rule == QUEUE_RULE]
        faults = [finding.seconds_lost or 0 for finding in of_cluster if finding.rule != QUEUE_RULE]
        return max(self.elapsed_s - max([queued, *waits]) - sum(faults), 0)

    def own_gb_hours(self, *, less_cluster: bool) -> float | None:
        if self.gb_hours is None:
            return None
        return max(self.gb_hours - sum(finding.gb_hours_wasted or 0 for finding in self._of_cluster(less_cluster)), 0)

    def _of_cluster(self, wanted: bool) -> list[FindingSummary]:
        return [
            finding for finding in self.findings if wanted and finding.owner == "cluster" and not finding.symptom_of
        ]
