"""What a signature is, and how its phrases are found in text that was wrapped, re-spaced or re-cased."""

import re
from enum import Enum, auto
from functools import cache, partial
from typing import Literal

from analyzer.frozen import frozen
from analyzer.patterns import regex

QUOTE_CHARACTERS = 300
HOST = r"[\w.-]{1,255}"
PATH = r"(?P<path>(?:\w{2,8}:)?/[^\s,;\"']{0,400}[\w*/}])"
CLASS = (
    r"(?:main class|NoClassDefFoundError:(?: Could not initialize class)?|NotFoundException:(?: Class)?"
    r"|validate serde:) (?!java\.lang\.Class)(?P<class>[\w.$/]{0,300}\w)"
)
ATTEMPT = r"attempt_\w{15,70}"
_IGNORED = b">" + bytes(code for code in range(128) if chr(code).isspace())
_QUOTE_MARKS = regex(r"^[> ]{1,20}", re.MULTILINE)


class Weight(Enum):
    """How much a message says about why something failed."""

    SPECIFIC = auto()
    GENERIC = auto()  # an exception that the catalogue does not know
    VAGUE = auto()  # only that something failed
    ROUTINE = auto()  # healthy jobs log it


@frozen(eq=False)
class Signature:
    """Each string of phrases holds alternatives, separated by `|`. Case and white space never matter in them."""

    id: str
    says: str  # the line that holds this is the one quoted
    needs: tuple[str, ...] = ()  # each must appear too, anywhere in the text
    unless: str = ""
    fields: tuple[str, ...] = ()  # regular expressions with named groups; the first to fill a group wins
    weight: Weight = Weight.SPECIFIC

    def fits(self, squeezed: str) -> bool:
        return (
            holds(squeezed, self.says)
            and all(holds(squeezed, phrases) for phrases in self.needs)
            and not holds(squeezed, self.unless)
        )


@frozen(eq=False, kw_only=True)
class KnownError(Signature):
    """`what` and the steps may hold `{field|words for when it is missing}`.

    Besides the signature's own fields there are `error` (the exception), `said` (the quoted line), `frame` (the job's
    own first frame) and `input` (a sentence on what the attempt read).
    """

    cause: str
    what: str = ""  # completes "A map failed: "
    step: str
    step_on_tez: str = ""  # where other keys are not all that differs
    owner: Literal["job", "cluster", "unknown"] = "job"
    retry_can_succeed: bool | None = False
    confidence: Literal["confirmed", "likely", "possible"] = "confirmed"  # less, where the words have several causes
    command: str = ""
    setting: tuple[str, str] | None = None  # a key and a value that cure it
    of_client: bool = False  # no task is involved, and `what` stands alone


# The job, the cluster or a third service may be at fault, so nothing says whether another try would pass.
of_unknown_owner = partial(KnownError, owner="unknown", retry_can_succeed=None, confidence="likely")


class LaunchError(KnownError):
    """One that comes before any of the job's code runs."""


@frozen(eq=False, kw_only=True)
class Harmless(Signature):
    remark: str  # for someone who asks about it
    weight: Weight = Weight.ROUTINE


def squeeze(text: str) -> str:
    """Without the marks that a mail puts before each line that it quotes, either."""
    if text.isascii():  # several times quicker
        return text.encode().lower().translate(None, _IGNORED).decode()
    return "".join(text.lower().replace(">", "").split()).encode(errors="replace").decode()


@cache
def alternatives(phrases: str) -> tuple[str, ...]:
    return tuple(filter(None, squeeze(phrases).split("|")))


def holds(squeezed: str, phrases: str) -> bool:
    return any(map(squeezed.__contains__, alternatives(phrases)))


def extract(text: str, *patterns: str) -> dict[str, str]:
    """The named groups of the patterns, which see the text as one line with single spaces."""
    flat = " ".join(_QUOTE_MARKS.sub("", text).split())
    found: dict[str, str] = {}
    for pattern in patterns:
        if match := _compiled(pattern).search(flat):
            found = {name: value for name, value in match.groupdict().items() if value} | found
    return found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def locate(text: str, phrases: str) -> tuple[int, str] | None:
    """The number, from 0, of the line where the first phrase present begins, and what to quote of that line."""
    lines = text.split("\n")
    squeezed_lines = [squeeze(line) for line in lines]
    squeezed = "".join(squeezed_lines)
    position = next((found for phrase in alternatives(phrases) if (found := squeezed.find(phrase)) >= 0), None)
    if position is None:
        return None
    number = 0
    while position >= len(squeezed_lines[number]):
        position -= len(squeezed_lines[number])
        number += 1
    return number, _excerpt(lines[number].strip(), position)


def _excerpt(line: str, squeezed_position: int) -> str:
    """Of a long line, the stretch from a few words before the phrase."""
    if len(line) <= QUOTE_CHARACTERS:
        return line
    start = seen = 0
    for word in re.finditer(r"\S+", line):
        if seen > squeezed_position - QUOTE_CHARACTERS // 3:
            break
        start = word.start() + max(0, min(len(word[0]), squeezed_position - seen) - QUOTE_CHARACTERS // 2)
        seen += len(word[0])
    return line[start : start + QUOTE_CHARACTERS].strip()
