"""How an interpreter declares the messages that it understands, and how a message finds its interpreters."""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cache, cached_property
from typing import Any, ClassVar, TypeVar

from ahocorasick_rs import AhoCorasick

from analyzer.frozen import frozen
from analyzer.ids import ATTEMPT_ID, CONTAINER_ID, JOB_ID, TASK_ID
from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.floods import Flood
from analyzer.parsers.logs.record import Record, Writer
from analyzer.patterns import regex

Found = re.Match[str]
Handler = TypeVar("Handler", bound=Callable[[Any, Record, Found], None])

# Patterns only ever see this much of a message, which bounds their time.
SPAN = 1200
_PLACEHOLDERS = {
    "<attempt>": f"({ATTEMPT_ID.pattern})",
    "<container>": f"({CONTAINER_ID.pattern})",
    "<task>": f"({TASK_ID.pattern})",
    "<job>": f"({JOB_ID.pattern})",
    "<host>": r"(\w[\w.-]{0,252})",
    "<x>": r"(\d{1,15}(?:\.\d{1,18})?(?:E-\d{1,2})?)",
}
_SPELT_DIGITS = regex(r"(\{[\d,]{1,20}\})|\[\d-\d\]|\d")  # a count of repetitions is none
_REMEMBERED_MESSAGES = 20_000


class Role(Enum):
    FACT = auto()  # a message of one line
    REPORT = auto()  # begins an error message, which runs on until the next logged line
    DATA = auto()  # no error, whatever it quotes: its interpreter reads all of it once it has ended
    ASIDE = auto()  # may stand inside another message, and does not end it


@frozen
class Phrase:
    keyword: str
    source: str
    role: Role
    proves_hadoop: bool
    once: bool
    flood_name: str | None
    until: re.Pattern[str] | None
    may_begin_log: bool

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return _compiled(self.source)

    @cached_property
    def for_any_digits(self) -> re.Pattern[str] | None:
        """The pattern with any digit where it asks for certain ones. None if it never does."""
        source = _SPELT_DIGITS.sub(lambda found: found[1] or r"\d", self.source)
        return None if source == self.source else _compiled(source)

    @cached_property
    def flood(self) -> Flood | None:
        integers = {number for name, number in self.pattern.groupindex.items() if name.startswith("integer_")}
        is_number = tuple(number + 1 in integers for number in range(self.pattern.groups))
        return Flood(self.flood_name, is_number, self.once) if self.flood_name else None


def _compiled(source: str) -> re.Pattern[str]:
    for placeholder, expansion in _PLACEHOLDERS.items():
        source = source.replace(placeholder, expansion)
    source = re.sub("<n>", lambda place: rf"(?P<integer_{place.start()}>\d{{1,18}})(?!\d)", source)
    return re.compile(source, re.IGNORECASE)


def phrase(
    keyword: str,
    pattern: str = "",
    role: Role = Role.FACT,
    proves_hadoop: bool = True,
    *,
    once: bool = False,
    flood: str | None = None,
    until: str | None = None,
    begins_log: bool = False,
) -> Callable[[Handler], Handler]:
    """Calls the method for a message that holds `keyword`, which is lower case and has no digits, and fits `pattern`.

    Patterns ignore case and see each run of spaces as one. Two options make a common message cheap:

    - `once`: the method need not hear the same words again, until some other phrase has been heard.
    - `flood`: the method need hear only the first in each log, and with `once` each whose groups of text differ from
      the last one's. All of them, with the pattern's groups, none of which may be optional, are rows of
      `builder.floods` under this name, for the interpreter's `finish` to take.

    A method may change `builder.origin` only if the pattern has an `<attempt>`, or with `begins_log`.

    A message of `Role.DATA` runs on to the line in which `until` is found, or else to the next logged line.
    """
    end = regex(until) if until else None
    declared = Phrase(keyword, pattern, role, proves_hadoop, once, flood, end, begins_log or "<attempt>" in pattern)

    def declare(method: Handler) -> Handler:
        method.__dict__.setdefault("phrases", []).append(declared)
        return method

    return declare


class Interpreter:
    writer: ClassVar[Writer | None] = None

    def __init__(self, builder: LogTableBuilder) -> None:
        self.builder = builder

    def end_of_log(self) -> None:
        """One file of a container has ended, or the source has."""

    def finish(self) -> None:
        """The source has ended."""


@frozen(slots=True)
class Listener:
    phrase: Phrase
    handle: Callable[[Record, Found], None]
    writer: Writer | None


Hit = tuple[Listener, Found]


def words_of(message: str) -> str:
    """As patterns see it."""
    return " ".join(message[:SPAN].split())


def hits_of(listeners: Iterable[Listener], words: str) -> list[Hit]:
    return [(listener, found) for listener in listeners if (found := listener.phrase.pattern.search(words))]


class Phrasebook:
    def __init__(self, interpreters: Iterable[Interpreter]) -> None:
        self._listeners = [
            Listener(declared, getattr(interpreter, name), interpreter.writer)
            for interpreter in interpreters
            for name, method in vars(type(interpreter)).items()
            for declared in getattr(method, "phrases", ())
        ]
        self._matcher = _matcher(tuple(listener.phrase.keyword for listener in self._listeners))
        self._by_words: dict[bytes, list[Listener]] = {}
        self._unheard: set[str] = set()  # every container prints the same banners and traces

    def look_up(self, message: str) -> list[Hit]:
        if message in self._unheard:
            return []
        words = words_of(message)
        hits = hits_of(self._listeners_to(words), words)
        if not hits and len(message) < SPAN and len(self._unheard) < _REMEMBERED_MESSAGES:
            self._unheard.add(message)
        return hits

    def look_up_shape(self, shape: str) -> tuple[list[Hit], bool]:
        """The hits of every message of this shape, and whether its digits might bring others."""
        words = words_of(shape)
        patterns = filter(None, (listener.phrase.for_any_digits for listener in self._listeners_to(words)))
        return self.look_up(shape), any(pattern.search(words) for pattern in patterns)

    def _listeners_to(self, message: str) -> list[Listener]:
        words = message.encode(errors="replace").translate(None, b"0123456789")
        listeners = self._by_words.get(words)
        if listeners is None:
            if len(self._by_words) >= _REMEMBERED_MESSAGES:
                self._by_words.clear()
            found = self._matcher.find_matches_as_indexes(words.decode().lower(), overlapping=True)
            listeners = self._by_words[words] = [self._listeners[at] for at in sorted({at for at, _, _ in found})]
        return listeners


@cache
def _matcher(keywords: tuple[str, ...]) -> AhoCorasick:
    return AhoCorasick(keywords)
