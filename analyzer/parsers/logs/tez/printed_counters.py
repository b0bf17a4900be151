"""The counters that Hive prints below a DAG's summary: a line for each group, and one for each of its counters."""

from collections import Counter

from analyzer.frames.schemas import vertex_scope
from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.log4j import standard_record
from analyzer.parsers.logs.phrases import Interpreter
from analyzer.parsers.logs.record import Record
from analyzer.parsers.logs.tez.counters import TASK_COUNTERS, group_named
from analyzer.parsers.logs.writers import logs_as
from analyzer.patterns import regex

_TEZS_HEADING = regex(r"(?<!\S)(org\.apache\.tez\.common\.counters\.\w{1,40}|TaskCounter_\w{1,200}):$")
_HEADING = regex(r"(?:^|: )([\w.$ ]{2,200}):$")
_COUNTER = regex(r"(?<!\S)([\w.]{1,200}): (-?\d{1,18})$")
_ALONE = regex(r"[\w.$ ]{1,200}\w:| {0,80}+[\w.]{1,200}: -?\d{1,18}")
# TaskCounter_Reducer_2_INPUT_Map_1
_OF_AN_EDGE = regex(r"TaskCounter_((?:Map|Reducer)_\d{1,5})_(IN|OUT)PUT_(?:((?:Map|Reducer)_\d{1,5})$)?")


def may_be_printed(line: Record) -> bool:
    """Many a logged message ends as a heading or a counter does, so it must hold nothing else."""
    return bool(_ALONE.fullmatch(line.message))


class PrintedCounters(Interpreter):
    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._group: str | None = None
        self._job_id: str | None = None
        self._of_vertices: dict[tuple[str | None, str, str], Counter[str]] = {}  # by job, vertex and group

    def end_of_log(self) -> None:
        self._group = None

    def takes(self, line: Record) -> bool:
        if self._group is None and "Counter" not in line.text:
            return False
        text = line.text[-400:].rstrip()
        if standard_record(0, line.text) and logs_as(line.logger or "") != "client" and not may_be_printed(line):
            self._group = None
        elif heading := _TEZS_HEADING.search(text) or (self._group and _HEADING.search(text)):
            job = self.builder.job(line)
            job["engine"], self._job_id, self._group = "tez", job["job_id"], group_named(heading[1].strip())
        elif self._group and (counter := _COUNTER.search(text)):
            self._store(self._group, counter[1], int(counter[2]))
        elif line.message.strip():
            self._group = None
        return self._group is not None

    def _store(self, group: str, name: str, value: int) -> None:
        builder, job_id = self.builder, self._job_id
        builder.counters[job_id, "total", None, group, name] = value
        if not (edge := _OF_AN_EDGE.match(group)):
            return
        vertex, other = edge[1].replace("_", " "), (edge[3] or "").replace("_", " ")
        self._of_vertices.setdefault((job_id, vertex, group), Counter())[name] = value
        if other and edge[2] == "IN":
            row = builder.edges.setdefault((job_id, other, vertex), {"producer": other, "consumer": vertex})
            row["sorted"] = row.get("sorted") or name == "REDUCE_INPUT_RECORDS"
            row["movement"] = "SCATTER_GATHER" if row["sorted"] else "BROADCAST"

    def finish(self) -> None:
        """A vertex's counters are the sums of its inputs' and outputs'."""
        sums: dict[tuple[str | None, str], Counter[str]] = {}
        for (job_id, vertex, _), counters in self._of_vertices.items():
            sums.setdefault((job_id, vertex), Counter()).update(counters)
        for (job_id, vertex), counters in sums.items():
            self.builder.vertices.setdefault((job_id, vertex), {"job_id": job_id, "name": vertex})
            for name, value in counters.items():
                self.builder.counters[job_id, vertex_scope(vertex), None, TASK_COUNTERS, name] = value
