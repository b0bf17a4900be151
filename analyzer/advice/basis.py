"""From a job's findings to requests in its submitter's keys, less those that our own checks would fail."""

from dataclasses import replace

from analyzer.advice.current import value_in
from analyzer.advice.merge import prescribe
from analyzer.advice.spellers.base import Speller
from analyzer.advice.whatif.proposal import Proposal
from analyzer.advice.whatif.scope import failures
from analyzer.detectors.shared.idle_memory import right_size
from analyzer.diagnosis.result import Diagnosis, Finding
from analyzer.frames.settings import current_name, parse_integer, same_value
from analyzer.model import sizing
from analyzer.model.events import LoggedError
from analyzer.model.job import Job
from analyzer.model.jvm import MASTER
from analyzer.model.knobs import Knob
from analyzer.model.prescription import Basis, Change, Container, Request, Syntax
from analyzer.model.remedy import MemoryNeed, Remedy, SplitSize
from analyzer.patterns import regex

_IN_THE_FILE = Syntax("xml", "In the file, in place of any property of the same name")
_IGNORED = regex(r"attempt to override final parameter: ([\w.-]{1,200})")
_TRIFLE = 0.05  # of the job's time or memory: well within what two runs differ by


def basis_of(speller: Speller, diagnosis: Diagnosis) -> Basis:
    job = speller.job
    cured = [(each.rule, each.remedy) for each in diagnosis.all_findings() if each.remedy and _pays(each, diagnosis)]
    # A job that asks for nothing must still be safe under what the rest of its query asks for.
    names = [*(stage.name for stage in job.stages if stage.tasks != 0), MASTER] if cured or speller.script else []
    short = {need.stage for _, remedy in cured for need in _needs(remedy) if not need.shrink_to_mb}
    containers = {name: _container(job, name, name in short) for name in names}
    requests = [_request(speller, containers, *each) for each in cured]
    keys = {key for each in containers.values() for key in (each.container_key, each.options_key, each.sort_key) if key}
    keys |= {change.key for request in requests for change in request.changes}
    basis = Basis(
        requests=(),
        containers=tuple(containers.values()),
        syntax=_IN_THE_FILE if job.is_settings_alone else speller.syntax,
        final=_final(job, keys),
        in_code=frozenset(
            key for key in keys if (stated := job.settings.explicit(key)) and speller.sets_in_code(stated)
        ),
        max_container_mb=job.engine.max_container_mb,
        container_step_mb=sizing.container_step_mb(job),
        settings_known=job.settings.complete,
        script=speller.script,
    )
    for request in requests:
        trial = replace(basis, requests=(*basis.requests, request))
        fault = _fault(job, trial)
        basis = replace(basis, notes=(*basis.notes, f"No settings for {request.rule}. {fault}")) if fault else trial
    return basis


def _needs(remedy: Remedy) -> list[MemoryNeed]:
    return [need for need in remedy.intents if isinstance(need, MemoryNeed)]


def _pays(finding: Finding, diagnosis: Diagnosis) -> bool:
    """A cure for what was measured to cost nothing is only one more thing to go wrong."""
    if not finding.worth_curing or finding.severity != "info":
        return finding.worth_curing
    costs = ((finding.seconds_lost, diagnosis.elapsed_s), (finding.gb_hours_wasted, diagnosis.gb_hours_used))
    shares = [cost / whole for cost, whole in costs if cost is not None and whole]
    return not shares or max(shares) >= _TRIFLE


def _final(job: Job, keys: set[str]) -> dict[str, str]:
    """By the settings, or by a task's warning that it ignored the job's own value."""
    warnings = (event.text for event in job.log.of(LoggedError)) if keys else ()
    ignored = {current_name(found[1]) for text in warnings if (found := _IGNORED.search(text, 0, 1000))}
    final = {key: "a node's site file" for key in keys if current_name(key) in ignored}
    stated = {key: job.settings.explicit(key) for key in keys}
    return final | {key: each.origin or each.source for key, each in stated.items() if each and each.final}


def _container(job: Job, name: str, is_short: bool) -> Container:
    knobs, stage = job.engine.knobs, None if name == MASTER else job.stage(name)
    size, stated = stage and right_size(job, stage), knobs.setting(Knob.CONTAINER_MB, name)
    return Container(
        stage=name,
        noun=sizing.noun_of(job, name),
        jvm=sizing.running_jvm(job, name),
        sort_mb=sizing.sort_mb(job, name),
        container_key=knobs.key(Knob.CONTAINER_MB, name),
        options_key=knobs.key(Knob.JAVA_OPTIONS, name),
        sort_key=knobs.key(Knob.SORT_BUFFER_MB, name) if stage and stage.sorted_output else None,
        container_stated=stated is not None and (parse_integer(stated.value) or 1) > 0,
        fits_mb=size.fits.container_mb if size and not is_short else None,
        splits=(stage.tasks, read)
        if stage and stage.files and stage.tasks and (read := stage.totals.input_bytes)
        else None,
        partitions=stage.tasks if stage and stage.partitioned_inputs else None,
    )


def _request(speller: Speller, containers: dict[str, Container], rule: str, remedy: Remedy) -> Request:
    spelt = speller.spell(remedy.intents)
    changes = (Change(key, value_in(speller.job, key), value, rule) for key, value in spelt.settings.items())
    cuts = (each for each in remedy.intents if isinstance(each, SplitSize) and not each.combine)
    return Request(
        rule=rule,
        confirm=remedy.confirm,
        changes=tuple(each for each in changes if not same_value(each.current, each.proposed)),
        arguments=spelt.arguments,
        needs=tuple((containers[need.stage], need) for need in _needs(remedy) if need.stage in containers),
        task_cap=spelt.task_cap and (containers[spelt.task_cap[0]], spelt.task_cap[1]),
        split_cap=next(((containers[each.stage], each.split_bytes) for each in cuts), None),
        shrinks=spelt.shrinks,
        notes=spelt.notes,
    )


def _fault(job: Job, basis: Basis) -> str | None:
    """The first that `unsafe-config` or `whatif` would find under all these requests."""
    changes = prescribe([basis], [basis], complete=True).changes
    values = {change.key.removeprefix(basis.syntax.key_prefix): change.proposed for change in changes}
    if not values:
        return None
    hazards = job.engine.knobs.hazards(values, bool(job.edges), basis.max_container_mb)
    return next(iter([*hazards, *failures(Proposal.of(job, values))]), None)
