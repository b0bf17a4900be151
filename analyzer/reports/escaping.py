"""Job names, counters and errors are other people's text. These keep it text wherever it is written."""

import re

from analyzer.patterns import regex

_COLOUR = regex(r"\x1b\[[0-9;]{0,40}m")
# Controls other than tab and newline, line separators, direction overrides, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = regex(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = regex(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")
# GitHub turns these into links, mentions, references and emoji after it has undone Markdown's escapes.
_AUTOLINKED = regex(r"(?<!\w)@(?=\w)|#(?=\d)|:(?=//)|(?<=www)\.|(?<!\w):(?=[a-z0-9_+-]{1,40}:)", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def printable(text: str) -> str:
    """Colour codes go, and other control characters are spelt out, so that a terminal obeys none."""
    text = _COLOUR.sub("", text.replace("\r\n", "\n"))
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shortened(text: str, at_most: int) -> str:
    line = one_line(text)
    return line if len(line) <= at_most else line[: at_most - 1].rstrip() + "…"


def markdown(text: str) -> str:
    """For use within a line or a table's cell, never at the start of a line."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", one_line(text))
    return _AUTOLINKED.sub(rf"\g<0>{_WORD_JOINER}", escaped)


def markdown_block(code: str, language: str = "") -> str:
    code = printable(code).rstrip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def inert_in_ci(line: str) -> str:
    """CI runners obey a log line that starts with `::`, and `##[` or `##vso[` anywhere."""
    line = line.replace("##[", "## [").replace("##vso[", "## vso[")
    return line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line
