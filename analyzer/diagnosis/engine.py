"""From a job to its diagnosis."""

from collections.abc import Sequence

from analyzer.detectors.rule import Impact, Observation
from analyzer.diagnosis.account import account_of
from analyzer.diagnosis.checks import Ruling
from analyzer.diagnosis.folding import FindingNode, fold
from analyzer.diagnosis.outlook import outlook_of
from analyzer.diagnosis.policy import Policy
from analyzer.diagnosis.ranking import findings_of
from analyzer.diagnosis.result import Diagnosis
from analyzer.diagnosis.stages import summary_of
from analyzer.diagnosis.verdict import fetch_next, is_healthy, verdict_of
from analyzer.model.job import Job
from analyzer.model.measures import Work
from analyzer.schedule.replay import replayed


def diagnose(job: Job, policy: Policy, rulings: Sequence[Ruling]) -> Diagnosis:
    """`rulings` are those of `run_rules`."""
    found = [(rule, observation) for rule, observations, _ in rulings for observation in observations]
    checks = {rule: check for rule, _, check in rulings}
    observations = [observation for _, observation in found]
    causes = fold(job, [FindingNode(rule, observation) for rule, observation in found])
    account = account_of(job, findings_of(job, causes, policy.severity), observations)
    loud = [finding for finding in account.findings if finding.severity != "info"]
    root = loud[0] if loud else None
    healthy = is_healthy(job, root, checks)
    critical_path = schedule.critical_path if (schedule := replayed(job)) else ()
    critical_stages = {job.stage_of(attempt_id) for attempt_id in critical_path}
    counters: dict[str, dict[str, int]] = {}
    for (scope, group, name), value in sorted(job.counter_totals.items()):
        if scope == "total":
            counters.setdefault(group, {})[name] = value
    return Diagnosis(
        job_id=job.job_id,
        name=job.name,
        user=job.user,
        queue=job.queue,
        status=job.status,
        engine=job.engine.name,
        submitter=job.engine.submitter and job.engine.submitter.value,
        step=job.engine.query_step,
        stages=tuple(summary_of(stage, stage in critical_stages) for stage in job.stages),
        submit_time=job.submit_time,
        finish_time=job.finish_time,
        elapsed_s=job.elapsed_s,
        queue_wait_s=job.queue_wait_s,
        seconds_lost=account.seconds_lost,
        gb_hours_used=account.gb_hours_used,
        gb_hours_wasted=account.gb_hours_wasted,
        gb_hours_idle=account.gb_hours_idle,
        verdict=verdict_of(job, account.findings, healthy, policy.severity),
        healthy=healthy,
        findings=account.findings,
        retry_can_succeed=_retry_can_succeed(job, observations),
        checks=checks,
        critical_path=critical_path,
        partial=job.partial,
        notes=job.notes,
        fetch_next=fetch_next(job, account.findings, root, healthy),
        sources=job.sources,
        counters=counters,
        work=Work.of(job.engine.totals),
        outlook=outlook_of(job, loud),
    )


def _retry_can_succeed(job: Job, observations: Sequence[Observation]) -> bool | None:
    if job.status == "SUCCEEDED":
        return None
    fatal = [observation for observation in observations if observation.impact is Impact.FATAL]
    answers = {observation.retry_can_succeed for observation in fatal or observations} - {None}
    return all(answers) if answers else None
