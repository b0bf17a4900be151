"""The JVM's garbage collection log: Java 8's bracketed form and the unified form of Java 9 and later."""

import re
from types import SimpleNamespace

from analyzer.frames.event_kinds import EventKind
from analyzer.parsers.logs.builder import LogEvent, LogTableBuilder
from analyzer.parsers.logs.clock import time_in
from analyzer.parsers.logs.log4j import standard_record
from analyzer.parsers.logs.record import Record
from analyzer.patterns import regex
from analyzer.units import MB_IN

_MOST_LINES = 60  # a collection's record is broken up by the tenuring table and by G1's decisions
_SPAN = 4000
_END = " secs]"
_NUMBER = r"\d{1,15}(?:[.,]\d{1,9})?"
_SIZE = rf"({_NUMBER})([BKMG])"
_HEAP = rf"(?<![\d.,]){_SIZE}(?:\({_NUMBER}[BKMG]\))?->{_SIZE}\({_SIZE}\)"
_SOURCES = {
    # 12.345: [GC (Allocation Failure) [PSYoungGen: 65536K->10720K(76288K)] 65536K->18442K(251392K), 0.0213 secs]
    "start": r"\[(Full GC|GC)(?=--| ?\[| \(| pause| remark| cleanup| ?\d| *$)(?: pause)?(?: \(([^()]{1,60})[()])?",
    "uptime": rf"(?<![\d.,:+-])({_NUMBER}): (?:#\d{{1,9}}: )?$",
    "bracket": r"[\[\]]",
    "seconds": rf"(?<![\d.])({_NUMBER}) secs$",
    "heap": _HEAP,
    "g1_heap": rf"Heap: {_HEAP}",
    "old_generation": r"\[(?:CMS|Tenured)(?::|\d| \(|$)|concurrent mode (?:failure|interrupted)",
    # [12.345s][info][gc] GC(7) Pause Full (G1 Evacuation Pause) 250M->248M(256M) 812.345ms
    "unified": rf"GC\(\d{{1,9}}\) Pause (\w{{1,20}})(.{{0,200}}?) (?:{_HEAP} )?({_NUMBER})ms$",
    "unified_uptime": rf"\[({_NUMBER})(m?)s *\]",
}
_PATTERNS = SimpleNamespace(**{name: regex(source) for name, source in _SOURCES.items()})


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _heap_details(parts: tuple[str, ...]) -> dict[str, float]:
    sizes = (_number(number) * MB_IN[unit.strip("B")] for number, unit in zip(parts[::2], parts[1::2], strict=True))
    return {name: round(size, 3) for name, size in zip(("before_mb", "after_mb", "capacity_mb"), sizes, strict=True)}


def may_be_gc(text: str) -> bool:
    return "GC" in text or "Heap: " in text or _END in text


class GcLog:
    def __init__(self, builder: LogTableBuilder) -> None:
        self._builder = builder
        self._open: Record | None = None
        self._next_number = 0  # of the line after the open record's last
        self._start: re.Match[str] | None = None
        self._depth = 0
        self._outermost = ""  # the open record's text, less what stands in inner brackets
        self._last: LogEvent | None = None
        self.pauses = 0

    def takes(self, number: int, text: str) -> bool:
        """Where a logged message breaks into a record, the lines below are that message's, until one ends a pause."""
        goes_on = self._open and (_END in text or (number == self._next_number and not standard_record(number, text)))
        if not (goes_on or may_be_gc(text)):
            return False
        text = text[:_SPAN]
        if start := _PATTERNS.start.search(text):
            self._open, self._start, self._depth, self._outermost = Record(number, text, ""), start, 0, ""
            self._follow(number, text[start.start() :])
            return True
        if self._open and goes_on:
            if len(self._open.more) >= _MOST_LINES or "Exception" in text or "Error" in text:
                self._open = None
                return False
            self._open.more.append(text)
            self._follow(number, text)
            return True
        if found := _PATTERNS.unified.search(text.rstrip()):
            self._unified(Record(number, text, "", time_in(text[:80])), found)
            return True
        if self._last and (found := _PATTERNS.g1_heap.search(text)):
            self._last.details |= _heap_details(found.groups())
            return True
        return False

    @property
    def is_open(self) -> bool:
        return self._open is not None

    def end_of_log(self) -> None:
        self._open = self._last = None

    def _follow(self, number: int, text: str) -> None:
        at, self._next_number = 0, number + 1
        for bracket in _PATTERNS.bracket.finditer(text):
            if self._depth == 1:
                self._outermost += text[at : bracket.start()]
            self._depth += 1 if bracket[0] == "[" else -1
            at = bracket.end()
            if self._depth == 0:
                self._legacy()
                return
        if self._depth == 1:
            self._outermost += text[at:] + " "

    def _legacy(self) -> None:
        record, start = self._open, self._start
        assert record and start
        self._open = None
        seconds = _PATTERNS.seconds.search(self._outermost[-40:])
        if not seconds:
            return
        before = record.text[: start.start()][-80:]
        record.time = time_in(before)
        uptime = _PATTERNS.uptime.search(before)
        heaps = _PATTERNS.heap.findall(self._outermost)
        full = start[1] != "GC" or any(map(_PATTERNS.old_generation.search, [record.text, *record.more]))
        details = _heap_details(heaps[-1]) if heaps else {}
        self._pause(record, start[2], _number(seconds[1]), full, _number(uptime[1]) if uptime else None, details)

    def _unified(self, record: Record, found: re.Match[str]) -> None:
        kind, qualifiers, *heap, millis = found.groups()
        uptime = _PATTERNS.unified_uptime.search(record.text, 0, found.start())
        uptime_s = _number(uptime[1]) / (1000 if uptime[2] else 1) if uptime else None
        cause = qualifiers.rpartition(" (")[2].strip(" ()") or None
        details = _heap_details(tuple(heap)) if heap[0] else {}
        self._pause(record, cause, _number(millis) / 1000, kind == "Full", uptime_s, details)

    def _pause(
        self,
        record: Record,
        cause: str | None,
        seconds: float,
        full: bool,
        uptime_s: float | None,
        heap: dict[str, float],
    ) -> None:
        details = {"seconds": seconds, "full": int(full), "uptime_s": uptime_s, **heap}
        self._last = self._builder.event(EventKind.GC_PAUSE, record, cause, **details)
        self.pauses += 1
