"""`mapred job -history [all]` as text. Times are whole seconds on the printing machine's clock.

Attempts are listed without a status: the lists of tasks, and of failures by node, supply it.
"""

import re
from collections import defaultdict
from dataclasses import field, replace
from datetime import UTC, datetime
from typing import Any

from analyzer.frames.joined import ENDED
from analyzer.frames.tables import Authority, Parsed
from analyzer.frozen import mutable
from analyzer.ids import attempt_number, task_id_of
from analyzer.parsers.counter_names import counter_of
from analyzer.parsers.documents import MALFORMED
from analyzer.parsers.fields import count_of, host_of, text_of, time_of
from analyzer.parsers.lines import lines_of
from analyzer.parsers.table_builder import TableBuilder
from analyzer.parsers.text import open_text
from analyzer.sources.source import Source
from analyzer.units import MONTHS

_TIME = r"\s{0,40}(\d\d?)-(\w{3,4})\.?-(\d{4}) (\d\d):(\d\d):(\d\d)(?: \([^)]{1,60}\))?"
_HEADING = r"(?:(SUCCEEDED|FAILED|KILLED) )?(\w{3,12}) task list for job_|(FAILED|KILLED) task attempts by nodes"
_ROW = r"((?:task|attempt)_\d{1,19}_\d{4,10}_[mr]_[\d_]{6,24})(?=\s)"
_TASK_LOGS = r"(?:https?://[^\s/]{1,300}/tasklog\?attemptid=\w{1,80}|n/a)\Z"
_DETAILS = ("User", "JobName", "Submitted At", "Launched At", "Finished At", "Status")


@mutable
class _Entry:
    """A task or an attempt. An error's stack trace runs over further lines."""

    identifier: str
    status: str | None
    line: int
    lines: list[str]


@mutable
class _Printout:
    job_id: str
    line: int
    details: dict[str, str] = field(default_factory=dict)
    counters: list[tuple[str, str, list[int]]] = field(default_factory=list)
    summary: dict[str, list[int]] = field(default_factory=dict)  # attempts: all, successful, failed, killed
    entries: list[_Entry] = field(default_factory=list)
    by_node: dict[tuple[str | None, str], str] = field(default_factory=dict)  # a status, by host and task
    listing: re.Match[str] | None = None
    entry: _Entry | None = None

    def read(self, line: str, number: int) -> None:
        stripped = line.strip()
        if heading := re.match(_HEADING, stripped):
            self.listing, self.entry = heading, None
        elif self.listing is None:
            self._read_overview(stripped)
        elif self.listing[3]:
            host = host_of(stripped.split(maxsplit=1)[0]) if stripped else None
            for task_id in re.findall(r"task_[\dmr_]{1,70}", stripped):
                self.by_node.setdefault((host, task_id), self.listing[3])
        elif self.listing[2] in ("MAP", "REDUCE") and (row := re.match(_ROW + _TIME, stripped)):
            self.entry = _Entry(row[1], self.listing[1], number, [line.lstrip()[len(row[1]) :]])
            self.entries.append(self.entry)
        elif self.entry:
            self.entry.lines.append(line)

    def _read_overview(self, line: str) -> None:
        key, _, value = line.partition(":")
        cells = [cell.strip() for cell in line.split("|")[1:]]
        if key in _DETAILS:
            self.details.setdefault(key, value.strip())
        elif len(cells) >= 5 and all(
            re.fullmatch(r"-?\d[\d,.'\u2019\u02bc_?\ufffd\s]{0,30}", cell) for cell in cells[-3:]
        ):
            values = [int(re.sub(r"[^\d-]", "", cell)) for cell in cells[-3:]]
            self.counters.append((*counter_of(cells[0], "|".join(cells[1:-3])), values))
        elif tally := re.match(r"(Map|Reduce|Cleanup)((?:\s{1,20}\d{1,9}){4})(?:\s|$)", line):
            self.summary[tally[1]] = [int(count) for count in tally[2].split()]


def parse_text(source: Source) -> Parsed:
    printouts: list[_Printout] = []
    with open_text(source) as stream:
        for number, line in enumerate(lines_of(stream), 1):
            if title := re.search(r"Hadoop job:\s{1,9}(job_[\d_]{1,40})", line):
                printouts.append(_Printout(title[1], number))
            elif printouts:
                printouts[-1].read(line, number)
    rows = TableBuilder(source.name)
    for printout in printouts:
        try:
            _add_job(printout, rows)
            _add_tasks(printout, rows)
        except MALFORMED:
            rows.losses.append("the printout is not as Hadoop writes it")
    return replace(rows.parsed("printout", Authority.PRINTOUT, when_empty="a printout of no job"), local_clock=True)


def _add_job(printout: _Printout, rows: TableBuilder) -> None:
    details, status = printout.details, printout.details.get("Status")
    succeeded = {kind: count_of(tally[1]) for kind, tally in printout.summary.items() if status == "SUCCEEDED"}
    submit, launch, finish = (_times(details.get(key, ""), 1)[0][0] for key in _DETAILS[2:5])
    rows.line = printout.line
    rows.job(
        printout.job_id,
        name=text_of(details.get("JobName")),
        user=text_of(details.get("User")),
        status=status if status in ENDED else "UNKNOWN",
        submit_time=submit,
        launch_time=launch,
        finish_time=finish,
        total_maps=succeeded.get("Map"),
        total_reduces=succeeded.get("Reduce"),
    )
    if not printout.summary:
        printout.counters[-1:] = []  # it may have lost digits
    for column, scope in enumerate(("map", "reduce", "total")):
        rows.counters(
            printout.job_id, scope, ((group, name, values[column]) for group, name, values in printout.counters)
        )
    attempts = {entry.identifier for entry in printout.entries if entry.identifier.startswith("attempt")}
    launched = sum(printout.summary.get(kind, [0])[0] for kind in ("Map", "Reduce"))
    lists_all = attempts or any(entry.status == "SUCCEEDED" for entry in printout.entries)
    if "Cleanup" not in printout.summary or (lists_all and len(attempts) < launched):
        rows.losses.append("the printout is cut short")


def _add_tasks(printout: _Printout, rows: TableBuilder) -> None:
    attempts: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for entry in printout.entries:
        text = "\n".join(entry.lines).rstrip()
        if entry.status:
            (start, finish), rest = _times(text, 2)
            rows.task(
                entry.identifier,
                status=entry.status,
                start_time=start,
                finish_time=finish,
                split_locations=text_of(rest.partition("\n")[0]) if entry.status == "SUCCEEDED" else None,
            )
        elif attempt := _attempt(entry, text):
            attempts[task_id_of(entry.identifier)].append(attempt)
        else:
            rows.losses.append(f"the printout is cut short or damaged at line {entry.line}")
    for task_id, of_task in attempts.items():
        task = rows.tasks.get(task_id, {})
        winner = _winner(of_task, task)
        task["successful_attempt_id"] = winner and winner["attempt_id"]
        for attempt in of_task:
            status = "SUCCEEDED" if attempt is winner else _status_of_loser(attempt, task_id, printout)
            rows.attempt(**attempt, status=status)


def _attempt(entry: _Entry, text: str) -> dict[str, Any] | None:
    """None unless the entry has its last column, the link to its logs."""
    reduces = "_r_" in entry.identifier
    times, rest = _times(text, 4 if reduces else 2)
    known = list(filter(None, times))
    logs = next(filter(None, (re.search(_TASK_LOGS, line.rstrip()) for line in rest.split("\n"))), None)
    if logs is None:
        return None
    before = rest[: rest.index(logs.string) + logs.start()]
    host, error = [*before.split(maxsplit=1), "", ""][:2]
    columns = {"shuffle_finish_time": known[1], "sort_finish_time": known[2]} if len(known) == 4 else {}
    return columns | {
        "attempt_id": entry.identifier,
        "start_time": times[0],
        "finish_time": known[-1] if len(known) > 1 else None,
        "host": host_of(host),
        "error": text_of(error),
        "line": entry.line,
    }


def _winner(attempts: list[dict[str, Any]], task: dict[str, Any]) -> dict[str, Any] | None:
    if task.get("status") != "SUCCEEDED":
        return None
    clean = [attempt for attempt in attempts if not attempt["error"] and attempt["finish_time"]]
    return max(
        clean,
        key=lambda attempt: (attempt["finish_time"] == task["finish_time"], attempt_number(attempt["attempt_id"])),
        default=None,
    )


def _status_of_loser(attempt: dict[str, Any], task_id: str, printout: _Printout) -> str:
    error = attempt["error"] or ""
    if re.match(r"Speculation:|Task KILL is received|Reducer preempted|TaskAttempt killed", error):
        return "KILLED"
    listed = printout.by_node.get((attempt["host"], task_id))
    return listed or ("FAILED" if error else "UNKNOWN" if attempt["finish_time"] else "RUNNING")


def _times(text: str, count: int) -> tuple[list[int | None], str]:
    """The times that the text starts with, padded to `count`, and the rest of it."""
    times: list[int | None] = []
    while len(times) < count and (found := re.match(_TIME, text)):
        day, year, hour, minute, second = map(int, found.group(1, 3, 4, 5, 6))
        moment = datetime(year, MONTHS.index(found[2][:3].lower()) + 1, day, hour, minute, second, tzinfo=UTC)
        # An unset time, -1, prints as the last second of 1969 in the printer's zone.
        times.append(time_of(round(moment.timestamp()) * 1000) if year > 1970 else None)
        text = text[found.end() :]
    return times + [None] * (count - len(times)), text.strip()
