"""From a job to its diagnosis and the advice that goes with it."""

from collections.abc import Generator

from analyzer import diagnosis
from analyzer.advice import advise
from analyzer.diagnosis.checks import run_rules
from analyzer.diagnosis.policy import Policy
from analyzer.diagnosis.result import Diagnosis
from analyzer.model.job import Job


def diagnose(job: Job, policy: Policy | None = None) -> Diagnosis:
    steps = diagnose_in_steps(job, policy or Policy())
    try:
        while True:
            next(steps)
    except StopIteration as end:
        found: Diagnosis = end.value
        return found


def diagnose_in_steps(job: Job, policy: Policy) -> Generator[None, None, Diagnosis]:
    """With a pause after each, so that the jobs of a batch can take turns."""
    rulings = []
    for ruling in run_rules(job, policy):
        rulings.append(ruling)
        yield
    found = diagnosis.diagnose(job, policy, rulings)
    yield
    return advise(job, found)
