"""A site file's properties together with those of the files that it names in `xi:include`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import field
from pathlib import Path
from typing import Any

from analyzer import limits
from analyzer.errors import UnreadableInputError
from analyzer.frozen import mutable
from analyzer.sources.local import shown_name
from analyzer.sources.streams import cause_of

_MOST_NESTED = 8
_MOST_INCLUDED = 100


@mutable
class Includes:
    """Walks a configuration in Hadoop's order, and notes each file that it had to leave out."""

    load: Callable[[Path], Any]  # a file's root element; raises `UnreadableInputError` or `OSError`
    anywhere: bool = False  # else only beside the including file
    missing: list[str] = field(default_factory=list)
    followed: int = 0

    def properties(self, parent: Any, files: tuple[Path, ...]) -> Iterator[tuple[Any, Path | None]]:
        """Each with its file. `files` leads from the input to `parent`'s own, if the input is local."""
        for element in parent.iterchildren("*"):
            if _tag(element) == "include":
                yield from self._included(element, files)
            else:
                if _tag(element) == "property":
                    yield element, files[-1] if files else None
                yield from self.properties(element, files)

    def _included(self, include: Any, files: tuple[Path, ...]) -> Iterator[tuple[Any, Path | None]]:
        href = include.get("href", "").strip()
        fallbacks = [child for child in include.iterchildren("*") if _tag(child) == "fallback"]
        try:
            path = self._located(href, files)
            root = self.load(path)
        except (UnreadableInputError, OSError) as error:
            # Hadoop takes the fallback when the file is absent. Of a file that we may not look for, we cannot know.
            if not (fallbacks and isinstance(error, FileNotFoundError)):
                self.missing.append(f"{shown_name(href[:300]) or 'a file with no name'} ({cause_of(error)})")
            for fallback in fallbacks:
                yield from self.properties(fallback, files)
        else:
            yield from self.properties(root, (*files, path))

    def _located(self, href: str, files: tuple[Path, ...]) -> Path:
        href = re.sub(r"^file:(?://)?(?=/)", "", href)
        if re.match(r"[A-Za-z][\w+.-]{1,30}:|//|\\\\", href):
            raise UnreadableInputError("a URL is never fetched")
        if not files:
            raise UnreadableInputError("only a local file's includes are followed")
        folder = files[-1].parent
        path = folder / href
        if not (self.anywhere or (path.parent == folder and _stays_in(path, folder))):
            raise UnreadableInputError("only a file in the same folder is followed")
        if path in files:
            raise UnreadableInputError("it includes itself")
        self.followed += 1
        if len(files) > _MOST_NESTED or self.followed > _MOST_INCLUDED:
            raise UnreadableInputError(f"past the limit of {_MOST_INCLUDED} included files, {_MOST_NESTED} deep")
        if path.stat().st_size > limits.XML_BYTES or not path.is_file():
            raise UnreadableInputError("it is no configuration file")
        return path


def read_site_file(path: Path) -> dict[str, str]:
    """The settings of one of this machine's own site files, with its includes wherever they lie. Not masked."""
    includes = Includes(_strict_root, anywhere=True)
    settings, final = {}, set()
    try:
        for element, _ in includes.properties(_strict_root(path), (path,)):
            key, value = (part_of(element, "name") or "").strip(), part_of(element, "value")
            if key and value is not None and key not in final:
                settings[key] = value.strip()
            if is_final(element):
                final.add(key)
    except (UnreadableInputError, OSError) as error:
        raise UnreadableInputError(f"{shown_name(str(path))}: {cause_of(error)}") from None
    if includes.missing:
        raise UnreadableInputError(f"{shown_name(str(path))} includes {includes.missing[0]}")
    return settings


def part_of(element: Any, name: str) -> str | None:
    """Hadoop 3 also accepts `<property name="..." value="..."/>`."""
    text: str | None = element.findtext("{*}" + name, element.get(name))
    return text


def is_final(element: Any) -> bool:
    return part_of(element, "final") == "true"  # Hadoop neither trims it nor ignores its case


def _tag(element: Any) -> str:
    """Without its namespace, or the prefix that a paste left undeclared."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _stays_in(path: Path, folder: Path) -> bool:
    """A link may lead deeper, as in a Kubernetes ConfigMap, but not out."""
    try:
        return path.resolve().is_relative_to(folder.resolve())
    except RuntimeError:  # links in a loop
        return False


def _strict_root(path: Path) -> Any:
    from lxml import etree

    try:
        return etree.fromstring(path.read_bytes(), etree.XMLParser(resolve_entities=False, remove_comments=True))
    except etree.XMLSyntaxError as error:
        raise UnreadableInputError(f"the XML is damaged at line {error.lineno}") from None
