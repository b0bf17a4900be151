"""Each job's figures, held against its budgets and its earlier runs."""

from collections.abc import Iterator, Sequence

from analyzer.config.settings import Config
from analyzer.diagnosis.result import Report
from analyzer.gate.baseline import Baseline
from analyzer.gate.budgets import judge_budgets
from analyzer.gate.regression import Precedent
from analyzer.gate.result import Judgement, Weighed
from analyzer.gate.sample import Sample


def weigh(report: Report, labels: Sequence[str | None], baseline: Baseline | None, config: Config) -> list[Weighed]:
    """One for each job."""
    baseline = baseline or Baseline({}, {})
    runs = [Sample.of(job, label) for job, label in zip(report.jobs, labels, strict=True)]
    of_queries = dict(_of_queries(report, runs, baseline, config))
    weighed = []
    for job, run in zip(report.jobs, runs, strict=True):
        earlier = baseline.earlier_runs(run)
        precedent = Precedent(run, earlier, config) if earlier else None
        own = list(judge_budgets(run, config.for_job(job.name), config))
        if precedent and job.status == "SUCCEEDED":
            own += precedent.measures()
        weighed.append(Weighed(baseline.identity_of(run), precedent, own, of_queries.get(job.job_id, ())))
    return weighed


def _of_queries(
    report: Report, runs: Sequence[Sample], baseline: Baseline, config: Config
) -> Iterator[tuple[str | None, list[Judgement]]]:
    """By the job that each is told with. A new plan has jobs with no earlier run, but the whole query has one."""
    by_id = {job.job_id: run for job, run in zip(report.jobs, runs, strict=True)}
    for query in report.queries:
        jobs = [by_id[stage.job_id] for stage in query.stages]
        earlier = baseline.queries.get(jobs[0].query_identity, ())
        told_already = all(len(run) == 1 for run in (jobs, *earlier)) and baseline.earlier_runs(jobs[0])
        if earlier and not told_already and query.status == "SUCCEEDED" and query.complete is not False:
            measures = Precedent(Sample.of_query(jobs), list(map(Sample.of_query, earlier)), config).measures()
            # Always with its first job, so that a CI server finds the case in the same place in every build.
            yield query.stages[0].job_id, [_of_whole_query(judgement) for judgement in measures]


def _of_whole_query(judgement: Judgement) -> Judgement:
    check = judgement.check.replace("baseline:", "baseline:query:")
    return Judgement(check, judgement.standing, f"Whole query: {judgement.reason}")
