"""`mrdoctor report`."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from analyzer.cli.gate_options import gate_options
from analyzer.cli.options import Inputs, input_options
from analyzer.cli.output import SUFFIXES, deliver, destination, output_options, say
from analyzer.diagnosis.result import Diagnosis, Report
from analyzer.errors import MrDoctorError
from analyzer.frozen import frozen
from analyzer.gate.judge import judge, still_arriving
from analyzer.gate.result import GateResult
from analyzer.gate.stated_failures import stated_failure
from analyzer.model.job import Job
from analyzer.model.prescription import Form
from analyzer.queries import report_of
from analyzer.reports.json_report import gated_document, to_json
from analyzer.reports.wording import gate_headline, gate_line

if TYPE_CHECKING:
    from rich.console import RenderableType

    from analyzer.reports.html.report import Section

FORMATS = ("text", "json", "html", "markdown", "junit", "github")
POLL_S = 5
MOST_REASONS = 20

Target = tuple[str, Path | None]  # a format, and its file or standard output


@frozen
class _Read:
    """What outlives a job."""

    diagnosis: Diagnosis
    label: str | None
    stated_failure: str | None
    section: "Section | None"


def _targets(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[Target]:
    targets = []
    for value in values:
        format_name, _equals, file = value.partition("=")
        if format_name not in FORMATS:
            format_name, file = SUFFIXES.get(Path(value).suffix.lower(), ""), value
        if not format_name:
            raise click.BadParameter(f"write FORMAT={value}, with one of {', '.join(FORMATS)}")
        targets.append((format_name, destination(Path(file or "-"))))
    return targets


@click.command("report", short_help="Diagnose jobs: the root cause, and the fix.")
@output_options(*FORMATS)
@click.option(
    "--also",
    multiple=True,
    metavar="[FORMAT=]FILE",
    callback=_targets,
    help="Write one more format, such as junit.xml or markdown=summary. Repeatable.",
)
@click.option(
    "--settings-as",
    multiple=True,
    type=click.Choice(get_args(Form), case_sensitive=False),
    help="How the text report spells the prescription. Repeatable. Default: as the job's submitter takes it.",
)
@click.option("-v", "--verbose", is_flag=True, help="In text, show every job, finding and piece of evidence in full.")
@gate_options
@input_options()
def command(
    inputs: Inputs,
    format_name: str,
    output: Path | None,
    also: list[Target],
    settings_as: tuple[Form, ...],
    verbose: bool,
    baseline: tuple[Path, ...],
    wait: float,
    **gate_flags: Any,
) -> None:
    """Diagnose jobs: the root cause, its evidence and cost, and the fix.

    INPUT is a file, a folder, an archive, a URL, or - for standard input.
    """
    targets = [(format_name, output), *also]
    _refuse_clashes(targets)
    config = inputs.config.with_flags(**gate_flags)
    earlier = None
    if baseline:
        from analyzer.gate.baseline import load_baseline

        earlier = load_baseline(baseline, config.match_by)
    keep = partial(_keep, match_by=config.match_by, with_section=any(name == "html" for name, _ in targets))
    jobs, report = _read(inputs, keep, wait, partial(still_arriving, config=config, named=inputs.named))
    inputs.account_for(report.inputs, len(jobs))
    failures = {job.diagnosis.job_id: job.stated_failure for job in jobs if job.stated_failure}
    gate = judge(report, config, earlier, [job.label for job in jobs], inputs.named, failures)

    renderer = _Renderer(report, gate, jobs, config.match_by, verbose, settings_as)
    for name, path in targets:
        deliver(renderer.render(name), path)
    if gate.exit_code and ("text", None) not in targets:
        for job, judgement in gate.with_standing("unknown", "failed")[:MOST_REASONS]:
            if judgement.check != "input":  # named already
                say(gate_line(job, judgement))
        say(gate_headline(gate))
    raise click.exceptions.Exit(gate.exit_code)


def _refuse_clashes(targets: list[Target]) -> None:
    """Annotations can share standard output with text: both are a log."""
    taken: dict[Path | None, str] = {}
    for name, path in targets:
        place = path and path.resolve()
        if place in taken and (path or {name, taken[place]} != {"text", "github"}):
            raise MrDoctorError(f"{taken[place]} and {name} cannot both go to {path or 'standard output'}")
        taken[place] = name


def _keep(job: Job, diagnosis: Diagnosis, match_by: str | None, with_section: bool) -> _Read:
    label = job.settings.get(match_by) if match_by else None
    if not with_section:
        return _Read(diagnosis, label, stated_failure(job), None)
    from analyzer.reports.html.report import job_section

    return _Read(diagnosis, label, stated_failure(job), job_section(job, diagnosis))


def _read(
    inputs: Inputs, keep: Callable[[Job, Diagnosis], _Read], wait_s: float, incomplete: Callable[[Report], bool]
) -> tuple[list[_Read], Report]:
    if wait_s and "-" in inputs.paths:
        raise MrDoctorError("--wait cannot read standard input again")
    deadline, announced = time.monotonic() + wait_s, False
    while True:
        with inputs.run() as run:
            jobs = sorted(run.map(keep, inputs.workers_for(run)), key=lambda job: job.diagnosis.job_id or "~")
        report = report_of((job.diagnosis for job in jobs), run.inputs)
        left_s = deadline - time.monotonic()
        if left_s <= 0 or not incomplete(report):
            return jobs, report
        if not announced:
            say(f"waiting up to {left_s:.0f} s for the input to be complete")
            announced = True
        time.sleep(min(left_s, POLL_S, wait_s / 10))


@frozen
class _Renderer:
    """Each format's libraries are loaded only if it is asked for."""

    report: Report
    gate: GateResult
    jobs: list[_Read]
    match_by: str | None
    verbose: bool
    settings_as: tuple[Form, ...]

    def render(self, format_name: str) -> "str | RenderableType":
        match format_name:
            case "json":
                labels = [{self.match_by: job.label} if self.match_by else {} for job in self.jobs]
                return to_json(gated_document(self.report, self.gate, labels))
            case "html":
                from analyzer.reports.html.report import render_sections

                return render_sections([job.section for job in self.jobs if job.section], self.report)
            case "markdown":
                from analyzer.reports.markdown import markdown_report

                return markdown_report(self.report, self.gate)
            case "junit":
                from analyzer.reports.junit import junit_report

                return junit_report(self.report, self.gate)
            case "github":
                from analyzer.reports.annotations import annotations

                return annotations(self.report, self.gate)
        from analyzer.reports.job_text import TextOptions
        from analyzer.reports.text import text_report

        return text_report(self.report, self.gate, TextOptions(self.verbose, self.settings_as))
