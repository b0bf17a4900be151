"""Reads the lines of any log, console or paste into tables."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from analyzer.errors import UnreadableInputError
from analyzer.frames.event_kinds import EventKind
from analyzer.frames.tables import Authority, Parsed
from analyzer.ids import is_dag, job_id_in_path
from analyzer.parsers.logs.assembly import Assembler
from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.clients import client_interpreters
from analyzer.parsers.logs.counters import CounterBlocks
from analyzer.parsers.logs.engines import OtherEngines
from analyzer.parsers.logs.errors import ErrorCollector
from analyzer.parsers.logs.framing import END_MARK, Frames, origin_of, origin_of_file
from analyzer.parsers.logs.gc import GcLog
from analyzer.parsers.logs.json_layout import may_be_json, unescaped, unwrapped
from analyzer.parsers.logs.judged import Batch
from analyzer.parsers.logs.launch import LaunchLines
from analyzer.parsers.logs.log4j import Layout
from analyzer.parsers.logs.master import MasterLog
from analyzer.parsers.logs.node import AnyLog, NodeLog
from analyzer.parsers.logs.phrases import Interpreter, Listener, Phrasebook, hits_of, words_of
from analyzer.parsers.logs.prefilter import MASKING_CONTEXT, Prefilter
from analyzer.parsers.logs.record import Origin, Record, shape_of
from analyzer.parsers.logs.shapes import Shapes
from analyzer.parsers.logs.task import TaskLog
from analyzer.parsers.logs.tez.master import TezMasterLog
from analyzer.parsers.logs.tez.printed_counters import PrintedCounters
from analyzer.parsers.logs.tez.task import TezTaskLog
from analyzer.parsers.logs.verdicts import Verdicts
from analyzer.parsers.logs.writers import Writers
from analyzer.parsers.tez.simple import events_in
from analyzer.patterns import regex
from analyzer.secrets import mask_lines

_HEADING_STARTS = frozenset("CcLlE=*")
_HADOOP_LOGGER = regex(
    r"hadoop|mapred|yarn|hive|sqoop|oozie|\bpig\.|hdfs|tez|NativeCodeLoader|(?:Im|Ex)portTool|DistCp", re.IGNORECASE
)
# A manual or a list of cases quotes errors without being a report of one.
_DOCUMENT_LINE = regex(r'#{1,4} \w|\| ?:?-{3}|\[{1,2}"?[\w.-]{1,99}"?\]{1,2}$|\w{1,40} = ["\[]|(?:def|import) \w')
_LONGEST_BARE_MESSAGE = 60  # lines


def _with_coming_lines(batches: Iterator[Batch]) -> Iterator[tuple[Batch, list[str]]]:
    """Only its end may show that what a block ends with is a key."""
    held: list[Batch] = []
    try:
        for batch in batches:
            if held:
                yield held.pop(), batch.lines[:MASKING_CONTEXT]
            if batch.ends_in_secret:
                held.append(batch)
            else:
                yield batch, []
    except UnreadableInputError:
        yield from ((batch, []) for batch in held)
        raise
    yield from ((batch, []) for batch in held)


class Reader:
    def __init__(self, path: str, files: Mapping[int, str] | None = None) -> None:
        """`files`: where containers' files are read as one log, their paths by the number of each one's heading."""
        self._path = path
        self._files = {} if files is None else files
        self._container = origin_of(path)  # whose files are being read
        self.builder = builder = LogTableBuilder(path, origin_of_file(self._container, path))
        self._frames = Frames()
        self._is_prefixed = False  # the last heading was, so the next can be seen only once its line is taken apart
        self._layout = Layout()
        self._writers = Writers()
        self._errors = ErrorCollector(builder)
        self._gc = GcLog(builder)
        self._counters = CounterBlocks(builder)
        self._tez_counters = PrintedCounters(builder)
        self._engines = OtherEngines(builder)
        self._verdicts = Verdicts(builder)
        tasks = TaskLog(builder)
        logs: list[Interpreter] = [log(builder) for log in (MasterLog, TezMasterLog, NodeLog, AnyLog, LaunchLines)]
        logs += [tasks, TezTaskLog(builder, tasks)]
        # The engine is noted last, for the job that the others have made the current one.
        self._interpreters = [self._counters, *logs, *client_interpreters(builder), self._tez_counters, self._engines]
        self._interpreters.append(self._verdicts)
        self._phrasebook = Phrasebook(self._interpreters)
        self._assembler = Assembler(builder, self._phrasebook.look_up, self._errors, self._writers)
        self._loggers: set[str] = set()
        self._first_timed: Record | None = None
        self._last_timed: Record | None = None
        self._document_lines = 0
        self._last_number = 0
        self._last_lines: list[str] = []

    def read(self, blocks: Iterable[tuple[int, bytes]], ahead: bool = False) -> Parsed:
        """Where the blocks stop with an error, what came before it still counts.

        `ahead`: making them takes little Python, so another thread can do it meanwhile.
        """
        try:
            for batch, coming in _with_coming_lines(Prefilter(Shapes(self._phrasebook)).batches(blocks, ahead)):
                self._read_batch(batch, coming)
        except UnreadableInputError as error:
            parsed = self.finish(str(error))
            if parsed.outcome == "ignored" or not any(parsed.tables.filled()):
                raise
            return parsed
        return self.finish()

    def _read_batch(self, batch: Batch, coming: list[str]) -> None:
        builder, floods = self.builder, self.builder.floods
        origin = job_id = None
        for number, text, run in self._masked(batch, coming):
            known = batch.known.get(number)
            if known or number > self._last_number + 1:  # headings came between, or messages that were left out
                self._interrupt()
            if known and text in (known[0].text, ""):  # else a secret was masked
                self._add_known(*known)
            else:
                self._add(number, text)
            if run:
                self._add_run(number + 1, run)
            if builder.origin is not origin or builder.current_job != job_id:
                origin, job_id = builder.origin, builder.current_job
                floods.enter_context(number, origin, job_id)
        for lines in batch.floods:
            floods.add_block(lines)

    def _masked(self, batch: Batch, coming: list[str]) -> Iterator[tuple[int, str, list[str] | None]]:
        """Lines are masked together before anything is cut out of them, since a secret may span several."""
        numbers, lines, runs = batch.numbers, batch.lines, batch.runs
        if any(map(may_be_json, lines)):
            rows = zip(numbers, lines, runs, strict=True)
            parts = [(number, part, after) for number, line, after in rows for part in self._unwrapped(number, line)]
            numbers, lines, runs = map(list, zip(*parts, strict=True))
        before, near = self._last_lines, bisect_left(numbers, numbers[-1] - MASKING_CONTEXT) if numbers else 0
        self._last_lines = (lines[near:] if near else before + lines)[-MASKING_CONTEXT:]
        masked = islice(mask_lines(before + lines + coming), len(before), len(before) + len(lines))
        return zip(numbers, [unescaped(line) if "\\" in line else line for line in masked], runs, strict=True)

    def _unwrapped(self, number: int, line: str) -> list[str]:
        """By default Tez's history.txt is one of the master's log files."""
        if not line.startswith('{"entity":"'):
            return unwrapped(line)
        recorder = self.builder.recorder
        recorder.read(events_in([line.encode()], recorder.losses, number))
        return [""]

    def _add_run(self, first: int, lines: list[str]) -> None:
        if self._gc.is_open or self.builder.line_listener:
            is_taken = False
        elif lines[0].startswith("\tat "):
            is_taken = self._assembler.takes_frames(first, lines)
        elif is_taken := self._counters.takes_printed(lines):
            self._assembler.close()
        if is_taken:
            self._last_number = first + len(lines) - 1
        else:
            for number, text in enumerate(lines, first):
                self._add(number, text)

    def _add(self, number: int, text: str) -> None:
        if number in self._files:
            self._begin_file(self._files[number])
        frames = self._frames
        if (end := text.find(END_MARK)) > 0 and frames.is_ended_in(text, end):
            self._add(number, text[:end])  # Hadoop 2 prints no line break before the mark
            text = text[end:]
        if text[:1] in _HEADING_STARTS and self._heading(text, is_prefixed=False):
            return
        if not self._is_prefixed and frames.skips(text):
            return
        self._last_number = number
        if self._gc.takes(number, text):
            self._assembler.close()
            return
        for line in self._layout.read(number, text):
            self._add_record(line)

    def _add_known(self, line: Record, listeners: Sequence[Listener]) -> None:
        """The short way, for a message whose shape has answered all that `_add` would ask."""
        self._last_number, self._layout.has_own_times = line.number, True
        self._headed(line)
        self._assembler.add_whole(line, hits_of(listeners, words_of(line.message)) if listeners else [])

    def _interrupt(self) -> None:
        """Ends all that runs on from one line to the next."""
        self._assembler.close()
        self._counters.end_of_log()
        self._tez_counters.end_of_log()
        self.builder.line_listener = None

    def _add_record(self, line: Record) -> None:
        if self.builder.line_listener:
            self.builder.line_listener(line)
        if line.headed or (line.logger and self._assembler.awaits_message):
            self._headed(line)
        elif line.text != line.message and line.message[:1] in _HEADING_STARTS and self._heading(line.message, True):
            return
        elif self._is_prefixed and self._frames.skips(line.message):
            self._interrupt()
            return
        elif line.number <= _LONGEST_BARE_MESSAGE:
            self._document_lines += bool(_DOCUMENT_LINE.match(line.text))
        if self._tez_counters.takes(line) or self._counters.takes(line):
            self._assembler.close()
        else:
            self._assembler.add(line)

    def _begin_file(self, path: str) -> None:
        self._end_log()
        origin = origin_of(path)
        if origin.container_id != self._container.container_id:
            self._container = origin
            self._enter(origin)

    def _enter(self, origin: Origin) -> None:
        self.builder.origin, self.builder.current_job = origin, origin.job_id

    def finish(self, loss: str | None = None) -> Parsed:
        self._end_log()
        for interpreter in self._interpreters:
            interpreter.finish()
        if not self._is_about_hadoop():
            return Parsed(self._path, None, outcome="ignored", reason="text with nothing of Hadoop or the JVM in it")
        if loss is None and self._frames.cut_short:
            loss = f"it ends inside a container's {self._frames.file_name}"
        loss = loss or next(iter(self.builder.recorder.losses), None)
        kind, authority = self._kind()
        tables = self.builder.tables(authority == Authority.NODE_LOG, job_id_in_path(self._path))
        return Parsed(self._path, kind, tables, authority, "partial" if loss else "read", loss, local_clock=True)

    def _heading(self, text: str, is_prefixed: bool) -> bool:
        frames = self._frames
        container, sections = frames.origin, frames.sections
        if not frames.is_heading(text):
            return False
        if sections != frames.sections:
            self._end_log()
            self._is_prefixed = is_prefixed
            if frames.origin is not None and frames.origin is not container:
                self._container = frames.origin
                self._enter(frames.origin)
            origin = origin_of_file(self._container, frames.file_name or "")
            if is_dag(origin.job_id) or is_dag(self.builder.origin.job_id):
                self._enter(origin)
        return True

    def _headed(self, line: Record) -> None:
        if self._is_prefixed and self._frames.skips(""):  # its end was left out
            self._frames.file_name = None
        if line.logger and line.logger not in self._loggers and len(self._loggers) < 10_000:
            if (shape := shape_of(line.logger)) not in self._loggers:  # the prefilter tells no others apart
                self._engines.note_logger(line)
            self._loggers |= {line.logger, shape}
        if line.time is not None:
            origin = self.builder.origin
            origin.last_time = line.time
            if origin.container_id and not (self._first_timed and origin.first_time):
                origin.first_time = min(origin.first_time or line.time, line.time)
                self._first_timed = self._first_timed or line
            self._last_timed = line

    def _end_log(self) -> None:
        self._interrupt()
        self._gc.end_of_log()
        first, last, builder = self._first_timed, self._last_timed, self.builder
        self._first_timed = self._last_timed = None
        if first and last and (builder.origin.attempt_id or not is_dag(builder.origin.job_id)):
            builder.job(last)
            for kind, line in ((EventKind.LOG_START, first), (EventKind.LOG_END, last)):
                entry = builder.event(kind, Record(line.number, line.text[:300], "", line.time))
                entry.attempt_id, entry.container_id = None, builder.origin.container_id
        elif last and builder.jobs and last.writer != "node":
            builder.job(last)

    def _is_about_hadoop(self) -> bool:
        builder, errors = self.builder, self._errors
        if builder.origin.container_id or self._gc.pauses or any(map(_HADOOP_LOGGER.search, self._loggers)):
            return True
        if self._writers.seen and self._loggers:
            return True
        if self._document_lines >= 2:
            return errors.trace_seen
        if self._assembler.understood or builder.counters or errors.trace_seen or errors.exception_seen:
            return True
        return any(row.get("engine") for row in builder.jobs.values()) or (
            errors.signature_seen and (self._last_number <= _LONGEST_BARE_MESSAGE or bool(self._loggers))
        )

    def _kind(self) -> tuple[str, Authority]:
        builder, seen = self.builder, self._writers.seen
        if self._frames.origin and "client" not in seen:
            return "yarn-logs", Authority.CONTAINER_LOG
        if builder.origin.container_id or ((builder.masters or builder.recorder.dags) and "client" not in seen):
            return "container-log", Authority.CONTAINER_LOG
        of_daemon = self._writers.only_daemons or (not seen and builder.origin.writer == "node")
        quotes_task = any(event.writer is None and "YarnChild." in event.text for event in builder.events)
        if of_daemon and (self._verdicts.of_many_jobs or not (builder.jobs or quotes_task)):
            return "node-log", Authority.NODE_LOG
        if self._gc.pauses and not seen:
            return "gc-log", Authority.CONSOLE
        return "console" if "client" in seen else "log", Authority.CONSOLE
