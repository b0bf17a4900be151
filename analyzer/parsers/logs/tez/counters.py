"""Tez's counters as its logs print them, all on one line."""

from array import array
from functools import lru_cache

from analyzer.parsers.counter_table import Counters, Names
from analyzer.patterns import regex
from analyzer.secrets import MASK

TASK_COUNTERS = "org.apache.tez.common.counters.TaskCounter"
_FILE_SYSTEM = "org.apache.tez.common.counters.FileSystemCounter"
_VALUE = regex(r"=(-?\d{1,18})(?=[,\]]|$)")
_COUNT = regex(r"Counters: (\d{1,9})")
# The master's: `Counters: 2, File System Counters, FILE_BYTES_READ=112, HIVE, CREATED_FILES=1`
# A task's: `Counters: 2 [[File System Counters FILE_BYTES_READ=112][HIVE CREATED_FILES=1]]`
_BRACKETED_GROUP = regex(r"\[([^\[\]]{1,300}) (\S{1,300})$")


def group_named(heading: str) -> str:
    """As a history names it. Every other group is printed under its own name."""
    return _FILE_SYSTEM if heading == "File System Counters" else heading


def counters_in(text: str) -> Counters | None:
    """None where there are none, or the line is cut short."""
    if not (stated := _COUNT.match(text)):
        return None
    parts = _VALUE.split(text[stated.end() :].replace(f"={MASK}", "=0"))  # one may be named like a secret
    names = _names("\n".join(parts[:-1:2]))
    if not len(names) == len(parts) // 2 == int(stated[1]):
        return None
    return Counters(names, array("q", map(int, parts[1::2])).tobytes())


@lru_cache(maxsize=1024)
def _names(labels: str) -> Names:
    """A vertex's tasks all print the same names. A group's stands before that of its first counter."""
    group, names = "", []
    for label in labels.split("\n"):
        bracketed = _BRACKETED_GROUP.search(label)
        *headings, name = bracketed.groups() if bracketed else map(str.strip, label.lstrip(", ").split(","))
        group = group_named(headings[-1]) if headings else group
        names.append((group, name, 0))
    return Counters.of(names).names
