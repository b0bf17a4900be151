"""Pass, fail, or refuse to say. Whatever could hide a fault is never a pass."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from analyzer.config.settings import Config, JobSettings
from analyzer.diagnosis.result import SEVERITIES, Diagnosis, Finding, Report, Severity
from analyzer.engines import ENGINES
from analyzer.frames.joined import ENDED, FAILED
from analyzer.frames.tables import InputStatus
from analyzer.gate.result import QUEUE_RULE, GateResult, JobResult, Judgement, Standing, Weighed
from analyzer.units import counted

if TYPE_CHECKING:
    from analyzer.gate.baseline import Baseline


def judge(
    report: Report,
    config: Config,
    baseline: "Baseline | None" = None,
    labels: Sequence[str | None] | None = None,
    named: Collection[str] = (),
    stated_failures: Mapping[str | None, str] | None = None,
) -> GateResult:
    """`labels` holds each job's value of `config.match_by`, and `named` the inputs as the user gave them.

    `stated_failures` holds, by job, what an input says went wrong that the job's own status does not show.
    """
    enforced = bool(config.fail_on or baseline or config.has_budgets or config.expect_jobs or config.require)
    # Asking for budgets or evidence alone does not make findings fail.
    level = config.fail_on or ("warning" if baseline or not enforced else None)
    weighed = [Weighed()] * len(report.jobs)
    if baseline or config.has_budgets:
        from analyzer.gate.figures import weigh  # a plain report starts sooner without it

        weighed = weigh(report, labels or [None] * len(report.jobs), baseline, config)
    jobs = list(zip(report.jobs, weighed, strict=True))
    present = {figures.identity for job, figures in jobs if not _is_stray(job, report)}
    return GateResult(
        enforced=enforced,
        fail_on=level,
        jobs=tuple(
            JobResult(
                job.job_id,
                job.name,
                (
                    *_of_job(job, report, figures, level, config),
                    *figures.of_query,
                    *_of_stated_failure(job, stated_failures or {}),
                ),
            )
            for job, figures in jobs
        ),
        judgements=tuple(_of_inputs(report, config, named)),
        not_in_baseline=tuple(sorted(present - baseline.runs.keys())) if baseline else (),
        only_in_baseline=tuple(sorted(baseline.runs.keys() - present)) if baseline else (),
    )


def still_arriving(report: Report, config: Config, named: Collection[str] = ()) -> bool:
    """Something is missing that reading the inputs again could bring."""
    jobs = [job for job in report.jobs if not _is_stray(job, report)]
    return (
        not report.jobs
        or any(_of_inputs(report, config, named))
        or any(job.partial or any(_of_required(job, config)) for job in jobs)
        or any(job.status not in ENDED and _is_job(job, report) for job in jobs)
    )


def is_lost(status: InputStatus, named: Collection[str]) -> bool:
    """An unrelated or empty file is no loss, even if named: a shell pattern names those too, but never a URL or `-`."""
    if status.outcome == "ignored":
        return status.path in named and (status.path == "stdin" or "://" in status.path)
    return status.outcome != "read"


def _of_inputs(report: Report, config: Config, named: Collection[str]) -> Iterator[Judgement]:
    for status in report.inputs:
        if is_lost(status, named):
            yield Judgement("input", "unknown", f"{status.path}: {status.reason or status.outcome}", path=status.path)
    found = sum(not _is_stray(job, report) for job in report.jobs)
    if found < (config.expect_jobs or 0):
        expected = counted(config.expect_jobs or 0, "job")
        yield Judgement("expect-jobs", "unknown", f"Expected {expected}, and found {found:,}.")


def _of_job(
    job: Diagnosis, report: Report, figures: Weighed, level: Severity | None, config: Config
) -> tuple[Judgement, ...]:
    settings = config.for_job(job.name)
    judgements = [
        Judgement(finding.rule, *_of_finding(finding, settings, config, figures), finding=place)
        for place, finding in enumerate(job.findings)
        if level and SEVERITIES.index(finding.severity) >= SEVERITIES.index(level)
    ]
    if _is_stray(job, report):
        return tuple(judgements)
    judgements += figures.own
    if _is_job(job, report):
        judgements += _of_status(job, config, any(judgement.standing == "failed" for judgement in judgements))
    judgements += [
        Judgement(rule, "unknown", f"{rule} crashed: {check.reason}")
        for rule, check in job.checks.items()
        if check.outcome == "crashed"
    ]
    return (*judgements, *_of_required(job, config))


def _of_finding(finding: Finding, settings: JobSettings, config: Config, figures: Weighed) -> tuple[Standing, str]:
    if {finding.rule, f"{finding.rule}/{finding.cause}"} & settings.allow:
        return "excused", "allowed by the settings"
    if config.ignore_queue and finding.rule == QUEUE_RULE:
        return "excused", "time in the queue is ignored"
    if config.ignore_cluster and finding.owner == "cluster":
        return "excused", "the cluster's faults are ignored"
    return figures.precedent.standing_of(finding) if figures.precedent else ("failed", f"rated {finding.severity}")


def _of_status(job: Diagnosis, config: Config, already_failed: bool) -> Iterator[Judgement]:
    if job.partial:
        yield Judgement("status", "unknown", "Part of the job's record is lost, so a fault could be missed.")
    elif already_failed:
        return
    elif job.status not in ENDED:
        yield Judgement("status", "unknown", "The job was not seen to end. --wait allows for a late history.")
    elif job.status in FAILED and config.ignore_cluster and job.root and job.root.owner == "cluster":
        yield Judgement("status", "unknown", f"The job ended {job.status} by the cluster's fault: run it again.")
    elif job.status in FAILED:
        yield Judgement("status", "failed", f"The job ended {job.status}.")
    elif job.engine not in ENGINES:
        yield Judgement("status", "unknown", f"This is {job.engine.title()} output, which no rule can judge.")


def _of_stated_failure(job: Diagnosis, stated_failures: Mapping[str | None, str]) -> Iterator[Judgement]:
    if job.status not in FAILED and job.job_id in stated_failures:
        yield Judgement("status", "failed", stated_failures[job.job_id])


def _of_required(job: Diagnosis, config: Config) -> Iterator[Judgement]:
    # Turning a rule off for some jobs is a decision, not missing evidence.
    for rule in sorted(config.require - config.for_job(job.name).disable):
        if (check := job.checks[rule]).outcome == "skipped":
            yield Judgement(rule, "unknown", f"{rule} is required, but was skipped: {check.reason}")


def _is_job(job: Diagnosis, report: Report) -> bool:
    """A site's settings, checked on their own, are no job and have no end."""
    return job.job_id is not None or any(
        status.kind != "conf" for status in report.inputs if status.path in job.sources
    )


def _is_stray(job: Diagnosis, report: Report) -> bool:
    """Lines beside real jobs that tell of no job of their own. Only their findings count."""
    return job.job_id is None and job.status == "UNKNOWN" and len(report.jobs) > 1
