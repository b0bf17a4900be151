"""Which differences between two runs' settings somebody chose, and which of those are one change."""

import re
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import unquote, unquote_plus

from analyzer.frames.setting_names import DEFAULTS, MAPS, SET_TOGETHER
from analyzer.frames.settings import parse_number, same_value
from analyzer.model.job import Job
from analyzer.patterns import regex
from analyzer.recurring import recurring_name

_ENGINES_OWN = ("mapred", "yarn.", "tez.", "hive.")
_COMPARED_CHARACTERS = 20_000
# What tells that a value was made for one run: a date, a UUID, a job's ID, or a number too long to have been typed.
_STAMP = regex(
    r"(?<!\d)20[0-3]\d[-/._]?(?:0[1-9]|1[0-2])[-/._]?[0-3]\d|[0-9a-f]{8}[-_][0-9a-f]{4}[-_][0-9a-f]{4}|\d{12}"
    r"|(?<![0-9a-z])[0-9a-f]{16,40}(?![0-9a-z])|(?:tmp|temp|unjar|streamjob)-?\d{6}",
    re.IGNORECASE,
)
_DATE_AS_NUMBER = regex(r"20[0-3]\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d\d){0,3}")
_EPOCH = regex(r"(?:1[2-9]|20)\d{8}(?:\d{3})?")  # 2008 to 2036, in seconds or milliseconds


def chosen_settings(job: Job) -> dict[str, str] | None:
    """Those that differ from Hadoop's defaults; None if the job's settings were not given."""
    if not job.settings.known:
        return None
    changed = job.settings.changed()
    changed.pop(MAPS, None)
    # A query's text tells which query it is, and is no way of tuning it.
    if sql := (step := job.engine.query_step) and step.sql and step.sql.strip():
        for key in [key for key, value in changed.items() if len(value) >= len(sql)]:
            if sql in (changed[key], unquote_plus(changed[key]).strip()):
                del changed[key]
    return changed


def value_in(settings: Mapping[str, str | None], key: str) -> str | None:
    value = settings.get(key)
    return DEFAULTS.get(key) if value is None else value


def alike(one: str | None, other: str | None) -> bool:
    """Equal, or of a kind that is new in every run: a scratch path, an ID, a date or a timestamp."""
    if one == other or not (one and other) or same_value(one, other):
        return same_value(one, other)
    if parse_number(one) is not None:
        return _is_moment(one) and _is_moment(other)
    one, other = (unquote(value[:_COMPARED_CHARACTERS]) for value in (one, other))
    if not (_STAMP.search(one) and _STAMP.search(other)):
        return _is_place(one) and recurring_name(one) == recurring_name(other)
    # The small numbers in a scratch path or an ID are made up too. Those in a query or a command were typed.
    return _shape(one) == _shape(other)


def by_relevance(key: str) -> tuple[bool, str]:
    """The engines' own keys explain a difference more often than a job's do."""
    return not key.startswith(_ENGINES_OWN), key


def moving_together(keys: Iterable[str], pairs: Collection[Collection[str | None]] = ()) -> list[list[str]]:
    """The keys in groups that are one change each, such as a switch and its codec. `pairs` adds to those known."""
    groups: list[list[str]] = []
    for key in keys:
        joined = [group for group in groups if any(_together(key, other, pairs) for other in group)]
        for group in joined[1:]:
            joined[0] += group
            groups.remove(group)
        if joined:
            joined[0].append(key)
        else:
            groups.append([key])
    return groups


def _together(one: str, other: str, pairs: Collection[Collection[str | None]]) -> bool:
    extends = one.startswith(f"{other}.") or other.startswith(f"{one}.")
    return extends or any(one in group and other in group for group in (*SET_TOGETHER, *pairs))


def _is_moment(number: str) -> bool:
    """A size that somebody typed is round, in one base or the other."""
    is_epoch = _EPOCH.fullmatch(number) and int(number) % 2**20 and int(number) % 10**7
    return bool(is_epoch or _DATE_AS_NUMBER.fullmatch(number))


def _is_place(value: str) -> bool:
    """A path, a URL, or a host with its port."""
    return bool(re.fullmatch(r"(?:\w{1,20}:){0,2}/\S*|[\w.-]{1,255}:\d{4,5}", value))


def _shape(value: str) -> list[str]:
    words = re.split(r"[\s+]+", value)
    return [re.sub(r"[\d*][-\d*_]*", "*", recurring_name(word)) if _STAMP.search(word) else word for word in words]
