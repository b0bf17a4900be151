"""Configuration XML: a job's `_conf.xml`, a site file, or the XML form of REST's `/conf`."""

import html
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

from analyzer import limits
from analyzer.errors import UnreadableInputError
from analyzer.frames.settings import Columns, conf_table
from analyzer.frames.tables import Authority, Parsed, Tables
from analyzer.ids import job_id_in_path
from analyzer.parsers.documents import parse_xml, read_whole, tells_of_a_job, without_colour
from analyzer.parsers.fields import name_of
from analyzer.parsers.format import HEAD_BYTES, Format, Head
from analyzer.patterns import regex
from analyzer.secrets import mask_alone, mask_settings, mask_text
from analyzer.sources.local import shown_name
from analyzer.sources.site_files import Includes, is_final, part_of
from analyzer.sources.source import Source
from analyzer.sources.streams import file_source

# A key, its value, what `mask_alone` makes of that, its origin, whether it is final, and how many lines it takes.
_Property = tuple[str, str, str | None, str | None, bool, int]

_ROOT_OR_COMMENT = regex(r"<(configuration|conf)[\s>/]|<property>|<!--(?:[^-]++|-(?!->))*+")
_DAMAGED = "the XML is cut short or damaged"
_TEXT = r"(?:[^<&\]\x00-\x08\x0b-\x1f\ufffe\uffff]++|\](?!\]>)|&(?:lt|gt|amp|quot|apos|#10|#13|#9);)"
_AS_HADOOP_WRITES_IT = regex(
    rf"<name>(?![\s&])({_TEXT}++)</name><value(?:/>|>({_TEXT}*+)</value>)(?:<final>(\w++)</final>)?"
    rf"(?:<source>({_TEXT}++)</source>(?:<source>{_TEXT}*+</source>)*+)?</property>\n?"
)
_LONGEST_REMEMBERED = 4000  # nearly every job has a class path of over 1,000 characters
_MOST_REMEMBERED = 2**13
_MOST_NAMED = 5


def _fills(head: Head) -> bool:
    """From the first byte to the last, as a job's own does, so that no other format need search it."""
    opened = re.match(rb"<\?xml[^<>]{0,200}>\s{0,2}<configuration>", head.raw)
    return bool(opened) and b"</property>" in head.raw[HEAD_BYTES - 2000 :] and b"</configuration>" not in head.raw


def _matches(head: Head) -> bool:
    text = without_colour(head.text)
    found = _root_of(text)
    if found is None:
        return False
    end = _end_of(text, found)
    around = text[: found.start()] + (text[end:] if end and found[1] else "")
    if not found[1]:
        around = " ".join(part.rpartition("</property>")[2] for part in text.split("<property>")[:-1])
        around += text[end:] if end and "<property>" not in text[end:] else ""
    return not tells_of_a_job(around)


def _root_of(text: str) -> re.Match[str] | None:
    return next((found for found in _ROOT_OR_COMMENT.finditer(text) if not found[0].startswith("<!")), None)


def _end_of(text: str, root: re.Match[str]) -> int | None:
    """Properties that were pasted without their root end with the last of them."""
    if root[1] and (empty := re.compile(r"[^<>]{0,200}/>").match(text, root.start() + 1)):
        return empty.end()
    closing = f"</{root[1] or 'property'}>"
    position = text.rfind(closing)
    return position + len(closing) if position > root.start() else None


def _identify(source: Source, head: Head | None = None) -> str | None:
    """A site file is no one job's, even in a job's folder."""
    return source.job_id or (None if re.search(r"-(?:site|default)\.xml", source.name) else job_id_in_path(source.name))


def _parse(source: Source) -> Parsed:
    text = read_whole(source, limits.XML_BYTES)
    root = _root_of(text)
    assert root
    columns, losses = read_quickly(text, root, source.name), list[str]()
    if columns is None:
        columns, losses = read_as_xml(text, root, source.name, source.path)
    if not columns.key and not losses:
        return Parsed(source.name, "conf", outcome="ignored", reason="a configuration with no settings")
    if not columns.key:
        raise UnreadableInputError("; ".join(losses))
    tables = Tables(conf=conf_table(_identify(source) or _job_named_inside(text, columns), columns))
    if losses:
        return Parsed(source.name, "conf", tables, Authority.HISTORY, "partial", "; ".join(losses))
    return Parsed(source.name, "conf", tables, Authority.HISTORY)


def _job_named_inside(text: str, columns: Columns) -> str | None:
    """Not by `mapreduce.job.id`, which a job inherits from the one that launched it."""
    path = re.search(r"<path>([^<]{1,2000})</path>", text)
    folder = path[1] if path else dict(zip(columns.key, columns.value, strict=True)).get("mapreduce.job.dir")
    return job_id_in_path(folder or "")


def read_as_xml(text: str, root: re.Match[str], name: str, path: str | None = None) -> tuple[Columns, list[str]]:
    """The settings, and each reason why some may be lost. A value that was cut short is left out."""
    tree, whole = _tree(text, root)
    includes, files = Includes(_included_tree), (Path(path),) if path else ()
    folder = name[: max(map(name.rfind, "/\\")) + 1]
    rows = [
        (
            mask_text(key),
            value,
            name_of(part_of(element, "source")),
            is_final(element),
            folder + shown_name(file.name) if file and file not in files else name,
            element.sourceline,
        )
        for element, file in includes.properties(tree, files)
        if (key := (part_of(element, "name") or "").strip()) and (value := part_of(element, "value")) is not None
    ]
    keys, values, *others = zip(*rows, strict=True) if rows else ((),) * 6
    losses = [] if whole else [_DAMAGED]
    if missing := list(dict.fromkeys(includes.missing)):
        more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
        losses.append(f"it lacks the settings that it includes from {', '.join(missing[:_MOST_NAMED])}{more}")
    return Columns(keys, mask_settings(keys, values), *others), losses


def _tree(text: str, root: re.Match[str]) -> tuple[Any, bool]:
    """The XML, and whether it is whole."""
    end = _end_of(text, root)
    body = text[root.start() : end or text.rfind("</property>") + len("</property>")]
    # A root of our own also holds several documents in a row, whose declarations would be errors.
    body = re.sub(r"<\?xml[^<>\n]{0,200}\?>", "", body)
    element, whole = parse_xml("\n" * text.count("\n", 0, root.start()) + f'<all xmlns:xi="xi:">{body}</all>')
    return element, whole and end is not None and "<property>" not in text[end:]


def _included_tree(path: Path) -> Any:
    text = read_whole(file_source(path.name, str(path), 0), limits.XML_BYTES)
    if not (root := _root_of(text)):
        raise UnreadableInputError("it is no configuration file")
    tree, whole = _tree(text, root)
    if not whole:
        raise UnreadableInputError(_DAMAGED)
    return tree


def read_quickly(text: str, root: re.Match[str], name: str) -> Columns | None:
    """The same for a file exactly as Hadoop wrote it, else None. A cluster's jobs share nearly all their lines."""
    opening, *properties = text.split("<property>", limits.XML_TAGS // 10)
    if opening[root.start() :].rstrip("\n") != "<configuration>" or not properties:
        return None
    properties[-1], closing, after = properties[-1].rpartition("</configuration>")
    rows: list[Any] = list(map(_PROPERTIES.__getitem__, properties))
    if not closing or after.strip() or not all(rows):
        return None
    keys, values, shown, origins, finals, heights = zip(*rows, strict=True)
    lines = list(accumulate(heights[:-1], initial=1 + opening.count("\n")))
    masked = mask_settings(keys, values) if None in shown else shown
    return Columns(keys, masked, origins, finals, (name,) * len(keys), lines)


class _Properties(dict[str, _Property | None]):
    """By their text. It is looked in a thousand times a job, which `lru_cache` does at half the speed."""

    def __missing__(self, text: str) -> _Property | None:
        found = _AS_HADOOP_WRITES_IT.fullmatch(text)
        if found is None:
            return None
        key, value, final, origin = map(html.unescape, found.groups("")) if "&" in text else found.groups("")
        key = mask_text(key.strip())
        row = key, value, mask_alone(key, value), name_of(origin), final == "true", text.count("\n")
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(text) < _LONGEST_REMEMBERED:
            self[text] = row
        return row


_PROPERTIES = _Properties()

FORMAT = Format(_matches, _parse, _identify)
WHOLE_FORMAT = Format(_fills, _parse, _identify)
