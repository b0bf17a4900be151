"""Takes a line apart: what other programs put before it, then the time, level and logger of any log4j layout."""

import re
from functools import lru_cache
from itertools import pairwise
from types import SimpleNamespace
from typing import NamedTuple

from analyzer.parsers.logs.clock import DATE, TIMESTAMP, Clock, midnight
from analyzer.parsers.logs.record import Record, shape_of
from analyzer.patterns import regex

LEVELS = "TRACE|DEBUG|INFO|WARNING|WARN|ERROR|FATAL|SEVERE"
_LEVEL_NAMES = {"WARNING": "WARN", "SEVERE": "ERROR"}
_LONGEST_PREFIX = 200
_LEARNT_PREFIXES = 8
_REMEMBERED_SHAPES = 4096
_LONGEST_REMEMBERED = 500  # characters of a line whose fields are remembered by its shape

# Hadoop's own layouts, for containers and for daemons:
# 2026-03-04 15:06:07,890 INFO [main] org.apache.hadoop.mapred.MapTask: Finished spill 0
# 2026-03-04 15:06:07,890 WARN org.apache.hadoop.util.JvmPauseMonitor: Detected pause in JVM or host machine
# and Tez's:
# 2026-03-04 15:06:07,890 [INFO] [Fetcher_O {Map_1} #0] |orderedgrouped.MergeManager|: Setting merger's parent thread
_STANDARD = regex(
    r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d),(\d{3}) \[?(INFO|WARN|ERROR|FATAL|DEBUG)\]? "
    r"(?:\[[^\]]{1,300}\] |\[[^|]{1,300}\] (?=\|))?\|?([a-zA-Z][\w$]{0,99}\.[\w.$]{1,300})\|?: ",
    re.ASCII,  # a block's times are read from its bytes
)
_CLOCK_TIME = regex(r":\d\d:\d\d")

_KNOWN_PREFIXES = (
    r"[>|]+(?!-)",  # a quoted mail
    r"\d{1,7}(?:[:|)]|\.(?=\s)|-(?=\s|\d{4}-))(?!\d\d:\d\d)|\d{1,7}(?=\s|$)(?! [a-z]{3} \d{4})",  # a line number
    r"[\w.-]{1,60} {1,40}\|(?= |$)",  # docker compose
    r"\[[\d:.,TZ +-]{19,35}[A-Z]{0,5}\] \{[\w.]{1,60}:\d{1,6}\} [A-Z]{4,8} -(?: Subtask[\w .-]{0,80}:?)?",  # Airflow
    r"[\d:.TZ+-]{20,40} std(?:out|err) [FP]\b",  # a container runtime
    r"[a-z]{3} {1,2}\d\d? \d\d:\d\d:\d\d [\w.-]{1,99} [\w./-]{1,60}(?:\[\d{1,9}\])?:(?= )",  # syslog
)
_CLASS_NAME = (
    r"(?![\w.$]{0,300}(?:Exception|Error|InvalidToken)\b)(?:[a-z_][\w$]{0,60}\.){1,16}[a-z][\w$]{0,99}(?:\.audit)?"
)
_SOURCES = {
    "prefix": rf"\s{{0,80}}+(?!(?:{LEVELS}) )(?:{'|'.join(_KNOWN_PREFIXES)})",
    "beeline": rf"\s{{0,80}}+({LEVELS}) {{1,2}}:(?= |$)",
    "time": rf"\[?{TIMESTAMP}\]?",
    "level": rf"\[? ?({LEVELS})(?: {{0,2}}\]|(?=[\s:|]|$))",
    "thread": r"\[(?!pid=)(?:[^\[\]]|\[[^\[\]]{0,99}\]){0,200}+\]|\((?:[^()]|\([^()]{0,40}\)){0,200}+\)",
    "logger": rf"({_CLASS_NAME})(?::\d{{1,6}}|\.\w{{1,60}}\([\w.:]{{1,99}}\))?(?=:?(?:\s|$))",
    "barred_logger": r"\|([a-z][\w.$]{1,200})\|(?=:)",
    "short_logger": r"(?!\w{0,99}(?:Exception|Error)\b|Counters)([a-z][\w$]{1,60})(?::\d{1,6})?(?=: | - | \[)",
    "gap": r"\s{0,80}+(?:[-:|](?=\s|$)\s{0,80}+){0,2}",
    "inner": (
        rf"(?<![\w/:-])\[?(?:{DATE}[T ])?\d\d:\d\d:\d\d(?:[,.]\d{{1,9}})?\]?:? {{1,3}}(?:- )?"
        rf"(?:(?:\[[^\]]{{1,99}}\] {{1,3}})?\[?(?:{LEVELS})\b|Stage-\d)"
        # With its line break stripped: `number of splits:1226/12/25 19:28:21 INFO`
        r"|(?:20\d\d[-/]\d\d[-/]\d\d|\d\d/\d\d/\d\d)[T ]\d\d:\d\d:\d\d(?:[,.]\d{3})?:? {1,3}"
        rf"(?:(?:\[[^\]]{{1,99}}\] {{1,3}})?\[?(?:{LEVELS})\b|Stage-\d)"
    ),
    "failure": r"exception|error:|caused by|%",
}
_PATTERNS = SimpleNamespace(**{name: regex(source, re.IGNORECASE) for name, source in _SOURCES.items()})


class Fields(NamedTuple):
    """Where they stand in every line of one shape."""

    message_start: int
    level: str | None
    logger: slice

    @classmethod
    def of(cls, record: Record) -> "Fields":
        start, logger = len(record.text) - len(record.message), record.logger or ""
        at = record.text.rfind(logger, 0, start)
        return cls(start, record.level, slice(at, at + len(logger)))

    def record(self, number: int, text: str, time: int | None) -> Record:
        return Record(number, text, text[self.message_start :], time, self.level, text[self.logger] or None)


def standard_record(number: int, text: str) -> Record | None:
    """Of a line in one of Hadoop's own layouts, with no other line run into it. Only such lines are prefiltered."""
    found = _STANDARD.match(text)
    if not found or _CLOCK_TIME.search(text, end := found.end()):
        return None
    second, millis, level, logger = found.groups()
    time = time_of(second)
    return Record(number, text, text[end:], time and time + int(millis), level, logger)


@lru_cache(maxsize=256)
def time_of(second: str) -> int | None:
    day, clock = midnight(second[:10]), tuple(map(int, second[11:].split(":")))
    return day and day + (clock[0] * 3600 + clock[1] * 60 + clock[2]) * 1000


class Layout:
    """Reads the lines of one text, and learns the prefix that a scheduler or a collector gives to them."""

    def __init__(self) -> None:
        self.clock = Clock()
        self._prefixes: dict[str, re.Pattern[str]] = {}
        self._timed_fields: dict[str, Fields] = {}  # by shape
        self.has_own_times = False

    def read(self, number: int, text: str) -> list[Record]:
        """More than one record where a web page ran several lines into one."""
        if record := standard_record(number, text):
            self.has_own_times = True
            return [record]
        if text.startswith("\tat "):
            return [Record(number, text, text[1:])]
        if self._prefixes or len(text) >= _LONGEST_REMEMBERED:
            return self._read_anew(number, text)
        if not _CLOCK_TIME.search(text):
            return [_untimed_fields(shape_of(text)).record(number, text, None)]
        return self._read_timed(number, text)

    def _read_timed(self, number: int, text: str) -> list[Record]:
        """Where a line begins with its time, later ones of its shape have their fields in the same places."""
        shape, time = shape_of(text), _PATTERNS.time.match(text)
        if time and (fields := self._timed_fields.get(shape)):
            return [fields.record(number, text, self.clock.read(time))]
        records = self._read_anew(number, text)
        if time and len(records) == 1 and not (self._prefixes or self._prefix_end(text)[0]):
            if len(self._timed_fields) >= _REMEMBERED_SHAPES:
                self._timed_fields.clear()
            self._timed_fields[shape] = Fields.of(records[0])
        return records

    def _read_anew(self, number: int, text: str) -> list[Record]:
        starts = [found.start() for found in _PATTERNS.inner.finditer(text)] if _CLOCK_TIME.search(text) else []
        starts = [start for start in starts if text[:start].strip()] if len(starts) < 3 else starts[not starts[0] :]
        if starts and self._learn_prefix(text[: starts[0]]):
            del starts[0]
        cuts = [0, *starts, len(text)]
        pieces = [text[start:end].rstrip() for start, end in pairwise(cuts)] if starts else [text]
        return [self._take_apart(number, piece) for piece in pieces]

    def _learn_prefix(self, before: str) -> bool:
        """Whether what stands before a logged line is a prefix, and not the end of the message before it."""
        if len(before) > _LONGEST_PREFIX or _PATTERNS.failure.search(before.replace("ERROR", "")):
            return False
        if self._prefix_end(before + "0000-00-00")[0] >= len(before.rstrip()):
            return True
        rest = _fields(Record(0, before, before), Clock()).message
        tagged = rest.startswith("[") and rest.rstrip().endswith("]")
        if len(rest.split()) > 3 and not tagged and not rest.rstrip().endswith(("-", "|", ">")):
            return False
        if "=" in rest and not rest.rstrip().endswith(("-", "|", ">", "]", '"')):
            return False  # the last of a run of counters
        shape = re.sub(r"(?:\\\s)+", r"\\s{0,20}+", re.sub(r"\d+", r"\\d{1,20}+", re.escape(before.strip())))
        if len(self._prefixes) >= _LEARNT_PREFIXES:
            del self._prefixes[next(iter(self._prefixes))]
        self._prefixes[shape] = re.compile(r"\s{0,80}+" + re.sub(LEVELS, f"(?:{LEVELS})", shape))
        return True

    def _prefix_end(self, text: str) -> tuple[int, str | None]:
        """Where the line proper begins, and the level that Beeline gives it."""
        ends = (found.end() for learnt in self._prefixes.values() if (found := learnt.match(text)))
        end, level = max(ends, default=0), None
        for _ in range(4):
            beeline = _PATTERNS.beeline.match(text, end)
            if not (prefix := beeline or _PATTERNS.prefix.match(text, end)):
                break
            end, level = prefix.end(), beeline[1].upper() if beeline else level
        return end, level

    def _take_apart(self, number: int, text: str) -> Record:
        end, level = self._prefix_end(text)
        record = _fields(Record(number, text, text[end:].lstrip()), self.clock)
        self.has_own_times |= record.time is not None
        if end and not self.has_own_times and (found := _PATTERNS.time.search(text, 0, end)):
            record.time = self.clock.read(found)
        if level not in (None, "INFO") and not record.headed and record.time is None and record.logger is None:
            record.level = level
        return record


@lru_cache(maxsize=_REMEMBERED_SHAPES)
def _untimed_fields(shape: str) -> Fields:
    return Fields.of(Layout()._take_apart(0, shape))


def _fields(record: Record, clock: Clock) -> Record:
    """Moves the layout's fields, in whatever order they stand, out of the message."""
    text, at = record.message, 0
    in_header = True  # a dash after the level ends the header, unless a class name follows
    for _ in range(7):
        begun = record.time is not None or record.level is not None
        if record.time is None and (found := _PATTERNS.time.match(text, at)):
            record.time = clock.read(found)
        elif record.level is None and (found := _PATTERNS.level.match(text, at)) and _is_level(found, record):
            record.level = _LEVEL_NAMES.get(found[1].upper(), found[1].upper())
        elif record.logger is None and (found := _logger_at(text, at, record)):
            record.logger = found[1]
        elif in_header and (found := _PATTERNS.thread.match(text, at)):
            if not begun and not _PATTERNS.level.match(text, _PATTERNS.gap.match(text, found.end()).end()):
                break
        elif in_header and record.level and record.logger is None and (found := _PATTERNS.short_logger.match(text, at)):
            record.logger = found[1]
        else:
            break
        gap = _PATTERNS.gap.match(text, found.end())
        at = gap.end()
        if record.level and gap[0].strip() in (":", "-"):
            in_header = False
    record.message = text[at:]
    return record


def _logger_at(text: str, at: int, record: Record) -> re.Match[str] | None:
    found: re.Match[str] | None = _PATTERNS.logger.match(text, at)
    if not (found and _is_logger(found, record)):
        found = _PATTERNS.barred_logger.match(text, at)
    return found


def _is_level(found: re.Match[str], record: Record) -> bool:
    """`Error: Java heap space` begins with a message, not with a level."""
    following = found.string[found.end() : found.end() + 200]
    if following.startswith(":") and not record.logger and found[1].upper() == "ERROR":
        return False
    return found[1].isupper() or record.time is not None or bool(_PATTERNS.logger.match(following.lstrip()))


def _is_logger(found: re.Match[str], record: Record) -> bool:
    """A host's name has dots too."""
    last = found[1].rpartition(".")[2]
    if record.level:
        return last[0].isupper() or found.string[found.end() : found.end() + 2] in (": ", " -", " (", " [", ":")
    return last[0].isupper() and found.string.startswith(":", found.end())
