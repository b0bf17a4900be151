"""XML and JSON as people save them: under a prompt, in colour, several in a row, or cut short."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from analyzer import limits, units
from analyzer.errors import UnreadableInputError
from analyzer.parsers.text import decode, open_text
from analyzer.patterns import regex
from analyzer.sources.source import Source

# What a record of the wrong shape raises, wherever it is first looked into.
MALFORMED = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)

# Colours and cursor moves, a window's title, and the choice of character set that `tput sgr0` prints.
_COLOUR = regex(r"\x1b(?:\[[0-9;:?]{0,40}+[A-Za-z]|\][^\a\x1b\n]{0,400}+(?:\a|\x1b\\)|\([0B])")
_MOST_DAMAGED_DOCUMENTS = 20
_MOST_LINES_OF_CHATTER = 8


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def tells_of_a_job(text: str) -> bool:
    """Whether the text around a document is a log that quotes it, and not a prompt, a licence or a client's chatter."""
    if len(text) < 40:
        return False
    trouble = r"Exception|\bError\b|ERROR|FATAL|FAILED|map \d{1,3}% reduce|LogType:|Container[ :]|attempt_\d"
    return bool(re.search(trouble, text)) or text.count(" INFO ") + text.count(" WARN ") > _MOST_LINES_OF_CHATTER


def read_whole(source: Source, limit: int) -> str:
    data = bytearray()
    with source.open() as stream:
        while chunk := stream.read(limits.MIB):
            data += chunk
            _check_size(len(data), limit)
    text = without_colour(decode(bytes(data)))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def parse_xml(text: str) -> tuple[Any, bool]:
    """The root element, and whether the text was well formed. Entities are never fetched or expanded."""
    from lxml import etree

    if text.count("<") + text.count("=") > limits.XML_TAGS:
        raise UnreadableInputError(f"XML with more than the limit of {limits.XML_TAGS:,} tags and attributes")
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True, huge_tree=True
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    if root is None:
        raise UnreadableInputError("the XML is cut short or damaged")
    if root.xpath("/*" * (limits.DOCUMENT_DEPTH + 1)):
        raise _too_deep()
    return root, not parser.error_log


def json_documents(source: Source, losses: list[str]) -> Iterator[tuple[dict[str, Any], int | None]]:
    """Each top-level object, with its line if it takes only one. Only one is held at a time."""
    decoder = json.JSONDecoder(strict=False)
    start_of_object = re.compile(r'\{\s{0,200}(?:"|\Z)')
    text, position, line, damaged, exhausted = "", 0, 1, 0, False
    with open_text(source) as stream:
        while damaged < _MOST_DAMAGED_DOCUMENTS:
            found = start_of_object.search(text, position)
            start = found.start() if found else len(text)
            line += text.count("\n", position, start)
            try:
                document, position = decoder.raw_decode(text, start)
            except RecursionError:
                raise _too_deep() from None
            except ValueError as error:
                stop = getattr(error, "pos", start)
                if not exhausted and (stop > len(text) - 50 or "Unterminated" in str(error)):
                    text, position = text[start:], 0
                    text, exhausted = _doubled(text, stream)
                    continue
                if not found:
                    return
                damaged += 1
                losses.append(f"the JSON that starts on line {line} is cut short or damaged")
                position = text.find("\n{", start) + 1 or len(text)
                line += text.count("\n", start, position)
            else:
                _check_depth(document)
                lines = text.count("\n", start, position)
                yield document, None if lines else line
                line += lines


def _doubled(unfinished: str, stream: TextIO) -> tuple[str, bool]:
    """A document's beginning with more of the stream, up to the limits; and whether the stream has ended."""
    parts, size, values = [unfinished], len(unfinished), _values_in(unfinished)
    _check_size(size, limits.DOCUMENT_BYTES)
    if values > limits.DOCUMENT_VALUES:
        raise UnreadableInputError(f"JSON with more than the limit of {limits.DOCUMENT_VALUES:,} values")
    while (
        size <= min(2 * len(unfinished), limits.DOCUMENT_BYTES)
        and values <= limits.DOCUMENT_VALUES
        and (more := stream.read(limits.MIB))
    ):
        parts.append(more)
        size, values = size + len(more), values + _values_in(more)
    return without_colour("".join(parts)).replace("\xa0", " "), len(parts[-1]) < limits.MIB or len(parts) == 1


def _values_in(text: str) -> int:
    return sum(map(text.count, ",[{"))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableInputError(f"larger than the limit of {units.size(limit)} for one such document")


def _check_depth(document: dict[str, Any]) -> None:
    level: list[Any] = [document]
    for _ in range(limits.DOCUMENT_DEPTH):
        children = (child for each in level for child in (each.values() if isinstance(each, dict) else each))
        if not (level := [child for child in children if isinstance(child, dict | list)]):
            return
    raise _too_deep()


def _too_deep() -> UnreadableInputError:
    return UnreadableInputError(f"nested deeper than the limit of {limits.DOCUMENT_DEPTH} levels")


def check_event_length(length: int) -> None:
    if length > limits.RECORD_BYTES:
        raise UnreadableInputError(f"an event is longer than the limit of {units.size(limits.RECORD_BYTES)}")
