"""A job's settings as Hadoop would read them: either name, `${...}` expanded, and defaults filled in."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress, count
from typing import Literal, NamedTuple

import polars as pl

from analyzer.frames.schemas import CONF, QUERY_ORIGIN
from analyzer.frames.setting_names import DEFAULTS, OLD_NAME, PER_RUN_PREFIXES, RENAMED
from analyzer.frozen import frozen
from analyzer.patterns import regex

Role = Literal["MAP", "REDUCE", "MASTER"]

CONTAINER_KEY: dict[Role, str] = {
    "MAP": "mapreduce.map.memory.mb",
    "REDUCE": "mapreduce.reduce.memory.mb",
    "MASTER": "yarn.app.mapreduce.am.resource.mb",
}
JAVA_OPTS_KEY: dict[Role, str] = {
    "MAP": "mapreduce.map.java.opts",
    "REDUCE": "mapreduce.reduce.java.opts",
    "MASTER": "yarn.app.mapreduce.am.command-opts",
}

_MADE_FROM = "mrdoctor_columns"
_SUBSTITUTIONS = 20  # Hadoop's own limit
_EXPANDED_CHARACTERS = 1_000_000
_VARIABLE = regex(r"\$\{([^${}\s]{1,300})\}")
_SIZE = regex(r"(\d{1,19})\s?([kmgtpe])i?", re.IGNORECASE)


@frozen
class Setting:
    key: str  # as written, old or new
    value: str
    origin: str | None
    source: str
    line: int | None
    final: bool = False

    @property
    def stock(self) -> bool:
        """Nobody chose it: it came with Hadoop."""
        return _is_stock(self.origin)


class Columns(NamedTuple):
    """Of `schemas.CONF`."""

    key: Sequence[str]
    value: Sequence[str | None]
    origin: Sequence[str | None]
    final: Sequence[bool | None]
    source: Sequence[str | None]
    line: Sequence[int | None]


def conf_table(job_id: str | None, columns: Columns) -> pl.DataFrame:
    """It keeps its columns for `Settings`, since reading them back would be a sixth of a small job's time."""
    series = []
    for name, values in zip(CONF, ((job_id,), *columns), strict=True):
        if name in ("job_id", "source") and values.count(values[0]) == len(values):
            series.append(pl.Series(name, values[:1], CONF[name]).new_from_index(0, len(columns.key)))
        else:
            series.append(pl.Series(name, values, CONF[name]) if name == "value" else _shared(name, tuple(values)))
    table = pl.DataFrame(series)
    vars(table)[_MADE_FROM] = columns  # no table that is derived from it has this
    return table


@lru_cache(maxsize=128)
def _shared(name: str, values: tuple[object, ...]) -> pl.Series:
    """The jobs of one submitter differ only in some values."""
    return pl.Series(name, values, CONF[name])


class Settings:
    def __init__(self, conf: pl.DataFrame | Columns) -> None:
        if isinstance(conf, pl.DataFrame):
            conf = vars(conf).get(_MADE_FROM) or Columns(*(conf[name].to_list() for name in Columns._fields))
        self._conf: Columns = conf
        self.known = bool(self._conf.key)
        self._expanded: dict[str, str | None] = {}

    def explicit(self, key: str) -> Setting | None:
        """What the input holds under either name, be it only a default that Hadoop copied there."""
        row = self._row_of(key)
        return None if row is None else self._setting(row)

    def holds(self, key: str) -> bool:
        return self._row_of(key) is not None

    def chosen(self, key: str) -> Setting | None:
        """As `explicit`, if someone set it."""
        setting = self.explicit(key)
        return None if setting is None or setting.stock else setting

    def written(self) -> list[Setting]:
        """All that someone set, under the names that they used."""
        return self._written

    def get(self, key: str) -> str | None:
        if key not in self._expanded:
            raw = self._raw(key)
            self._expanded[key] = None if raw is None else self._expand(raw).strip()
        return self._expanded[key]

    def in_force(self, key: str) -> str | None:
        """As `get`, but a default counts only if the job's whole settings show that nobody changed it."""
        return self.get(key) if self.complete or self.explicit(key) else None

    def with_values(self, values: Mapping[str, str]) -> "Settings":
        """As if these were given with -D."""
        if not values:
            return self
        added = (values, values.values(), *[[None] * len(values)] * 4)
        changed = Settings(Columns._make([*old, *new] for old, new in zip(self._conf, added, strict=True)))
        changed._rows = self._rows | dict(zip(values, count(len(self._conf.key))))
        return changed

    def integer(self, key: str) -> int | None:
        """None where Hadoop could not read it either."""
        return parse_integer(self.get(key))

    def number(self, key: str) -> float | None:
        return parse_number(self.get(key))

    def byte_count(self, key: str) -> int | None:
        """Of the few keys that take a suffix, as in `128m`."""
        found = _SIZE.fullmatch(self.get(key) or "")
        return int(found[1]) << 10 * ("kmgtpe".index(found[2].lower()) + 1) if found else self.integer(key)

    def flag(self, key: str) -> bool:
        """Hadoop takes anything but true or false for the default."""
        value = (self.get(key) or "").lower()
        return (value if value in ("true", "false") else DEFAULTS.get(current_name(key))) == "true"

    def all(self) -> dict[str, str]:
        """What the input holds, under today's names."""
        return {key: self.get(key) or "" for key in sorted(set(map(current_name, self._rows)))}

    def changed(self) -> dict[str, str]:
        """What differs from Hadoop's defaults, less what Hadoop writes anew for each run."""
        keys = {current_name(each.key) for each in self._written}
        values = ((key, self.get(key) or "") for key in sorted(keys) if not key.startswith(PER_RUN_PREFIXES))
        return {key: value for key, value in values if not same_value(value, DEFAULTS.get(key))}

    @cached_property
    def complete(self) -> bool:
        """It is a submitted job's whole configuration, so a key that is absent was not set."""
        if "mapreduce.job.dir" in self._rows or "mapred.job.id" in self._rows:
            return True
        origins = set(self._conf.origin)
        return any(map(_is_stock, origins)) or (QUERY_ORIGIN in origins and "tez.staging-dir" in self._rows)

    @cached_property
    def from_file(self) -> bool:
        """A log lets slip a setting or two, which says nothing of the others."""
        return any(origin != "log" for origin in self._conf.origin)

    @cached_property
    def _written(self) -> list[Setting]:
        chosen = {origin for origin in set(self._conf.origin) if not _is_stock(origin)}
        return list(map(self._setting, compress(count(), map(chosen.__contains__, self._conf.origin))))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return _numbered(tuple(self._conf.key))

    def _setting(self, row: int) -> Setting:
        keys, values, origins, finals, sources, lines = self._conf
        value = self._expand(values[row] or "").strip()
        return Setting(keys[row], value, origins[row], sources[row] or "", lines[row], bool(finals[row]))

    def _row_of(self, key: str) -> int | None:
        """Of two names, a chosen value beats a stock one, and then the later one wins."""
        name = current_name(key)
        new, old = self._rows.get(name), self._rows.get(OLD_NAME.get(name, ""))
        if new is None or old is None:
            return old if new is None else new
        return max(new, old, key=lambda row: (not _is_stock(self._conf.origin[row]), row))

    def _raw(self, key: str) -> str | None:
        row = self._row_of(key)
        return DEFAULTS.get(current_name(key)) if row is None else self._conf.value[row]

    def _expand(self, value: str) -> str:
        """Unknown variables stay as they are, and nothing comes from this process's environment."""
        if "${" not in value:
            return value
        position = 0
        for _ in range(_SUBSTITUTIONS):
            found = _VARIABLE.search(value, position)
            if not found or len(value) > _EXPANDED_CHARACTERS:
                break
            replacement = self._raw(found[1])
            if replacement is None:
                position = found.end()
            else:
                value = value[: found.start()] + replacement + value[found.end() :]
        return value


@lru_cache(maxsize=64)
def _numbered(keys: tuple[str, ...]) -> dict[str, int]:
    """The jobs of one submitter have the same keys, which Hadoop writes in the same order."""
    return dict(zip(keys, count()))


def current_name(key: str) -> str:
    return RENAMED.get(key, key)


def parse_integer(text: str | None) -> int | None:
    if text and re.fullmatch(r"[-+]?[0-9]{1,19}|-?0[xX][0-9a-fA-F]{1,16}", text):
        return int(text, 16 if "x" in text.lower() else 10)
    return None


def parse_number(text: str | None) -> float | None:
    try:
        number = float((text or "").rstrip("fFdD"))  # Java allows these suffixes
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def same_value(one: str | None, other: str | None) -> bool:
    if one is None or other is None:
        return one == other
    number = parse_number(one)
    return one.lower() == other.lower() or (number is not None and number == parse_number(other))


def _is_stock(origin: str | None) -> bool:
    return origin is not None and "-default.xml" in origin
