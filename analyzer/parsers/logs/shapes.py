"""What the reader would do with any line of one shape.

A line's shape is its text with each digit made a zero. A log of millions of lines has a few thousand shapes. Every
verdict here comes from the readers' own phrases and from the catalogue, so a new phrase or signature is heeded at once.
"""

import re
from dataclasses import replace
from enum import IntEnum, auto
from typing import NamedTuple

from analyzer.parsers.logs.assembly import begins_message, begins_report, continues
from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.counters import PRINTED_LINE, CounterBlocks
from analyzer.parsers.logs.errors import FRAME, is_nodes_routine, is_trouble
from analyzer.parsers.logs.floods import Flood
from analyzer.parsers.logs.framing import END_MARK, RULE, Frames
from analyzer.parsers.logs.gc import may_be_gc
from analyzer.parsers.logs.json_layout import may_be_escaped, may_be_json
from analyzer.parsers.logs.log4j import Fields, Layout, standard_record
from analyzer.parsers.logs.phrases import Hit, Listener, Phrasebook, Role
from analyzer.parsers.logs.record import Origin, Record, Writer
from analyzer.parsers.logs.tez.printed_counters import may_be_printed
from analyzer.parsers.logs.writers import logs_as
from analyzer.patterns import regex
from analyzer.secrets import mask_text, may_hold_secret
from analyzer.secrets.names import STEMS
from analyzer.signatures import depends_on_digits

# \tat java.base/java.lang.Thread.run(Thread.java:829)
_BARE_FRAME = regex(r"\tat [\w$/@<>-]+\.[\w$./@<>-]+\((?:[\w$]+\.\w+(?::0+)?|Native Method|Unknown Source)\)")
_AGGREGATION = regex(r"LogAggregationType: [A-Z]{1,20}")
_SECRETS_NAME = regex("|".join([*map(re.escape, STEMS), r"-\w\W{0,3}$"]))
_LONGEST_SKIPPED = 1000  # characters. Judging a longer line costs as much as reading it
_LONGEST_FRAME = 300
_LONGEST_FLOOD_MESSAGE = 400  # a longer one may have run into the next, and is looked at for errors too


class Use(IntEnum):
    """For a message of one line. From `SKIP` on, the reader may be spared it."""

    READ = auto()
    FACT = auto()  # it is read, but begins no other attempt's log
    TROUBLE = auto()  # it may be an error, and no phrase stands in it
    ANYTHING = auto()  # it may even be a container's heading, as one behind a prefix is
    SKIP = auto()  # it leaves no trace
    FIRST_OF_SHAPE = auto()  # a node's routine warning
    FIRST_OF_WORDS = auto()  # it states a fact that it is enough to hear once
    FLOOD = auto()  # its phrase's groups are cut out of all such lines at once
    PADDING = auto()  # right after a heading, it tells nothing
    CONTAINER = auto()  # a container's heading, which Hadoop 3 repeats for each of its files
    FILE = auto()  # the heading of a container's file
    END = auto()  # of one
    COUNTER = auto()  # a line of a block of counters, as Hadoop prints it
    FRAME = auto()  # of a stack trace, with nothing in it but names of code


class Section(IntEnum):
    """What a heading of `yarn logs` begins."""

    UNCHANGED = 0
    LOG = auto()
    SCRIPT = auto()  # of which only a few lines are read
    LISTING = auto()  # of which none is


class Verdict(NamedTuple):
    use: Use = Use.READ
    section: Section = Section.UNCHANGED
    is_heading: bool = False
    read_in_script: bool = False
    opens_secret: bool = False  # the lines below it may be masked because of it
    logger: str | None = None  # set for the lines in a standard layout that surely begin a message
    writer: Writer | None = None
    flood: Flood | None = None
    spans: tuple[tuple[int, int], ...] = ()  # of a flood's groups, or of the words of a fact
    fields: Fields | None = None  # set if such a line, as a whole message, tells of no trouble
    listeners: tuple[Listener, ...] = ()  # of such a line


class Shapes:
    def __init__(self, phrasebook: Phrasebook) -> None:
        self.phrasebook = phrasebook
        self._counters = CounterBlocks(LogTableBuilder("", Origin()))

    def judge(self, shape: str) -> Verdict:
        verdict = self._of_line(shape)
        if verdict.use is Use.READ and not verdict.logger and "container: container_" in shape.lower():
            verdict = verdict._replace(use=Use.ANYTHING)
        return verdict._replace(opens_secret=True) if _opens_secret(shape) else verdict

    def _of_line(self, shape: str) -> Verdict:
        frames = Frames()
        if shape.find(END_MARK) > 0:
            return Verdict(section=Section.LOG, is_heading=True)
        if shape.startswith(("LogLastModifiedTime:", "LogLength:", "LogContents:")):
            return Verdict(Use.PADDING, is_heading=True)
        if not shape or RULE.fullmatch(shape):
            return Verdict(Use.PADDING, is_heading=bool(shape))
        if frames.is_heading(shape):
            return _of_heading(shape, frames)._replace(is_heading=True)
        if (record := standard_record(0, shape)) and self._begins_message(record):
            assert record.logger
            record.writer = logs_as(record.logger)
            verdict = self._of_message(record)
            return verdict._replace(logger=record.logger, writer=record.writer or verdict.writer)
        if len(shape) < _LONGEST_FRAME and _BARE_FRAME.fullmatch(shape) and not may_be_gc(shape):
            return Verdict(Use.READ if any(self.phrasebook.look_up_shape(shape[1:])) else Use.FRAME)
        # The reader takes a counter for nothing else, but a group's heading may be any line.
        is_plain = has_no_fields if "=" in shape else self._is_plain
        if PRINTED_LINE.fullmatch(shape) and not may_hold_secret(shape) and is_plain(shape):
            return Verdict(Use.COUNTER)
        return Verdict(read_in_script=Frames.is_read_in_script(shape))

    def _is_plain(self, shape: str) -> bool:
        """It has no field of a layout, and no words that anything listens for."""
        message = shape.lstrip()
        record = Record(0, shape, message)
        return has_no_fields(shape) and not (
            any(self.phrasebook.look_up_shape(message))
            or depends_on_digits(message)
            or is_trouble(record, message, has_trace=bool(FRAME.match(message)))
            or begins_message(message)
        )

    def _begins_message(self, record: Record) -> bool:
        """Surely, whatever came before it, and as it stands."""
        shape = record.text
        if len(shape) > _LONGEST_SKIPPED or may_be_gc(shape) or may_be_json(shape) or may_be_escaped(shape):
            return False
        is_taken = self._counters.takes(with_ones(record))
        return not (self._has_counters() or is_taken or may_be_printed(record) or continues(record.message))

    def _of_message(self, record: Record) -> Verdict:
        hits, undecided = self.phrasebook.look_up_shape(record.message)
        if record.writer == "client" or undecided:
            return Verdict()
        if depends_on_digits(record.message) or begins_report(record.message):
            return Verdict(Use.READ if hits else Use.TROUBLE)
        roles = {listener.phrase.role for listener, _ in hits} - {Role.ASIDE}
        if roles:
            if record.level in ("ERROR", "FATAL") or len(record.message) > _LONGEST_FLOOD_MESSAGE:
                return Verdict()
        elif is_trouble(record, record.message, has_trace=False):
            return Verdict() if hits else Verdict(Use.FIRST_OF_SHAPE if is_nodes_routine(record) else Use.TROUBLE)
        verdict = _of_phrases(record, hits) if hits else Verdict(Use.SKIP)
        listeners = tuple(listener for listener, _ in hits)
        if verdict.use is Use.READ and not any(listener.phrase.may_begin_log for listener in listeners):
            verdict = verdict._replace(use=Use.FACT)
        return verdict._replace(fields=Fields.of(record), listeners=listeners) if roles <= {Role.FACT} else verdict

    def _has_counters(self) -> bool:
        counters = self._counters.builder.counters
        found = bool(counters)
        counters.clear()
        self._counters.end_of_log()
        return found


def _opens_secret(shape: str) -> bool:
    """Found by trying a secret on the next line: bare, and behind the same fields of a layout."""
    if "PRIVATE KEY" not in shape and not _SECRETS_NAME.search(shape[-60:].lower()):
        return False
    record = standard_record(0, shape)
    leads = {"", shape.removesuffix(record.message) if record else ""}
    rests = [f"\n{lead}Xy7pq92Lm\n-----END</a>" for lead in leads]
    return not all(mask_text(shape + rest).endswith(rest) for rest in rests)


def with_ones(line: Record) -> Record:
    """A number with its thousands set apart does not begin with a zero."""
    return replace(line, message=line.message.replace("0", "1"))


def has_no_fields(shape: str) -> bool:
    """Of any layout."""
    record, *others = Layout().read(0, shape)
    return (record.message, record.time, record.level, record.logger) == (shape.lstrip(), None, None, None) and not (
        others
        or may_be_gc(shape.replace("GC time", ""))
        or may_be_json(shape)
        or "\\" in shape
        or Frames().is_heading(shape.lstrip())
        or ":00:00" in shape  # with a year of zeros, it is not read as a time
    )


def _of_heading(shape: str, frames: Frames) -> Verdict:
    """`frames` has read this heading alone."""
    if shape.startswith(END_MARK):
        return Verdict(Use.END, Section.LOG)
    if frames.origin:
        return Verdict(Use.CONTAINER, Section.LOG)
    if frames.file_name:
        section = Section.LISTING if frames.in_listing else Section.SCRIPT if frames.in_script else Section.LOG
        return Verdict(Use.FILE, section)
    return Verdict(Use.PADDING if _AGGREGATION.fullmatch(shape) else Use.READ)


def _of_phrases(record: Record, hits: list[Hit]) -> Verdict:
    shape, (listener, found) = record.text, hits[0]
    start = len(shape) - len(record.message)
    if not record.message.startswith(found.string):  # it has runs of spaces, so the pattern's places are not its own
        return Verdict()
    if not shape[: start + max(found.end() for _, found in hits)].isascii():  # spans are counted in bytes
        return Verdict()
    if all(listener.phrase.once and not listener.phrase.flood for listener, _ in hits):
        words = start + min(found.start() for _, found in hits), len(shape.encode())
        return Verdict(Use.FIRST_OF_WORDS, spans=(words,))
    if len(hits) == 1 and listener.phrase.flood and not may_hold_secret(shape):
        spans = tuple((start + first, start + last) for first, last in found.regs[1:])
        return Verdict(Use.FLOOD, writer=listener.writer, flood=listener.phrase.flood, spans=spans)
    return Verdict()
