"""How a rule reports an error whose signature says all there is to say."""

from collections.abc import Mapping
from shlex import quote
from typing import Any

from analyzer.detectors.rule import Observation
from analyzer.detectors.shared.commands import shell
from analyzer.detectors.shared.error_groups import ErrorGroup, quotes
from analyzer.detectors.shared.errors import Origin
from analyzer.detectors.shared.pace import sentence_case
from analyzer.model.events import Split
from analyzer.model.remedy import Remedy, SetKey
from analyzer.patterns import regex
from analyzer.signatures import CATALOGUE, Weight
from analyzer.signatures.signature import KnownError
from analyzer.signatures.traces import short_frame, shortened

_FIELD = regex(r"\{(\w{1,20})(?:\|([^}]{0,100}))?\}")
# FAILED: SemanticException [Error 10001]: Line 1:14 Table not found 'sales' (state=42S02,code=10001)
_SAID = regex(r"(?:FAILED|ERROR \d{1,4}): |Execution Error, return code \S{1,6} from ?[\w.]{0,200};?|Tool: ")


def known_errors(kind: type[KnownError]) -> list[KnownError]:
    return [
        each for each in CATALOGUE if isinstance(each, kind) and type(each) is kind and each.weight is Weight.SPECIFIC
    ]


def said(line: str) -> str:
    """What a tool's line says after its preamble."""
    return shortened(_SAID.split(line)[-1].partition("(state=")[0].partition("Details at logfile")[0])


def fields_of(group: ErrorGroup) -> dict[str, str]:
    line = said(group.problems[0].evidence.text)
    thrown = next((error.thrown for error in group.problems[:20] if error.thrown), None)
    frame = thrown and thrown.user_frame
    usual = {"said": line, "error": thrown.headline if thrown else line, "input": _input(group)}
    return usual | ({"frame": short_frame(frame)} if frame else {}) | group.fields


def filled(template: str, fields: Mapping[str, str]) -> str:
    return _FIELD.sub(lambda field: fields.get(field[1]) or field[2] or "", template).strip()


def step_of(group: ErrorGroup, known: KnownError, fields: Mapping[str, str]) -> str:
    on_tez = group.job.engine.name == "tez" or group.in_llap
    return filled((on_tez and known.step_on_tez) or known.step, fields)


def observe(
    group: ErrorGroup,
    known: KnownError,
    lead: str,
    own_fields: Mapping[str, str] | None = None,
    conclude: bool = True,
    **details: Any,
) -> Observation:
    """`conclude` adds what became of the job, which a `lead` about the whole job has said already."""
    fields = {**fields_of(group), **(own_fields or {})}
    what = filled(known.what, fields)
    command = filled(group.job.engine.reword(known.command), {"path": quote(fields.get("path", "PATH"))})
    usual: dict[str, Any] = {
        "cause": known.cause,
        "confidence": known.confidence,
        "owner": known.owner,
        "hosts": group.hosts if known.owner != "job" and group.follows_the_host else (),
        "evidence": quotes(group.problems, 2),
        "next_steps": [step_of(group, known, fields)],
        "snippets": shell("To check", command),
        "remedy": Remedy((SetKey(*known.setting),)) if known.setting and not group.recovered else None,
        "retry_can_succeed": known.retry_can_succeed,
    }
    summary = sentence_case(what) if known.of_client else f"{lead}: {what}"
    of_client = known.of_client or group.origin is Origin.CLIENT
    return group.observe(f"{summary}.", conclude and not of_client, **usual | details)


def _input(group: ErrorGroup) -> str:
    if group.origin is not Origin.TASK or (group.stage and not group.stage.files):
        return ""
    splits = group.job.log.by_attempt(Split)
    paths = (split.subject for name in group.attempt_ids or [None] for split in splits.get(name, ()))  # type: ignore[list-item]
    path = next(filter(None, paths), None)
    return f"The attempt was reading {path}." if path else "The attempt's 'Processing split' log line names its input."
