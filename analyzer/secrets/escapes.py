"""Undoes one layer of escapes, and remembers where each character came from."""

import html
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from urllib.parse import unquote

from analyzer.patterns import regex

_ESCAPE = regex(
    r"%(?i:(?:[CD][0-9A-F]|E[0-9A-F]%[89AB][0-9A-F])%[89AB][0-9A-F]|[0-9A-F]{2})"  # one character of UTF-8, or a byte
    r"|&(?:amp|lt|gt|quot|apos|#\d{1,7}|#[xX][0-9A-Fa-f]{1,6});"
    r"""|\\(?:u[0-9A-Fa-f]{4}|x[0-9A-Fa-f]{2}|[nrt"'\\/=:!#])"""
)
_ESCAPE_OR_PLUS = regex(_ESCAPE.pattern + r"|\+(?<=[^\s:]\+)(?!\d\d:?\d\d\b)")


class Decoded:
    """A text without URL-encoding (`+` included), XML's references, or the backslashes of JSON, Java and Python."""

    def __init__(self, escaped: str) -> None:
        self._places, self._shifts = array("q"), array("q", [0])
        self.text = _ESCAPE.sub(self._character, escaped.replace("+", " "))

    def origin(self, position: int) -> int:
        return position + self._shifts[bisect_left(self._places, position)]

    def _character(self, found: re.Match[str]) -> str:
        escape = found[0]
        self._places.append(found.start() - self._shifts[-1])
        self._shifts.append(self._shifts[-1] + len(escape) - 1)
        if escape[0] == "&":
            return html.unescape(escape)[:1] or "?"
        if escape[0] == "%":
            return unquote(escape)[0]
        if len(escape) == 2:
            return {"n": "\n", "r": "\r", "t": "\t"}.get(escape[1], escape[1])
        return chr(int(escape.lstrip("\\ux"), 16))


def escaped_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each run of lines that have escapes, with a line of context on either side, and where it starts."""
    start = end = position = 0
    while found := _ESCAPE_OR_PLUS.search(text, position):
        line_start = text.rfind("\n", 0, found.start()) + 1
        context_start = text.rfind("\n", 0, max(0, line_start - 1)) + 1
        if context_start > end:
            if end:
                yield start, text[start:end]
            start = context_start
        position = text.find("\n", found.end()) + 1 or len(text)
        end = text.find("\n", position) + 1 or len(text)
    if end:
        yield start, text[start:end]
