"""What a job is listed and found by."""

from collections.abc import Sequence
from urllib.parse import unquote_plus

import polars as pl

from analyzer.diagnosis.result import Diagnosis, Finding
from analyzer.frames.event_kinds import EventKind
from analyzer.frames.join.clocks import if_dated
from analyzer.frames.joined import JoinedJob
from analyzer.patterns import regex
from analyzer.reports.escaping import shortened
from analyzer.reports.html import view
from analyzer.store.rows import JobRow

OPENING_CHARACTERS = 100
MOST_ERRORS = 100  # distinct ones; a job that has more repeats itself
ERROR_CHARACTERS = 1000  # with no stack frames, which leaves each cause's message
TEXT_CHARACTERS = 50_000  # of a job's SQL, and of what was pasted
# 2026-03-01 10:00:00,123 WARN [main] org.apache.hadoop.mapred.YarnChild: Error: java.io.IOException: ...
_ROUTINE = regex(
    r"^[\d\[].{0,40}?\b(?:INFO|WARN|ERROR|FATAL)\b.{0,200}?: (?:Error: )?|^Error: "
    r"|\b(?:[a-z][a-z0-9]{0,40}\.){2,12}(?=[A-Z])"
)
_SQL_KEYS = ("hive.query.string", "mapreduce.jdbc.input.query")


def row_of(key: str, job: JoinedJob, diagnosis: Diagnosis, pasted: Sequence[str]) -> JobRow:
    """The user's own data, `title` and `added_at`, is filled in as it is saved."""
    root = diagnosis.root
    opening = None if job.name else next(filter(str.strip, [*_errors(job)[:1], *pasted]), None)
    return JobRow(
        key=key,
        job_id=job.job_id,
        name=job.name,
        user=job.user,
        queue=job.queue,
        status=diagnosis.status,
        submit_time=if_dated(diagnosis.submit_time),
        end_time=if_dated(job.end_time),
        elapsed_s=diagnosis.elapsed_s,
        verdict=diagnosis.verdict,
        root_cause=diagnosis.root_cause,
        severity=root.severity if root else None,
        healthy=diagnosis.healthy,
        seconds_lost=diagnosis.seconds_lost,
        gb_hours_wasted=diagnosis.gb_hours_wasted,
        added_at=0,
        opening=opening and _title(opening),
        query_id=diagnosis.query_id,
        recurring=diagnosis.recurring or None,
    )


def words_of(row: JobRow, job: JoinedJob, diagnosis: Diagnosis, pasted: Sequence[str]) -> str:
    sql = job.tables.conf.filter(pl.col("key").is_in(_SQL_KEYS))["value"].drop_nulls()
    step = diagnosis.step
    words = [
        *(row.key, row.name, row.user, row.queue, row.status, row.query_id, row.verdict, row.severity),
        view.standing_of(diagnosis)[0],
        *(text for finding in diagnosis.all_findings() for text in _words_of_finding(finding)),
        *_errors(job),
        *(unquote_plus(text[:TEXT_CHARACTERS]) for text in [*sql, job.workflow_name or ""]),  # as Hive stores them
        step.sql[:TEXT_CHARACTERS] if step and step.sql and sql.is_empty() else None,
        "\n".join(pasted)[:TEXT_CHARACTERS],
    ]
    return "\n".join(filter(None, words))


def tags_of(job: JoinedJob, diagnosis: Diagnosis) -> set[tuple[str, str]]:
    findings = list(diagnosis.all_findings())
    blamed = (host for finding in findings for host in finding.hosts)
    hosts = {*job.tables.attempts["host"].drop_nulls().unique(), *blamed}
    return {("rule", finding.rule) for finding in findings} | {("host", host) for host in hosts}


def _title(text: str) -> str:
    """Without a log line's head or Java's packages, which are the same in every paste."""
    words = " ".join(_ROUTINE.sub("", text.strip()[:ERROR_CHARACTERS]).split()) or text.strip()
    return shortened(words, OPENING_CHARACTERS)


def _words_of_finding(finding: Finding) -> tuple[str | None, ...]:
    return finding.rule, view.rule_title(finding.rule), finding.cause, finding.summary


def _errors(job: JoinedJob) -> list[str]:
    logged = job.tables.log_events.filter(kind=EventKind.ERROR.value)["text"]
    texts = pl.concat([pl.Series([job.diagnostics], dtype=pl.String), job.tables.attempts["error"], logged])
    messages = texts.drop_nulls().str.replace_all(r"\n\s*at \S+\(.*", "").str.slice(0, ERROR_CHARACTERS)
    return messages.filter(messages.str.replace_all(r"\d+", "").is_first_distinct()).head(MOST_ERRORS).to_list()
