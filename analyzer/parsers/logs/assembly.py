"""Groups lines into messages, hands each to its interpreters, and keeps those that tell of trouble."""

import re
from collections.abc import Callable

from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.errors import EXCEPTION, FRAME, MOST_LINES, ErrorCollector, is_trouble
from analyzer.parsers.logs.framing import RULE
from analyzer.parsers.logs.phrases import SPAN, Hit, Role
from analyzer.parsers.logs.record import Record
from analyzer.parsers.logs.writers import Writers
from analyzer.patterns import regex

MOST_CHARACTERS = 200_000
_WRAPPED_LINES = 4  # of one line that a mailing list broke up, blank ones included

# Caused by: java.io.IOException: Broken pipe
# ... 12 more
_CONTINUES = regex(r"caused by\b|suppressed:|\.\.\. ?\d{1,5} (?:more|common frames)", re.IGNORECASE)
# Exception in thread "main" java.lang.OutOfMemoryError: Java heap space
# Container [pid=7,containerID=container_1700000000000_0042_01_000002] is running beyond physical memory limits.
_BEGINS = regex(
    r"exception in thread|error: |(?-i:FAILED|Failed): |traceback \(most recent call last\)"
    r"|exception from container-launch|container \[pid=|container launch failed|attemptid:|diagnostics ?:"
    r"|# there is insufficient memory",
    re.IGNORECASE,
)
# Task Id : attempt_149935675 5232_0001_m_000005_0, where a terminal broke the line at a fixed column
_START_OF_ID = regex(r"\b(?:job|application|task|attempt)_\w{0,40} ?$")
_REST_OF_ID = regex(r"[\dmr]{0,13}_[\dmr]|\d{1,6},")


def begins_message(text: str) -> bool:
    return bool(_BEGINS.match(text) or EXCEPTION.match(text))


def begins_report(text: str) -> bool:
    return bool(_BEGINS.match(text)) and not text.lower().startswith(("error", "failed", "exception in"))


def continues(text: str) -> bool:
    """As part of a stack trace, even where each of its lines was logged apart."""
    return bool(FRAME.match(text) or _CONTINUES.match(text))


class Assembler:
    def __init__(
        self, builder: LogTableBuilder, look_up: Callable[[str], list[Hit]], errors: ErrorCollector, writers: Writers
    ) -> None:
        self._builder = builder
        self._look_up = look_up
        self._errors = errors
        self._writers = writers
        self._open: Record | None = None
        self._is_report = False  # it quotes other errors, which therefore do not end it
        self._data_until: re.Pattern[str] | None = None  # set while the open message is data
        self._has_trace = False
        self._wrapped = ""  # the open message, while its words may still turn out to be a phrase
        self._last_words = ""  # how the latest line ended
        self._characters = 0
        self.understood = False

    def add(self, line: Record) -> None:
        message = line.message
        if self._data_until and self._open and not line.headed:
            self._add_to_data(line)
            return
        if not message or (self._open is None and RULE.fullmatch(line.text)):
            if line.headed:
                self._begin(line)
            elif self._open:
                self._extend(line)
            return
        if self._last_words.endswith(" at") and self._open and not line.headed and FRAME.match(f"at {message}"):
            message = f"at {message}"  # a frame, wrapped after its first word
        introduced, self._last_words = self._last_words.endswith(":"), f" {message[-9:].rstrip()}"
        if (frame := FRAME.match(message)) or _CONTINUES.match(message):
            if line.headed and self._open and not self._tells_of_trouble(self._open):
                self.close()  # a routine line before it is no part of it
            self._extend(line)
            self._has_trace |= bool(frame)
            self._wrapped = ""
            self._tell(line, [hit for hit in self._look_up(message) if hit[0].phrase.role is Role.ASIDE])
            return

        hits = self._look_up(message)
        if any(listener.phrase.role is not Role.ASIDE for listener, _ in hits):
            if line.time is None and self._open and self._open.level and self._wrapped:
                line.time = self._open.time
            self._interpret(line, hits)
            return
        if self._open is None or self._ends_message(line, introduced):
            self._begin(line)
            self._tell(line, hits)
            return
        self._extend(line)
        self._tell(line, hits)
        if self._wrapped and len(self._open.more) <= _WRAPPED_LINES and len(self._wrapped) < SPAN:
            is_in_id = _REST_OF_ID.match(message) and _START_OF_ID.search(self._wrapped)
            self._wrapped = self._wrapped.rstrip() + message if is_in_id else f"{self._wrapped} {message}"
            self._try_unwrapped(self._open)

    def add_whole(self, line: Record, hits: list[Hit]) -> None:
        """The short way for a logged message that is known to be a plain error, or one line that is none."""
        line.writer = self._writers.of(line, self._builder.origin)
        if line.likeness is None:
            self._tell(line, hits)
        else:
            self._errors.keep(line)

    def _add_to_data(self, line: Record) -> None:
        self._extend(line)
        self._has_trace = True
        self._tell(line, [hit for hit in self._look_up(line.message) if hit[0].phrase.role is Role.ASIDE])
        if self._data_until and self._data_until.search(line.text):
            self.close()

    @property
    def awaits_message(self) -> bool:
        """A mail program broke the line after its time and level."""
        return self._open is not None and not self._open.message and not self._open.more

    def takes_frames(self, number: int, frames: list[str]) -> bool:
        """The short way for the commonest lines of all: more frames of a trace, in which no phrase stands."""
        record = self._open
        if not (record and self._has_trace and number == record.number + len(record.more) + 1):
            return False
        characters = self._characters + sum(map(len, frames))
        if len(record.more) + len(frames) > MOST_LINES or characters > MOST_CHARACTERS:
            return False
        record.more += frames
        self._last_words, self._characters = "", characters
        return True

    def close(self) -> None:
        if self._open:
            record, self._open = self._open, None
            if not self._data_until:
                self._errors.consider(record, self._is_report, self._has_trace)

    def _tells_of_trouble(self, record: Record) -> bool:
        return self._is_report or bool(record.more) or is_trouble(record, record.message, self._has_trace)

    def _ends_message(self, line: Record, introduced: bool) -> bool:
        """`introduced`: the line before it ended in a colon."""
        assert self._open
        if line.headed:
            return True
        if self._is_report:
            return line.level == "INFO" or line.logger is not None
        if line.logger is not None:
            return bool(self._open.message)
        if line.time is not None:
            return not line.text.lstrip().startswith("[")  # YARN puts a time before each part of a diagnosis
        if _BEGINS.match(line.message):
            return bool(self._open.more) or self._open.message[-1:] not in ("", ":")
        if line.level is not None:
            return line.level != self._open.level or self._has_trace
        # The exception that is logged with a message stands right below it, and has the frames still to come.
        follows_message = self._open.level is not None or self._open.logger is not None
        return bool(EXCEPTION.match(line.message)) and not introduced and (self._has_trace or not follows_message)

    def _begin(self, line: Record) -> None:
        self.close()
        self._open, self._has_trace, self._data_until, self._characters = line, False, None, len(line.text)
        self._is_report, self._wrapped = begins_report(line.message), line.message + " "
        line.writer = line.writer or self._writers.of(line, self._builder.origin)

    def _extend(self, line: Record) -> None:
        record = self._open
        if record is None or len(record.more) >= MOST_LINES or self._characters > MOST_CHARACTERS:
            self._begin(line)
        elif line.number == record.number + len(record.more):  # another piece of the same line
            lines = record.more or [record.text]
            lines[-1] += " " + line.text
            record.text = record.text if record.more else lines[0]
            self._characters += len(line.text)
        else:
            record.more.append(line.text)
            self._characters += len(line.text)

    def _interpret(self, line: Record, hits: list[Hit]) -> None:
        self._begin(line)
        self._settle(line, hits)

    def _try_unwrapped(self, record: Record) -> None:
        hits = [hit for hit in self._look_up(self._wrapped) if hit[0].phrase.role is not Role.ASIDE]
        if hits:
            self._settle(record, hits)

    def _settle(self, record: Record, hits: list[Hit]) -> None:
        self._tell(record, hits)
        self._wrapped = ""
        self._is_report = any(listener.phrase.role is Role.REPORT for listener, _ in hits)
        self._data_until = next((listener.phrase.until for listener, _ in hits if listener.phrase.until), None)
        if self._data_until:
            if self._data_until.search(record.message):
                self.close()
        elif not self._is_report:
            self._open = None
            if len(record.message) > 400 or record.level in ("ERROR", "FATAL"):  # it may have run into the next one
                self._errors.consider(record, is_report=False, has_trace=False)

    def _tell(self, line: Record, hits: list[Hit]) -> None:
        for listener, found in hits:
            if listener.writer and listener.phrase.role is not Role.ASIDE:
                line.writer = self._writers.of(line, self._builder.origin, listener.writer)
            listener.handle(line, found)
            if listener.phrase.flood:
                self._builder.flood_line(listener.phrase.flood, line, found.groups())
            self.understood |= listener.phrase.proves_hadoop
