"""The parts of a Java or Python stack trace that say what went wrong, and where."""

import re
from collections.abc import Iterable

from analyzer.frozen import frozen
from analyzer.patterns import regex

_THROWN = regex(r"(?<![\w.$/])((?:[a-z_]\w{0,60}+\.){1,15}+[\w$]{0,120}?(?:Exception|Error|Throwable))(?![\w$.])")
_FRAME = regex(r"\bat\s{0,20}(?:[\w.@-]{1,80}+//?)?((?:[\w$]{1,120}+\.){1,20}+[\w$<>]{1,120}+ ?\([^()]{0,150}+\))")
_MESSAGE_END = regex(r"\n|\sat [\w$./]{3,300}+[<(]|Caused by|\sat\s*$")
_PYTHON_ERROR = regex(r"(?:^|(?<=[ \t]))([A-Z]\w{0,60}?(?:Error|Exception)): (.{0,300})", re.MULTILINE)
_PYTHON_SIGNS = regex(r"Traceback \(most recent|(?<![\w.])(?:Syntax|Indentation|Tab|Import|ModuleNotFound)Error: ")
_NEXT_TRY = regex(r"TaskAttempt \d{1,3} failed")  # Tez repeats the trace for each try
_MESSAGE_START = regex(r"Caused by")
# What a wrapper says that its cause does not need.
_BOILERPLATE = regex(
    r"Hive Runtime Error while (?:processing (?:row|vector batch|writable)|closing operators)(?: \(tag=\d{1,3}\))?"
    r"|Error in configuring object|Error while running task|(?:Map|Reduce) operator initialization failed"
    r"|(?:Couldn't run retriable-command|\[Error getting row data|Async Initialization failed).{0,900}"
    r"|serious problem|\(vectorizedVertexNum \d{1,4}\)"
)
_SUPPRESSED = regex(r"\n[\t ]{1,16}Suppressed: .*(?:\n[\t ]{1,24}(?:at |\.\.\. |Caused by: ).*){0,400}+")
_ROW = regex(r'(?<=processing row )(?:\(tag=\d{1,3}\) )?\{".{0,20000}?\}(?=\s{1,20}at |\s{0,20}$)', re.MULTILINE)
# Where Hadoop, Hive or Pig hands over to the job's code.
_ENTRY = regex(r"\.(?:map|reduce|setup|cleanup|configure|evaluate|exec) ?\(")
_PYTHON_FRAME = regex(r'File "[^"\n]{1,400}", line \d{1,9}')
_PLATFORM = (
    *("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.apache.", "scala.", "io.netty.", "com.google.", "org.jboss."),
    *("org.codehaus.", "com.fasterxml.", "org.mortbay.", "org.eclipse.", "com.amazon", "parquet.", "org.xerial."),
    *("com.mysql.", "oracle.", "org.postgresql.", "com.microsoft.", "com.hadoop.compression.", "com.esotericsoftware."),
    *("org.elasticsearch.", "com.mongodb.", "com.datastax.", "io.delta.", "org.openx.", "cascading."),
)
_EXAMPLES = "org.apache.hadoop.examples."
_UTILITIES = ("java.", "javax.", "jdk.", "sun.", "com.google.", "org.apache.commons.", "org.apache.hadoop.io.Text")
_MESSAGE_CHARACTERS = 160
_SHORTEST_CONTEXT = 8  # characters
_LONGEST_CHAIN = 12


@frozen
class Thrown:
    name: str  # with its package
    message: str
    frames: tuple[str, ...]  # its own from the top, then those of what wrapped it
    context: str = ""  # what the nearest wrapper adds, such as the expression or the row

    @property
    def headline(self) -> str:
        return ": ".join(filter(None, [self.name.rpartition(".")[2], self.message]))

    @property
    def user_frame(self) -> str | None:
        return user_frame(self.frames)

    @property
    def thrower(self) -> str:
        """The first frame that is no mere utility: whose fault it most likely is."""
        return next((frame for frame in self.frames if not frame.startswith(_UTILITIES)), "")


def frames_in(text: str) -> list[str]:
    return _FRAME.findall(text)


def user_frame(frames: Iterable[str]) -> str | None:
    """The first that is not Java's, Hadoop's or a library's. The package of the job's map() tells its own apart."""
    others = [frame for frame in frames if frame.startswith(_EXAMPLES) or not frame.startswith(_PLATFORM)]
    entry = next(filter(_ENTRY.search, reversed(others)), None)
    return next((frame for frame in others if not entry or _maker(frame) == _maker(entry)), None)


def _maker(frame: str) -> list[str]:
    """`com.acme`, or `acme` where packages are not named after a domain."""
    package = frame.partition("(")[0].split(".")[:-2]
    return package[: 2 if package and len(package[0]) <= len("com") else 1]


def without_asides(text: str) -> str:
    """Neither the row that Hive quotes nor what a clean-up threw afterwards is why it failed."""
    return _ROW.sub("", _SUPPRESSED.sub("", text)) if "Suppressed: " in text or "processing row " in text else text


def short_frame(frame: str) -> str:
    """`Mapper.map(Mapper.java:31)`, without the package."""
    method, bracket, place = frame.partition("(")
    return ".".join(method.split(".")[-2:]) + bracket + place if bracket else frame


def script_error(text: str) -> Thrown | None:
    """A Python script's."""
    if not _PYTHON_SIGNS.search(text) or not (errors := _PYTHON_ERROR.findall(text)):
        return None
    name, message = next((error for error in reversed(errors) if error[0] != "Error"), errors[-1])
    return Thrown(name, shortened(message), tuple(reversed(_PYTHON_FRAME.findall(text))))


def innermost(text: str) -> Thrown | None:
    """The exception that the others wrap."""
    if "org.apache." not in text and (of_script := script_error(text)):
        return of_script
    text = _SUPPRESSED.sub("", text)
    if (first := _THROWN.search(text)) and (retry := _NEXT_TRY.search(text, first.end())):
        text = text[: retry.start()]
    starts = [0, *(found.start() for found in _MESSAGE_START.finditer(text))][-_LONGEST_CHAIN:]
    links = [
        link for start, end in zip(starts, [*starts[1:], len(text)], strict=True) for link in _links(text, start, end)
    ]
    if not links:
        return script_error(text)
    name, message, at = links[-1]
    wrappers = (_BOILERPLATE.sub("", said).strip(" :.") for _, said, _ in reversed(links[:-1]))
    context = next((said for said in wrappers if _adds_to(said, message)), "")
    frames = _FRAME.findall(text, at) + _FRAME.findall(text, 0, at)
    return Thrown(name, shortened(message), tuple(frames), shortened(context))


def _links(text: str, start: int, end: int) -> list[tuple[str, str, int]]:
    """The name, message and place of each exception in one headline, as in "IOException: java.lang.Error: why"."""
    first = _THROWN.search(text, start, end)
    if not first:
        return []
    stop = _MESSAGE_END.search(text, first.end(), end)
    end = stop.start() if stop else end
    names = list(_THROWN.finditer(text, first.start(), end))
    # A message may go on to name a class. Only one that is followed by its own message, or by nothing, was thrown.
    names = [first, *(name for name in names[1:] if text[name.end() : end].strip()[:1] in ("", ":", ")", "(", ";"))]
    ends = [*(name.start() for name in names[1:]), end]
    return [(name[1], _message(text[name.end() : to]), name.end()) for name, to in zip(names, ends, strict=True)]


def _message(rest: str) -> str:
    """Hive prints 'java.io.IOException(why)'."""
    return rest[1:].rstrip().removesuffix("'").removesuffix(")") if rest.startswith("(") else rest.lstrip("):; ")


def _adds_to(context: str, message: str) -> bool:
    repeats = bool(message) and (message[:40].rstrip(" .") in context or context in message)
    return len(context) > _SHORTEST_CONTEXT and not repeats


def shortened(message: str) -> str:
    message = " ".join(message[: 2 * _MESSAGE_CHARACTERS].split()).rstrip(".!")
    return message if len(message) <= _MESSAGE_CHARACTERS else message[:_MESSAGE_CHARACTERS].rstrip() + "…"
