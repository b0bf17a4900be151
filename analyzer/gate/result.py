"""What the gate decided, and why."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

from analyzer.diagnosis.result import Severity
from analyzer.frozen import frozen

if TYPE_CHECKING:
    from analyzer.gate.regression import Precedent

QUEUE_RULE = "queue-wait"

# "excused" would have failed but for the settings or the baseline; "unknown" could not be decided, and never passes.
Standing = Literal["passed", "excused", "failed", "unknown"]
Outcome = Literal["passed", "failed", "incomplete"]


@frozen
class Judgement:
    check: str  # a rule, `budget:NAME`, `baseline:NAME`, `status`, `input` or `expect-jobs`
    standing: Standing
    reason: str
    finding: int | None = None  # its place in the job's findings
    path: str | None = None  # of an input that was lost


@frozen
class Weighed:
    """What a job's figures show against its budgets and the baseline."""

    identity: str = ""  # under which the baseline has it, or would
    precedent: "Precedent | None" = None
    own: Sequence[Judgement] = ()
    of_query: Sequence[Judgement] = ()  # with a query's first job


@frozen
class JobResult:
    job_id: str | None
    name: str | None
    judgements: tuple[Judgement, ...]

    @property
    def outcome(self) -> Outcome:
        return _outcome(self.judgements)


@frozen(kw_only=True)
class GateResult:
    enforced: bool  # it sets the exit code; otherwise it only shapes JUnit and annotations
    fail_on: Severity | None
    jobs: tuple[JobResult, ...]  # in the report's order
    judgements: tuple[Judgement, ...] = ()  # of the inputs as a whole
    not_in_baseline: tuple[str, ...] = ()
    only_in_baseline: tuple[str, ...] = ()

    @property
    def outcome(self) -> Outcome:
        return _outcome([*self.judgements, *(judgement for job in self.jobs for judgement in job.judgements)])

    @property
    def exit_code(self) -> int:
        return {"passed": 0, "failed": 1, "incomplete": 2}[self.outcome] if self.enforced else 0

    def with_standing(self, *standings: Standing) -> list[tuple[JobResult | None, Judgement]]:
        everything: list[tuple[JobResult | None, Judgement]] = [(None, judgement) for judgement in self.judgements]
        everything += [(job, judgement) for job in self.jobs for judgement in job.judgements]
        return [pair for standing in standings for pair in everything if pair[1].standing == standing]


def _outcome(judgements: Iterable[Judgement]) -> Outcome:
    standings = {judgement.standing for judgement in judgements}
    return "incomplete" if "unknown" in standings else "failed" if "failed" in standings else "passed"
