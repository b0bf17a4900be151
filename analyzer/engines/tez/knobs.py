"""The key that Tez, or Hive on Tez, obeys for each knob, and its value for one DAG."""

from collections.abc import Mapping
from functools import cached_property

from analyzer.frames.schemas import QUERY_ORIGIN
from analyzer.frames.settings import Setting, Settings, parse_integer, parse_number
from analyzer.frozen import frozen
from analyzer.mechanics.java_options import max_heap_mb
from analyzer.mechanics.memory import heap_for
from analyzer.model.engine import Submitter
from analyzer.model.jvm import MASTER, Jvm
from analyzer.model.knobs import Knob

HIVE_CONTAINER = "hive.tez.container.size"
HIVE_OPTIONS = "hive.tez.java.opts"
COUNTERS_MAX = "tez.counters.max"
_SHUFFLE = "tez.runtime.shuffle."

# Under Hive, an unset key of Tez's takes the value of MapReduce's (DeprecatedKeys).
INHERITED = {
    Knob.SORT_BUFFER_MB: "mapreduce.task.io.sort.mb",
    Knob.MERGE_FACTOR: "mapreduce.task.io.sort.factor",
    Knob.CODEC: "mapreduce.map.output.compress.codec",
    Knob.COMPRESSION: "mapreduce.map.output.compress",
    Knob.SLOW_START: "mapreduce.job.reduce.slowstart.completedmaps",
    Knob.PARALLEL_COPIES: "mapreduce.reduce.shuffle.parallelcopies",
    Knob.FETCH_CONNECT_TIMEOUT_MS: "mapreduce.reduce.shuffle.connect.timeout",
    Knob.FETCH_READ_TIMEOUT_MS: "mapreduce.reduce.shuffle.read.timeout",
    Knob.FETCH_BUFFER_SHARE: "mapreduce.reduce.shuffle.input.buffer.percent",
    Knob.FETCH_SINGLE_SHARE: "mapreduce.reduce.shuffle.memory.limit.percent",
    Knob.FETCH_MERGE_SHARE: "mapreduce.reduce.shuffle.merge.percent",
    Knob.TASK_TIMEOUT_MS: "mapreduce.task.timeout",
}
# With Tez's default.
_KEYS: dict[Knob, tuple[str, str | None]] = {
    Knob.MAX_SPLIT_BYTES: ("tez.grouping.max-size", str(2**30)),
    Knob.CONTAINER_MB: ("tez.task.resource.memory.mb", "1024"),
    Knob.JAVA_OPTIONS: ("tez.task.launch.cmd-opts", None),
    Knob.SPECULATION: ("tez.am.speculation.enabled", "false"),
    Knob.MAX_ATTEMPTS: ("tez.am.task.max.failed.attempts", "4"),
    Knob.TASK_TIMEOUT_MS: ("tez.task.timeout-ms", "300000"),
    Knob.SORT_BUFFER_MB: ("tez.runtime.io.sort.mb", "100"),
    Knob.SPILL_SHARE: ("tez.runtime.sort.spill.percent", "0.8"),
    Knob.MERGE_FACTOR: ("tez.runtime.io.sort.factor", "100"),
    Knob.COMPRESSION: ("tez.runtime.compress", "false"),
    Knob.CODEC: ("tez.runtime.compress.codec", None),
    Knob.SLOW_START: ("tez.shuffle-vertex-manager.min-src-fraction", "0.25"),
    Knob.PARALLEL_COPIES: (_SHUFFLE + "parallel.copies", "20"),
    Knob.FETCH_BUFFER_SHARE: (_SHUFFLE + "fetch.buffer.percent", "0.9"),
    Knob.FETCH_SINGLE_SHARE: (_SHUFFLE + "memory.limit.percent", "0.25"),
    Knob.FETCH_MERGE_SHARE: (_SHUFFLE + "merge.percent", "0.9"),
    Knob.FETCH_RETAIN_SHARE: ("tez.runtime.task.input.post-merge.buffer.percent", "0"),
    Knob.FETCH_CONNECT_TIMEOUT_MS: (_SHUFFLE + "connect.timeout", "180000"),
    Knob.FETCH_READ_TIMEOUT_MS: (_SHUFFLE + "read.timeout", "180000"),
    Knob.SHUFFLE_PORT: ("mapreduce.shuffle.port", "13562"),
}
_OF_MASTER: dict[Knob, tuple[str, str | None]] = {
    Knob.CONTAINER_MB: ("tez.am.resource.memory.mb", "1024"),
    Knob.JAVA_OPTIONS: ("tez.am.launch.cmd-opts", None),
    Knob.MAX_ATTEMPTS: ("tez.am.max.app.attempts", "2"),
}
_OF_HIVE: dict[Knob, tuple[str, str | None]] = {
    Knob.TASKS: ("mapreduce.job.reduces", "-1"),
    Knob.CONTAINER_MB: (HIVE_CONTAINER, "-1"),
    Knob.JAVA_OPTIONS: (HIVE_OPTIONS, None),
}


@frozen
class TezKnobs:
    """One key serves every vertex."""

    settings: Settings
    submitter: Submitter | None
    origins: frozenset[str | None]
    size_keys = (HIVE_CONTAINER, HIVE_OPTIONS, _KEYS[Knob.CONTAINER_MB][0], _KEYS[Knob.JAVA_OPTIONS][0])
    split_keys = (_KEYS[Knob.MAX_SPLIT_BYTES][0], "tez.grouping.min-size")

    @cached_property
    def whole(self) -> bool:
        """The master's whole configuration was read, so a key that is absent has Tez's default."""
        return any(map(self.settings.explicit, ("tez.staging-dir", "tez.lib.uris", "tez.am.mode.session")))

    @property
    def may_be_outdated(self) -> bool:
        """They are those with which Hive's session opened, and `SET` may have changed any since."""
        return self.submitter is Submitter.HIVE and QUERY_ORIGIN not in self.origins

    def key(self, knob: Knob, stage: str | None = None) -> str | None:
        return self._entry(knob, stage)[0]

    def named(self, knob: Knob, stage: str | None = None) -> str:
        if self.submitter is None and stage != MASTER and knob in _OF_HIVE and knob in _KEYS:
            return f"{_OF_HIVE[knob][0]} (outside Hive, {_KEYS[knob][0]})"
        return self.key(knob, stage) or f"the vertex's {'parallelism' if knob is Knob.TASKS else 'own settings'}"

    def value(self, knob: Knob, stage: str | None = None) -> str | None:
        key, default = self._entry(knob, stage)
        if self.submitter is Submitter.HIVE and (inherited := self.settings.explicit(INHERITED.get(knob, ""))):
            default = inherited.value
        return key and self.of(key, default)

    def setting(self, knob: Knob, stage: str | None = None) -> Setting | None:
        key = self.key(knob, stage)
        return self.settings.explicit(key) if key and (stage == MASTER or not self.may_be_outdated) else None

    def jvm_with(self, stage: str, values: Mapping[str, str]) -> Jvm:
        size, options = (
            values.get(self.key(knob, stage) or "", self.value(knob, stage))
            for knob in (Knob.CONTAINER_MB, Knob.JAVA_OPTIONS)
        )
        container_mb = parse_integer(size)
        if not container_mb or container_mb < 0:  # Hive then ignores its own options too
            return Jvm()
        return Jvm(
            container_mb=container_mb, heap_mb=max_heap_mb(options or "") or heap_for(container_mb), options=options
        )

    def combined_split_bytes(self, values: Mapping[str, str]) -> int | None:
        """Tez groups splits by the room that the cluster has at that moment."""
        return None

    def hazards(self, values: Mapping[str, str], shuffles: bool, max_container_mb: int | None) -> list[str]:
        return []

    def of(self, key: str, default: str | None = None) -> str | None:
        stated = self.settings.explicit(key)
        return stated.value if stated else default if self.whole else None

    def integer(self, knob: Knob, stage: str | None = None) -> int | None:
        return parse_integer(self.value(knob, stage))

    def number(self, knob: Knob) -> float | None:
        return parse_number(self.value(knob))

    def is_on(self, knob: Knob) -> bool | None:
        value = self.value(knob)
        return None if value is None else value.lower() == "true"

    def _entry(self, knob: Knob, stage: str | None) -> tuple[str | None, str | None]:
        if stage == MASTER and knob in _OF_MASTER:
            return _OF_MASTER[knob]
        if knob in _OF_HIVE and self.submitter in (Submitter.HIVE, None):
            return _OF_HIVE[knob] if self.submitter else (None, None)
        return _KEYS.get(knob, (None, None))
