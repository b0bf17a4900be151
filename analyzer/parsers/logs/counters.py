"""Counters as they are printed: the `name=value` block of a console or a task, and a web page's table."""

import re
from functools import lru_cache
from itertools import combinations

from analyzer.parsers.counter_names import counter_of
from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.phrases import Found, Interpreter, phrase
from analyzer.parsers.logs.record import Record
from analyzer.patterns import regex
from analyzer.secrets import mask_text

_SPAN = 20_000  # a whole block, run into one line
_LONGEST_NAME_WORDS = 12
# Every locale's thousands separator: a no-break space arrives as a space, or as "?" from a JVM that writes ASCII.
_SEPARATORS = ",.' \u2019\u02bc_?\ufffd"
# Indian grouping has pairs before the last three digits.
_GROUPED = "|".join(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{2,3}}){{0,7}}[{mark}]\d{{3}}" for mark in _SEPARATORS)
_VALUE = regex(rf"-?(?:{_GROUPED}|\d{{1,19}})")
_PAIR = regex(rf" ?= ?({_VALUE.pattern})(?= |$)")
_ROW = regex(rf"(.{{3,160}}?):? (-?\d[\d{_SEPARATORS}-]{{0,80}})")
_GLUED = regex(r"(=[-\d,.]{1,26}|[a-z])(?=[A-Z])")  # where line breaks and indents were stripped
_UPPER_CASE_FILE_COUNTER = regex(r"[A-Z0-9]{2,9}_BYTES_(?:READ|WRITTEN)")
_GROUP_HEADING = regex(r"(?!at |caused by)[\w$ .()/-]{2,120}", re.IGNORECASE)
_LARGEST = 2**63
# A group's heading after one tab, or a counter after two.
PRINTED_LINE = regex(r"\t[A-Z][A-Za-z -]{1,98}[a-z] ?|\t\t[A-Z][A-Za-z\d_:() -]{0,99}=\d{1,18}")


@lru_cache(maxsize=4096)
def _hadoop_counter(text: str) -> tuple[str, str] | None:
    """The one of Hadoop's own counters that the words end in: a group's heading may stand before its name."""
    words = text.split()
    if words and _UPPER_CASE_FILE_COUNTER.fullmatch(words[-1]):
        return counter_of("FileSystemCounters", words[-1])
    for count in range(min(len(words), _LONGEST_NAME_WORDS), 0, -1):
        name = " ".join(words[-count:])
        if (counter := counter_of(None, name))[0] and (count > 1 or name.isupper()):
            return counter
    return None


@lru_cache(maxsize=4096)
def _counter_under(heading: str | None, name: str) -> tuple[str, str]:
    """A heading may have been left out of a paste, so Hadoop's own names count for more than the last one."""
    name = " ".join(name.split())
    own_group = counter_of(heading, name)
    hadoops = own_group[0] != heading and own_group[1] == name
    return (_hadoop_counter(name) if hadoops else None) or own_group


class CounterBlocks(Interpreter):
    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._owner: tuple[str | None, str | None] | None = None  # the open block's job and attempt
        self._group: str | None = None
        self._heading: str | None = None  # a line that is a group's heading, if a counter follows it

    @phrase("counters:", r"(?:^|Final Counters for <attempt>: )Counters: <n>(?! \[)")
    def _block_begins(self, record: Record, found: Found) -> None:
        attempt_id = found[1] and found[1].lower()
        if attempt_id:
            self.builder.attempt(record, attempt_id)
        self._owner = self.builder.job(record, attempt_id)["job_id"], attempt_id
        self._group = self._heading = None
        rest = " ".join(record.message[:_SPAN].split())[found.end() :]
        self._pairs(record, _GLUED.sub(r"\1 ", rest) if rest[:1].isalpha() else rest)

    def end_of_log(self) -> None:
        self._owner = self._group = self._heading = None

    def takes(self, line: Record) -> bool:
        message = line.message.rstrip()
        in_block = self._owner is not None and (not line.headed or "jobclient" in (line.logger or "").lower())
        if message and not in_block:  # a logged line that ends in `=2` is no counter of the group before it
            self._group = self._heading = None
        if not in_block and line.headed and "=" not in message[-22:]:
            self.end_of_log()
            return False
        if not message:
            return False
        if message[-1].isdigit():
            text = " ".join(message[:_SPAN].split())
            if "counters:" not in text.lower() and (self._pairs(line, text) or self._row(line, text)):
                return True
        if in_block and self._heading is None and _GROUP_HEADING.fullmatch(message.strip()):
            self._heading = message.strip()
        else:
            self.end_of_log()
        return False

    def takes_printed(self, lines: list[str]) -> bool:
        """The short way for more lines of the open block, each a `PRINTED_LINE`."""
        marks = "#" * bool(self._heading) + "".join("=" if "=" in text else "#" for text in lines)
        if not (self._owner and (self._heading or self._group)) or "##" in marks + "#":  # an empty group ends it
            return False
        (job_id, attempt_id), counters = self._owner, self.builder.counters
        scope = "attempt" if attempt_id else "total"
        for text in lines:
            name, is_counter, value = text.rpartition("=")
            if is_counter:
                self._group, self._heading = self._heading or self._group, None
                counters[job_id, scope, attempt_id, *_counter_under(self._group, name)] = int(value)
            else:
                self._heading = text.strip()
        return True

    def _pairs(self, line: Record, text: str) -> bool:
        *parts, rest = _PAIR.split(text)
        pairs = list(zip(parts[::2], parts[1::2], strict=True))
        if self._owner and len(pairs) == 1 and not rest and (self._heading or self._group):
            self._group, self._heading = self._heading or self._group, None
            self._store(line, _counter_under(self._group, pairs[0][0]), pairs[0][1])
            return True
        known = [(counter, value) for name, value in pairs if (counter := _hadoop_counter(name))]
        for counter, value in known:
            self._store(line, counter, value)
        return bool(known) and len(pairs) == 1

    def _row(self, line: Record, text: str) -> bool:
        """Name, map, reduce and total; or a name and one value."""
        row = None if line.headed else _ROW.fullmatch(text.replace(" | ", " "))
        counter = _hadoop_counter(row[1]) if row else None
        values = _cells(row[2], line.message) if row and counter else []
        if not counter or not values:
            return False
        self._store(line, counter, values[-1])
        # Hadoop 1's page leaves the two sides at zero where it has only the total.
        if len(values) == 3 and (_integer(values[0]) or _integer(values[1]) or not _integer(values[2])):
            self._store(line, counter, values[0], "map")
            self._store(line, counter, values[1], "reduce")
        return True

    def _store(self, line: Record, counter: tuple[str, str], value: str, scope: str = "total") -> None:
        self._owner = self._owner or (self.builder.job(line)["job_id"], None)
        job_id, attempt_id = self._owner
        group, name = map(mask_text, counter)
        if abs(number := _integer(value)) < _LARGEST:
            self.builder.counters[job_id, "attempt" if attempt_id else scope, attempt_id, group, name] = number


def _cells(numbers: str, message: str) -> list[str]:
    """One value or three. Where spaces stand both in and between numbers, the three must add up."""
    words = numbers.split()
    splits = (
        [" ".join(words[:first]), " ".join(words[first:second]), " ".join(words[second:])]
        for first, second in combinations(range(1, len(words)), 2)
    )
    triples = [cells for cells in splits if all(map(_VALUE.fullmatch, cells))]
    for cells in triples:
        maps, reduces, total = map(_integer, cells)
        if total in (maps + reduces, max(maps, reduces)) or not (maps or reduces):
            return cells
    in_one_cell = re.sub(r"[^\S\t]", " ", message).rstrip().endswith(numbers)
    if in_one_cell and _VALUE.fullmatch(numbers):
        return [numbers]
    return triples[0] if len(triples) == 1 else []


def _integer(text: str) -> int:
    return int(text if text.isdecimal() else re.sub(r"[^\d-]", "", text))
