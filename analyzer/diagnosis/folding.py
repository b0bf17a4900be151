"""Which findings follow from which, so that a chain of trouble is reported once, under its first cause."""

from collections.abc import Callable, Sequence
from dataclasses import field, replace

from analyzer.detectors.rule import Impact, Observation
from analyzer.frozen import frozen, mutable
from analyzer.ids import attempt_number, task_id_of
from analyzer.model.job import Job

_CLOCK_SLACK_MS = 5_000  # what is left of hosts' differences once the join has corrected them


@mutable(eq=False)
class FindingNode:
    """An observation, and those that follow from it."""

    rule: str
    observation: Observation
    symptoms: list["FindingNode"] = field(default_factory=list)
    advises: bool = True  # false for a symptom whose own remedy would only hide its cause

    def is_one_of(self, names: str) -> bool:
        return bool({self.rule, f"{self.rule}/{self.observation.cause}"}.intersection(names.split()))


Link = Callable[[Job, Observation, Observation], bool]


def always(job: Job, cause: Observation, symptom: Observation) -> bool:
    return True


def same_tasks(job: Job, cause: Observation, symptom: Observation) -> bool:
    """The cause hit at least half of the symptom's tasks. With no attempts named, as in a paste, assume that it did."""
    if not same_stage(job, cause, symptom):
        return False
    hit, suffering = (set(map(task_id_of, found.attempts)) for found in (cause, symptom))
    return not hit or not suffering or 2 * len(hit & suffering) >= len(suffering)


def same_stage(job: Job, cause: Observation, symptom: Observation) -> bool:
    hit, suffering = _stages(job, cause), _stages(job, symptom)
    return not hit or not suffering or bool(hit & suffering)


def _stages(job: Job, observation: Observation) -> set[str]:
    """A fault of the cluster has no stage of its own, and can hit several."""
    if observation.stage and observation.owner != "cluster":
        return {observation.stage}
    return set(filter(None, map(job.engine.stage_name_of, observation.attempts)))


def same_jvms(job: Job, cause: Observation, symptom: Observation) -> bool:
    """Both are of a NodeManager, or both of the job's tasks in one stage."""
    return cause.owner == symptom.owner and (same_host if cause.owner == "cluster" else same_stage)(job, cause, symptom)


def same_host(job: Job, cause: Observation, symptom: Observation) -> bool:
    blamed = set(symptom.hosts) or {job.by_id[each].host for each in symptom.attempts if each in job.by_id} - {None}
    if not cause.hosts or not blamed:
        return True
    return bool(blamed.intersection(cause.hosts)) or bool(set(cause.attempts) & set(symptom.attempts))


def did_harm(job: Job, cause: Observation, symptom: Observation) -> bool:
    """Only a fault that broke something explains a general symptom."""
    return cause.impact in (Impact.FATAL, Impact.DAMAGE)


def hit_a_master(job: Job, cause: Observation, symptom: Observation) -> bool:
    return not cause.hosts or len(job.masters) < 2 or any(master.host in cause.hosts for master in job.masters)


def cut_off_the_caller(job: Job, cause: Observation, symptom: Observation) -> bool:
    """To a master that is cut off, every NodeManager seems to be down."""
    return symptom.confidence != "confirmed" and any(master.host in cause.hosts for master in job.masters)


def hit_no_task(job: Job, cause: Observation, symptom: Observation) -> bool:
    """So it was the ApplicationMaster's own error."""
    return not cause.attempts and cause.confidence != "possible"


def of_that_node(job: Job, cause: Observation, symptom: Observation) -> bool:
    return cause.owner == "cluster" and same_host(job, cause, symptom)


def on_an_earlier_try(job: Job, cause: Observation, symptom: Observation) -> bool:
    """A retry trips over what the attempt that failed before it had written."""
    first = {task_id_of(each): attempt_number(each) for each in sorted(cause.attempts, reverse=True)}
    later = [attempt_number(each) > first.get(task_id_of(each), attempt_number(each)) for each in symptom.attempts]
    return cause.confidence != "possible" and bool(later) and all(later)


def fills_the_gap(job: Job, cause: Observation, symptom: Observation) -> bool:
    """A failure that is only known to have happened goes under a stated one."""
    return symptom.confidence == "possible" and cause.confidence != "possible" and did_harm(job, cause, symptom)


def held_up_producers(job: Job, cause: Observation, symptom: Observation) -> bool:
    """Consumers wait for as long as their producers are late."""
    upstream = {name for stage in job.stages if stage.name in _stages(job, symptom) for name in stage.upstream}
    late = (
        seconds for attempt_id, seconds in cause.excess_s.items() if job.engine.stage_name_of(attempt_id) in upstream
    )
    late_s = max(late, default=0)
    return 2 * late_s >= max(symptom.excess_s.values(), default=0)


def took_as_long(job: Job, cause: Observation, symptom: Observation) -> bool:
    """The cause accounts for at least half of the time that the symptom's attempts lost."""
    by_task: dict[str, float] = {}
    for attempt_id, seconds in cause.excess_s.items():
        by_task[task_id_of(attempt_id)] = by_task.get(task_id_of(attempt_id), 0) + seconds
    explained = sum(min(by_task.get(task_id_of(each), 0), seconds) for each, seconds in symptom.excess_s.items())
    lost = sum(symptom.excess_s.values())
    return 2 * explained >= lost if lost else bool(cause.excess_s) and same_tasks(job, cause, symptom)


@frozen
class Fold:
    causes: str  # rules, or rule/cause, separated by spaces
    symptoms: str
    link: Link
    symptom_advises: bool = False
    builds_up: bool = False  # the cause is first seen at its end, as a heap that fills is


_SLOWNESS = "straggler long-tasks slow-maps too-few-maps"
_HOST_FAULTS = "disk-full node-lost network-outage"
_FAILURES = (
    f"{_HOST_FAULTS} fetch-failure out-of-memory container-memory-kill task-timeout launch-failure task-error"
    " application-master-restart reducer-preemption"
)

# In order: a symptom goes to the first cause that claims it.
FOLDS = (
    Fold("disk-full", "node-lost", same_host),
    Fold("network-outage", "node-lost", same_host),
    Fold("network-outage", "node-lost", cut_off_the_caller),
    Fold(_HOST_FAULTS, "fetch-failure launch-failure task-timeout slow-node", same_host),
    Fold("disk-full node-lost", "network-outage", same_host),
    Fold(_HOST_FAULTS, "application-master-restart", hit_a_master),
    Fold("out-of-memory", "fetch-failure node-lost", of_that_node),
    Fold("out-of-memory task-error launch-failure", "application-master-restart", hit_no_task),
    Fold("gc-pressure/node-manager", "fetch-failure node-lost", same_host),
    Fold("container-memory-kill/application-master", "application-master-restart", always),
    Fold("reduce-skew map-skew", "out-of-memory/heap container-memory-kill/physical", same_tasks, symptom_advises=True),
    Fold("reduce-skew map-skew", "task-timeout gc-pressure spill-storm speculative-duplicates/wasted", same_tasks),
    Fold("reduce-skew map-skew", f"{_SLOWNESS} slow-node", same_tasks),
    Fold("reduce-skew", "too-few-reducers stalled/reduce", same_stage),
    Fold("reduce-skew", "slow-shuffle/slow-copy", took_as_long),
    Fold("out-of-memory gc-pressure container-memory-kill", "map-join-table", same_stage, symptom_advises=True),
    Fold("out-of-memory", "gc-pressure", same_jvms, symptom_advises=True, builds_up=True),
    Fold("gc-pressure/map gc-pressure/reduce out-of-memory", "task-timeout", same_tasks),
    Fold("out-of-memory container-memory-kill", "unsafe-config", did_harm, symptom_advises=True),
    Fold("speculative-duplicates/side-effects", "task-error", same_tasks),
    Fold(_FAILURES, "speculative-duplicates/side-effects", on_an_earlier_try),
    Fold(_FAILURES, "task-error/file-exists task-error/duplicate-key task-error/lease", on_an_earlier_try),
    Fold("slow-node", "speculative-duplicates/wasted task-timeout straggler", same_tasks),
    Fold("gc-pressure spill-storm slow-node slow-shuffle", f"{_SLOWNESS} too-few-reducers", took_as_long),
    Fold("spill-storm/reduce-side gc-pressure/reduce slow-node", "slow-shuffle", took_as_long),
    Fold("fetch-failure", f"{_SLOWNESS} slow-shuffle speculative-duplicates/wasted", same_tasks),
    Fold("fetch-failure node-lost disk-full", "reducer-preemption/for-maps", did_harm),
    Fold(_FAILURES, "task-error/unknown launch-failure/unknown", fills_the_gap),
    Fold(_FAILURES, "speculative-duplicates/wasted straggler killed-attempts/unknown", same_tasks),
    Fold("reduce-skew map-skew slow-node stalled", "killed-attempts/operator", same_tasks),
    Fold("killed-attempts", "straggler", same_tasks),
    Fold(_FAILURES, "stalled queue-wait", did_harm),
    Fold(f"{_HOST_FAULTS} fetch-failure application-master-restart", "slow-shuffle", did_harm),
    Fold(_FAILURES, "slow-shuffle", same_tasks),
    Fold(_FAILURES, "slow-shuffle/early-start", held_up_producers),
    Fold("reducer-preemption/for-maps", "stalled/never-scheduled", always),
    Fold("gc-pressure map-skew slow-node too-few-reducers queue-wait", "stalled", same_tasks),
    Fold("small-tasks", "slow-shuffle queue-wait", always),
    Fold("straggler", "speculative-duplicates/wasted", same_tasks, symptom_advises=True),
    Fold("too-few-maps", "long-tasks slow-maps", same_tasks),
    Fold("too-few-reducers", "long-tasks", same_stage),
    Fold(
        "map-skew slow-node straggler gc-pressure/map spill-storm/map-side slow-maps",
        "slow-shuffle/early-start",
        held_up_producers,
    ),
)


def fold(job: Job, seen: Sequence[FindingNode]) -> list[FindingNode]:
    """The independent causes, each with all that follows from it, however indirectly."""
    cause_of: dict[FindingNode, FindingNode] = {}

    def first_cause(each: FindingNode) -> FindingNode:
        return first_cause(cause_of[each]) if each in cause_of else each

    for rule in FOLDS if len(seen) > 1 else ():
        causes = [each for each in seen if each.is_one_of(rule.causes)]
        for symptom in seen if causes else ():
            if symptom in cause_of or not symptom.is_one_of(rule.symptoms):
                continue
            for cause in causes:
                if first_cause(cause) is not symptom and _explains(job, rule, cause.observation, symptom.observation):
                    cause_of[symptom], symptom.advises = cause, rule.symptom_advises
                    break
    for symptom in cause_of:
        _attach(symptom, first_cause(symptom))
    return [each for each in seen if each not in cause_of]


def _attach(symptom: FindingNode, cause: FindingNode) -> None:
    """A rule that speaks once of each stage makes one symptom."""
    kind = f"{symptom.rule}/{symptom.observation.cause}"
    twin = next((each for each in cause.symptoms if each.is_one_of(kind)), None)
    if twin is None or any(node.observation.remedy or node.observation.series for node in (twin, symptom)):
        cause.symptoms.append(symptom)
        return
    one, other = twin.observation, symptom.observation
    twin.observation = replace(
        one,
        stage=one.stage if one.stage == other.stage else None,
        summary=" ".join(dict.fromkeys([one.summary, other.summary])),
        evidence=[*one.evidence, *other.evidence],
        impact=min(one.impact, other.impact, key=list(Impact).index),
        hosts=[*one.hosts, *other.hosts],
        attempts=[*dict.fromkeys([*one.attempts, *other.attempts])],
        excess_s={**one.excess_s, **other.excess_s},
        delay_s=max(filter(None, [one.delay_s, other.delay_s]), default=None),
    )


def _explains(job: Job, rule: Fold, cause: Observation, symptom: Observation) -> bool:
    # A hint or a guess must not take the place of a stated fact. And a hint that touched no task slowed none.
    if cause.impact is Impact.HINT and (symptom.impact is not Impact.HINT or (symptom.attempts and not cause.attempts)):
        return False
    if cause.confidence == "possible" and symptom.confidence == "confirmed" and did_harm(job, symptom, cause):
        return False
    return rule.link(job, cause, symptom) and began_first(job, cause, symptom, rule.builds_up)


def began_first(job: Job, cause: Observation, symptom: Observation, builds_up: bool) -> bool:
    """A cause begins before its symptoms. Every link is held to that, unless a beginning is unknown.

    A fault is often noticed late, so a cause may be as old as its attempts, and a symptom as young as their first end.
    """
    hit, suffering = ([job.by_id[name] for name in found.attempts if name in job.by_id] for found in (cause, symptom))
    seen = None if builds_up else cause.first_seen
    earliest = min(filter(None, [seen, *(attempt.start_time for attempt in hit)]), default=None)
    first_end = min(filter(None, (attempt.end_time for attempt in suffering)), default=None)
    latest = first_end or symptom.first_seen
    return earliest is None or latest is None or earliest <= latest + _CLOCK_SLACK_MS
