"""A job's error messages, each classified once, and the ones among them that ended something."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, IntEnum, auto
from functools import cache, cached_property

from analyzer.detectors.rule import Evidence
from analyzer.frozen import frozen
from analyzer.model.events import LoggedError
from analyzer.model.job import Job, per_job
from analyzer.model.jvm import MASTER
from analyzer.model.stage import Stage
from analyzer.patterns import regex
from analyzer.signatures import CATALOGUE, Match, Weight, classify, marks
from analyzer.signatures.signature import locate
from analyzer.signatures.traces import Thrown, innermost

_ORDER = {signature: position for position, signature in enumerate(CATALOGUE)}
_KNOWN_IDS = frozenset(signature.id for signature in CATALOGUE)
_MILD_LEVEL = regex(r"\b(?:TRACE|DEBUG|INFO|WARN)\b|\d (?:debug|info|warn) ")


class Origin(Enum):
    """Whose JVM threw an error."""

    TASK = auto()
    MASTER = auto()
    NODE = auto()
    CLIENT = auto()


class Tier(IntEnum):
    """How well a message accounts for a failure, the best first."""

    STATED_CAUSE = auto()  # a known error, given as the reason
    PASTED_CAUSE = auto()  # a known error that someone picked out
    STATED_EXCEPTION = auto()
    LOGGED_CAUSE = auto()  # a known error on the way, which may have been handled
    BARE_FAILURE = auto()
    LOGGED_EXCEPTION = auto()


@frozen(eq=False)
class ClassifiedError:
    job: Job
    match: Match
    attempt_id: str | None
    host: str | None  # where it happened: the attempt's host, else the one whose log it is
    time: int | None
    writer: str | None  # as an event's; "history" for an attempt's or the job's diagnostics
    container_id: str | None
    source: str
    line: int | None  # of the text's first line; None where the source holds it in another form
    task_id: str | None = None  # Hive names the task or vertex that failed, but no attempt
    ended_client: bool = False
    times: int = 1  # how many equal messages it stands for

    @property
    def id(self) -> str:
        return self.match.signature.id

    @property
    def weight(self) -> Weight:
        return self.match.signature.weight

    @property
    def fields(self) -> dict[str, str]:
        return self.match.fields

    @property
    def text(self) -> str:
        return self.match.text

    @property
    def evidence(self) -> Evidence:
        return self._evidence(self.match.line_offset, self.match.quote)

    def evidence_of(self, phrases: str) -> list[Evidence]:
        """The line that holds one of the `|`-separated phrases, if any does."""
        place = locate(self.text, phrases)
        return [self._evidence(*place)] if place else []

    @cached_property
    def thrown(self) -> Thrown | None:
        return innermost(self.text)

    def top_frames(self) -> list[Evidence]:
        """The first line of the job's own code in the trace, or else the line that threw."""
        frame = self.thrown and (self.thrown.user_frame or self.thrown.thrower)
        return self.evidence_of(frame) if frame else []

    def mentions(self, phrases: str) -> bool:
        return self.match.mentions(phrases)

    @cached_property
    def stage(self) -> Stage | None:
        """From the attempt's or task's ID, else from the stack trace."""
        if named := self.attempt_id or self.task_id:
            return self.job.stage_of(named)
        name = self.job.engine.stage_name_in(self.text)
        return next((stage for stage in self.job.stages if stage.name == name), None)

    @cached_property
    def origin(self) -> Origin | None:
        if self.writer == "node" and not self.mentions(marks.TASK_JVM):
            return Origin.NODE
        if self.mentions(marks.MASTER_OF_A_STAGE):
            return Origin.MASTER
        if self.attempt_id or self.task_id or self.stage or self.mentions(marks.MASTER_OF_A_TASK):
            return Origin.TASK
        if self.writer == "master":
            return Origin.MASTER
        by_marks = {Origin.MASTER: marks.MASTER, Origin.TASK: marks.TASK, Origin.CLIENT: marks.CLIENT}
        by_marks[Origin.NODE] = marks.NODE
        otherwise = Origin.CLIENT if self.ended_client and self.mentions(marks.MAIN_THREAD) else None
        return next((origin for origin, phrases in by_marks.items() if self.mentions(phrases)), otherwise)

    @property
    def jvm_name(self) -> str | None:
        """For `Job.jvm`, a knob or an intent: its stage's name, or `MASTER`."""
        if self.origin is Origin.MASTER:
            return MASTER
        return self.stage.name if self.stage and self.origin is Origin.TASK else None

    @cached_property
    def reported(self) -> bool:
        """It was given as the reason for a failure, not merely logged on the way."""
        return self.writer == "history" or self.ended_client or self.mentions(marks.LAST_WORDS)

    @property
    def tier(self) -> Tier:
        if self.weight is Weight.VAGUE:
            return Tier.BARE_FAILURE
        if self.weight is not Weight.SPECIFIC:
            return Tier.STATED_EXCEPTION if self.reported else Tier.LOGGED_EXCEPTION
        return Tier.STATED_CAUSE if self.reported else Tier.PASTED_CAUSE if self.stands_alone else Tier.LOGGED_CAUSE

    @property
    def stands_alone(self) -> bool:
        """It is part of no log, so whoever pasted it picked it out."""
        return not (self.time or self.container_id or self.merely_logged)

    @property
    def outlived(self) -> bool:
        """A client logged it, and then went on to submit this job."""
        of_client = self.writer in (None, "client") and not self.container_id and self.source == self.job.source
        return bool(of_client and self.time and self.time < (self.job.submit_time or 0)) and not self.reported

    @property
    def merely_logged(self) -> bool:
        return bool(_MILD_LEVEL.search(self.text, 0, 100))

    def _evidence(self, offset: int, quote: str) -> Evidence:
        return Evidence(self.source, None if self.line is None else self.line + offset, quote)


def problems(job: Job, *signature_ids: str) -> list[ClassifiedError]:
    """Every message with one of these signatures, or with any if none is named. One error may be told many times."""
    index = _by_signature(job)
    return [error for name in _checked(signature_ids) or index for error in index.get(name, ())]


def failures(job: Job, *signature_ids: str) -> list[ClassifiedError]:
    """Like `problems`, but only the best account of why each attempt failed, or else of why the job did."""
    wanted = frozenset(_checked(signature_ids))
    return [error for error in _failures(job) if not wanted or error.id in wanted]


def _checked(signature_ids: Sequence[str]) -> Sequence[str]:
    """A misspelt ID would silently match nothing."""
    if not _KNOWN_IDS.issuperset(signature_ids):
        raise KeyError(f"no such signature: {set(signature_ids) - _KNOWN_IDS}")
    return signature_ids


def problems_of(job: Job, attempt_id: str | None) -> Sequence[ClassifiedError]:
    return _by_attempt(job).get(attempt_id, ())


@per_job
def ended_by_hand(job: Job) -> dict[str, ClassifiedError]:
    """By attempt, the operator's command that failed or killed it. Whatever it logged is not why it ended."""
    commands = problems(job, "attempt-ended-by-user")
    return {name: error for error in commands if (name := error.fields.get("attempt") or error.attempt_id)}


@per_job
def action_failed(job: Job) -> bool:
    """It is an Oozie launcher, whose own job succeeds whatever becomes of the action that it runs."""
    return any(error.ended_client and error.mentions(marks.OOZIE_FAILED) for error in problems(job))


@per_job
def _by_signature(job: Job) -> dict[str, list[ClassifiedError]]:
    index: dict[str, list[ClassifiedError]] = {}
    for problem in _classified(job):
        index.setdefault(problem.id, []).append(problem)
    return index


@per_job
def _by_attempt(job: Job) -> dict[str | None, list[ClassifiedError]]:
    grouped: dict[str | None, list[ClassifiedError]] = {}
    for problem in problems(job):
        if problem.weight is not Weight.ROUTINE and not problem.outlived:
            grouped.setdefault(problem.attempt_id, []).append(problem)
    return grouped


def _classified(job: Job) -> Iterator[ClassifiedError]:
    classified = cache(classify)  # thousands of attempts can end with the same words
    for attempt in job.attempts:
        if attempt.error and attempt.status != "SUCCEEDED" and (match := classified(attempt.error)):
            who = (attempt.attempt_id, attempt.host, attempt.finish_time)
            yield ClassifiedError(job, match, *who, "history", attempt.container_id, attempt.source, None)
    if job.diagnostics and (match := classify(job.diagnostics)):
        yield ClassifiedError(job, match, None, None, job.finish_time, "history", None, job.source, None)
    for event in job.log.of(LoggedError):
        if match := classified(event.text):
            owner = job.by_id.get(event.attempt_id or "")
            # A master or a client writes of attempts that ran elsewhere.
            elsewhere = event.attempt_id and event.writer not in ("task", "node")
            host = (owner and owner.host) or (None if elsewhere else event.host)
            place = (event.container_id, event.source, event.line)
            task_id = event.subject if (event.subject or "").startswith(("task_", "vertex_")) else None
            teller = (event.attempt_id, host, event.time, event.writer)
            times = 1 + int(event.repeats or 0)
            yield ClassifiedError(job, match, *teller, *place, task_id, bool(event.client_failed), times)


@per_job
def _failures(job: Job) -> list[ClassifiedError]:
    of_attempts: list[ClassifiedError] = []
    loose: list[ClassifiedError] = []
    for attempt_id, told in _by_attempt(job).items():
        attempt = job.by_id.get(attempt_id or "")
        status = attempt.status if attempt else None
        if attempt_id in ended_by_hand(job):
            continue
        if status == "FAILED" or (attempt_id and status in (None, "RUNNING", "UNKNOWN") and _any_reported(told)):
            of_attempts.append(min(told, key=_rank))
        elif status not in ("SUCCEEDED", "KILLED") or action_failed(job):
            loose += told
    if job.status == "SUCCEEDED" and not action_failed(job):
        return of_attempts
    loose = [error for error in loose if not _misses_the_output(job, error)]
    if any(error.weight is not Weight.VAGUE for error in of_attempts):
        known = {error.id for error in of_attempts}
        of_job = (error for error in loose if error.tier is Tier.STATED_CAUSE and not error.attempt_id)
        return of_attempts + [error for error in of_job if error.id not in known]
    return _best_loose(job, loose, of_attempts) or of_attempts


def _misses_the_output(job: Job, error: ClassifiedError) -> bool:
    """A driver that goes on after its job has failed does not find what that job was to write."""
    if error.id not in ("file-missing", "input-missing") or error.origin is not Origin.CLIENT:
        return False
    earlier = (each for each in problems(job) if each.source == error.source and (each.line or 0) < (error.line or 0))
    return any(each.line and each.mentions("failed with state") for each in earlier)


def _best_loose(job: Job, loose: list[ClassifiedError], bare: list[ClassifiedError]) -> list[ClassifiedError]:
    """Where no attempt states its cause: of the messages that belong to no failed attempt."""
    under_way = job.finished_task_ids or (job.status == "RUNNING" and any(one.start_time for one in job.attempts))
    if job.status not in ("FAILED", "ERROR", "SUCCEEDED") and under_way:
        loose = [error for error in loose if error.reported]  # the job is under way, and has survived the rest
    best = min(loose, key=_rank, default=None)
    if best is None or (bare and best.tier is Tier.BARE_FAILURE):
        return []
    return [error for error in loose if error.id == best.id or error.tier is Tier.STATED_CAUSE]


def _any_reported(told: Iterable[ClassifiedError]) -> bool:
    return any(error.reported and error.weight is not Weight.VAGUE for error in told)


def _rank(error: ClassifiedError) -> tuple[Tier, int, bool, int]:
    """Within a tier, the more specific, quotable and complete account."""
    return error.tier, _ORDER[error.match.signature], error.line is None, -len(error.text)
