"""Logs kept as one JSON object a line, by a logging layout or by a collector, as the text that they stand for."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import orjson

from analyzer.parsers.lines import plain
from analyzer.patterns import regex
from analyzer.secrets import mask_text

# The fields' names in log4j2's JsonLayout and JsonTemplateLayout (ECS, GELF), Logstash's layouts, Hadoop's Log4Json,
# Fluentd, Docker and journald, in lower case. A dot stands for nesting too.
_MESSAGE = ("message", "log", "msg", "@message", "short_message", "textpayload")
_LEVEL = ("level", "log.level", "severity", "loglevel", "priority")
_LOGGER = ("logger_name", "loggername", "logger", "log.logger", "_logger", "category", "class", "name")
_TIME = ("@timestamp", "timestamp", "timemillis", "instant.epochsecond", "time", "ts")
_TRACE = ("stack_trace", "stacktrace", "error.stack_trace", "exception.stacktrace", "stack", "exception", "throwable")
_LONGEST_PREFIX = 200  # Fluentd's files put a time and a tag before the object
_MOST_WRAPPERS = 3  # a JSON layout, inside Docker's, inside a collector's
_YEAR_5138_S = 1e11  # a larger number counts milliseconds
# A stack trace in a JSON or Python string, or an ID in Markdown.
_ESCAPED = regex(r"\\n\\{0,3}\\tat |\\u003d|\\_\d{4}")
_ESCAPE = regex(r"\\{1,4}(?:u00([2-7][0-9a-fA-F])|([nrt])|([\"'/_\[\]<>$]))")


def unescaped(line: str) -> str:
    """An error as a program printed it in a string, still on one line. The escapes may have hidden a secret."""
    if not _ESCAPED.search(line):
        return line
    return mask_text(_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[3] or " ", line))


def may_be_escaped(shape: str) -> bool:
    return "\\" in shape and bool(_ESCAPED.search(shape.replace("\\u000d", "\\u003d")))


def may_be_json(line: str) -> bool:
    return "}" in line[-3:] and '{"' in line


def unwrapped(line: str, depth: int = 0) -> list[str]:
    """The lines of the message that the line holds, or else the line itself."""
    if not may_be_json(line):
        return [line]
    start = line.find('{"', 0, _LONGEST_PREFIX)
    start = start if start > 0 and line[start - 1] == "\t" else 0
    try:
        document = orjson.loads(line[start:].rstrip(", "))
    except orjson.JSONDecodeError:
        return [line]
    fields = _flattened(document) if isinstance(document, dict) and depth < _MOST_WRAPPERS else {}
    message = _first(fields, _MESSAGE)
    if not isinstance(message, str):
        return [line]
    text = "\n".join([_header(fields) + message.rstrip("\r\n"), *_trace(fields)])
    lines = [plain(part) for part in text.split("\n")]
    return unwrapped(lines[0], depth + 1) if len(lines) == 1 else lines


def _flattened(document: dict[str, Any]) -> dict[str, Any]:
    fields = {key.lower(): value for key, value in document.items()}
    nested = [(key, value) for key, value in fields.items() if isinstance(value, dict)]
    return {f"{key}.{name.lower()}": inner for key, value in nested for name, inner in value.items()} | fields


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if isinstance(fields.get(name), str | int | float | list)), None)


def _header(fields: dict[str, Any]) -> str:
    """Empty for a collector's object, which holds a line as it was printed."""
    level, logger = _first(fields, _LEVEL), _first(fields, _LOGGER)
    level = level.upper() if isinstance(level, str) and level.isalpha() else None
    logger = logger if isinstance(logger, str) and logger and " " not in logger else None
    if ("log" in fields and isinstance(fields["log"], str)) or not (level or logger):
        return ""
    return " ".join(filter(None, [_time(fields), level or "INFO", logger and f"{logger}:"])) + " "


def _time(fields: dict[str, Any]) -> str | None:
    time = _first(fields, _TIME)
    if isinstance(time, int | float):
        nanoseconds = fields.get("instant.nanoofsecond")
        seconds = time / 1000 if time > _YEAR_5138_S else time
        with suppress(OverflowError, OSError, ValueError):
            moment = datetime.fromtimestamp(seconds + (nanoseconds / 1e9 if isinstance(nanoseconds, int) else 0), UTC)
            return f"{moment:%Y-%m-%d %H:%M:%S},{moment.microsecond // 1000:03}"
    return time if isinstance(time, str) else None


def _trace(fields: dict[str, Any]) -> Iterator[str]:
    if trace := _first(fields, _TRACE):
        yield from map(str, trace) if isinstance(trace, list) else [str(trace).rstrip()]
    thrown, prefix = fields.get("thrown"), ""
    while isinstance(thrown, dict):  # log4j2's JsonLayout
        frames = thrown.get("extendedStackTrace")
        if isinstance(frames, str):
            yield frames.rstrip()
            return
        yield prefix + ": ".join(str(thrown[part]) for part in ("name", "message") if thrown.get(part))
        for frame in frames if isinstance(frames, list) else ():
            if isinstance(frame, dict):
                yield f"\tat {frame.get('class')}.{frame.get('method')}({frame.get('file')}:{frame.get('line')})"
        thrown, prefix = thrown.get("cause"), "Caused by: "
