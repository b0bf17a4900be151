"""Web pages, saved or copied: their text line by line, and what a job's overview says."""

import html
import re
from collections.abc import Iterable, Iterator

from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.clock import time_in
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.patterns import regex
from analyzer.secrets import mask_text

# Named one by one, because `<init>` and `<memory:1024, vCores:1>` are a log's own words.
_NAMES = (
    "!doctype|html|head|title|meta|link|script|style|body|div|span|p|br|hr|pre|code|tt|a|b|i|u|em|strong|font|center"
    "|blockquote|h[1-6]|ul|ol|li|table|thead|tbody|tfoot|tr|td|th|img|input"
)
_TAG = regex(rf"<(/?(?:{_NAMES}))(?:[\s/][^<>]{{0,2000}}+)?>", re.IGNORECASE)
_MARKS = regex(r"<(?:html|body|pre|br|td|p|div|code|span)[\s/>]|&(?:lt|gt|quot|nbsp|#\d{2,3});", re.IGNORECASE)
_LONGEST_ROW = 200  # lines
_STATES = {"SUCCESS": "SUCCEEDED"}
_TIMES = {"submitted": "submit_time", "launched": "launch_time", "started": "launch_time", "finished": "finish_time"}


def is_markup(head: str) -> bool:
    """A log that quotes a server's error page is none: there, markup begins late and is rare."""
    marks = len(_MARKS.findall(head))
    return marks > 0 and (bool(_TAG.match(head.lstrip())) or "&lt;init&gt;" in head or marks * 8 > head.count("\n"))


def without_markup(lines: Iterable[str]) -> Iterator[str]:
    """As many lines as went in. A table's row is gathered on the first of its lines that has text."""
    row: list[str] = []
    for line in lines:
        tags = [tag.lower() for tag in _TAG.findall(line) if tag.lower() in ("tr", "/tr", "pre", "/table")]
        text = html.unescape(_TAG.sub(_spacing, line)).replace("\xa0", " ")
        if row and tags and tags[0] != "/tr":
            yield from _gathered(row)
        if tags[-1:] == ["tr"] or (row and not tags and len(row) < _LONGEST_ROW):
            row.append(text)
        elif row:
            row.append(text)
            yield from _gathered(row)
        else:
            yield text
    yield from _gathered(row)


def _spacing(tag: re.Match[str]) -> str:
    return " " if tag[1].lower().strip("/") in ("td", "th", "tr", "br", "p", "div", "li") else ""


def _gathered(row: list[str]) -> list[str]:
    lines, cells = row.copy(), [text.strip() for text in row if text.strip()]
    row.clear()
    if cells and not any(cell.startswith("at ") for cell in cells):
        first = next(index for index, text in enumerate(lines) if text.strip())
        return [" ".join(cells) if index == first else "" for index in range(len(lines))]
    return lines


class JobPage(Interpreter):
    """Words such as `State:` mean something only below a job's name."""

    writer = "client"

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._user: str | None = None
        self._named = False

    @phrase("job job_", r"^(?:MapReduce|Hadoop) Job <job>")
    @phrase("hadoop job_", r"^Hadoop <job> on ")
    def _title(self, record: Record, found: Found) -> None:
        self.builder.job(record, found[1])

    @phrase("name", r"^Job ?Name ?: ?(\S.{0,300})", proves_hadoop=False)
    def _name(self, record: Record, found: Found) -> None:
        if not record.headed:
            self._named = True
            self.builder.job(record).update(name=mask_text(found[1]), user=self._user)

    @phrase("user", r"^User(?: Name)? ?: ?([\w.@-]{1,99})$", Role.ASIDE, proves_hadoop=False)
    def _user_name(self, record: Record, found: Found) -> None:
        self._user = found[1]
        if self._named:
            self.builder.job(record)["user"] = found[1]

    @phrase("stat", r"^(?:Status|State) ?: ?(SUCCESS|SUCCEEDED|FAILED|KILLED|RUNNING)$", Role.ASIDE, False)
    def _state(self, record: Record, found: Found) -> None:
        if self._named:
            self.builder.job(record)["status"] = _STATES.get(found[1].upper(), found[1].upper())

    @phrase("ed", r"^(Submitted|Launched|Started|Finished)(?: At)? ?: ?(.{10,60})", Role.ASIDE, proves_hadoop=False)
    def _moment(self, record: Record, found: Found) -> None:
        if self._named:
            self.builder.job(record)[_TIMES[found[1].lower()]] = time_in(found[2])

    @phrase("map", r"^(Map)s? <n> \d", Role.ASIDE, proves_hadoop=False)
    @phrase("reduce", r"^(Reduce)s? <n> \d", Role.ASIDE, proves_hadoop=False)
    def _task_count(self, record: Record, found: Found) -> None:
        if self._named:  # the first such table counts tasks, and the second attempts
            self.builder.job(record).setdefault(f"total_{found[1].lower()}s", int(found[2]))
