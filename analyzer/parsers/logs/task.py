"""A task's log: its spills, its shuffle and the ends of its phases."""

from dataclasses import field, replace

import polars as pl

from analyzer.frames.event_kinds import EventKind
from analyzer.frozen import mutable
from analyzer.ids import dag_id_in, is_dag, job_id_in
from analyzer.parsers.logs import spills
from analyzer.parsers.logs.builder import LogTableBuilder, Row
from analyzer.parsers.logs.floods import group, highest
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Origin, Record

_PHASES = (None, "map", "sort", "copy", "merge", "reduce")
_MERGE_PASS, _FETCHED, _FREED, _JOIN_KEY = "merge-pass", "fetched", "freed", "join-key"


@mutable
class _Run:
    """What one attempt's log has shown."""

    origin: Origin
    first: Record
    row: Row = field(default_factory=dict)


class TaskLog(Interpreter):
    writer = "task"

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._runs: list[_Run] = []
        builder.floods.unquoted |= {spills.BYTES, spills.RECORDS}
        builder.floods.thinnings[_MERGE_PASS] = self._without_maps_later_merges
        builder.floods.thinnings[_JOIN_KEY] = highest(group(1), per=pl.col("context"))

    @phrase("is done. and is in the process", r"Task: ?<attempt>")
    @phrase("is allowed to commit now", r"Task <attempt>")
    @phrase("thread started", r"<attempt> Thread started")
    @phrase("need another", r"<attempt> Need another")
    def _named(self, record: Record, found: Found) -> None:
        self.run(record, found[1])

    @phrase("starting task:", r"Starting task: <attempt>")
    @phrase("container_remote_launch", r"taskAttempt <attempt>", Role.ASIDE)
    def _begun_in_this_jvm(self, record: Record, found: Found) -> None:
        """An uber job runs its attempts, one after the other, in the master's JVM."""
        if "localcontainer" in (record.logger or "").lower() or "starting task" in record.message.lower():
            self.run(record, found[1])

    @phrase("' done", r"^Task '<attempt>' done")
    def _done(self, record: Record, found: Found) -> None:
        self.run(record, found[1]).row.update(status="SUCCEEDED", finish_time=record.time, **self.builder.place(record))

    @phrase("running child", r"(?:Exception|Error) running child", Role.REPORT)
    def _failed(self, record: Record, found: Found) -> None:
        if "interrupt" not in record.message.lower():  # which is how a task that is being killed ends
            self.run(record).row.update(status="FAILED", finish_time=record.time, **self.builder.place(record))

    # Processing split: hdfs://master:8020/data/part-0:0+134217728
    @phrase(
        "processing split",
        r"Processing split: ?+(?!TezGrouped)(?:Paths:)?(\S{1,900}?)(?::<n>\+<n>|$| )",
        begins_log=True,
    )
    def _split(self, record: Record, found: Found) -> None:
        if self.builder.origin.container_id is None and "split" in self.run(record).row:
            self._begin_another(record)
        self.enter(record, "map").row["split"] = True
        if "/_distcp" in found[1]:  # a part of its list of files, and not what the map copies
            return
        offset, length = (int(number) if number else None for number in found.groups()[1:])
        self.builder.event(EventKind.SPLIT, record, found[1], offset=offset, bytes=length)

    @phrase("io.sort.mb", r"^(?:mapreduce\.task\.)?io\.sort\.mb(?::| =) <n>$")
    def _sort_buffer(self, record: Record, found: Found) -> None:
        self.enter(record, "map")
        self.builder.event(EventKind.SORT_BUFFER, record, sort_mb=int(found[1]))
        self.builder.setting(record, "mapreduce.task.io.sort.mb", found[1])

    @phrase("soft limit at", r"^soft limit at <n>")
    def _soft_limit(self, record: Record, found: Found) -> None:
        last = self.builder.events[-1] if self.builder.events else None
        if last is None or last.kind is not EventKind.SORT_BUFFER:
            last = self.builder.event(EventKind.SORT_BUFFER, record)
        last.details["soft_limit_bytes"] = int(found[1])

    @phrase("spilling map output", flood=spills.BEGUN)
    @phrase("finished spill", r"Finished spill <n>", flood=spills.FINISHED)
    def _spilling(self, record: Record, found: Found) -> None:
        self.enter(record, "map")

    # bufstart = 0; bufend = 3495265; bufvoid = 10485760
    @phrase("bufend", r"bufstart = <n>; bufend = <n>; bufvoid = <n>", flood=spills.BYTES)
    # kvstart = 2621436(10485744); kvend = 1398100(5592400); length = 1223337/655360
    @phrase("kvend", r"kvend = \d{1,18}\(\d{1,18}\); length = <n>/", flood=spills.RECORDS)
    @phrase("intermediate segments", r"Merging <n> intermediate segments out of a total of <n>", flood=_MERGE_PASS)
    # worker1.example.com:13562 freed by fetcher#3 in 58ms
    @phrase("freed by", r"(?<![\w.-])<host>:\d{1,5} freed by fetcher#\d{1,5} in <n>m?s", flood=_FREED)
    # Table 0 has 100000 rows for join key [null]
    @phrase("rows for join key", r"has <n> rows for join key", flood=_JOIN_KEY)
    def _working(self, record: Record, found: Found) -> None:
        self.run(record)

    @phrase("starting flush of map output")
    def _flush(self, record: Record, found: Found) -> None:
        self.enter(record, "sort").row.setdefault("map_finish_time", record.time)
        self.builder.event(EventKind.FLUSH, record)

    # MergerManager: memoryLimit=535232512, maxSingleShuffleLimit=133808128, mergeThreshold=353253472, ioSortFactor=10
    @phrase(
        "memorylimit=",
        r"memoryLimit=<n>, maxSingleShuffleLimit=<n>(?:, mergeThreshold=<n>)?(?:, ioSortFactor=<n>)?",
    )
    def _shuffle_memory(self, record: Record, found: Found) -> None:
        self.enter(record, "copy")
        limit, single, threshold, factor = (int(number) if number else None for number in found.groups())
        details = {"limit_bytes": limit, "single_limit_bytes": single, "merge_threshold_bytes": threshold}
        # Tez begins the line with `Map 1 -> Reducer 2: `, or before 0.10 with `Map 1: `.
        producer = found.string.rpartition(": MergerManager")[0].partition(" -> ")[0] or None
        self.builder.event(EventKind.SHUFFLE_MEMORY, record, producer, factor=factor, **details)
        if factor and not (producer or is_dag(self.builder.origin.job_id)):
            self.builder.setting(record, "mapreduce.task.io.sort.factor", str(factor))

    @phrase("new map-outputs", r"<attempt>: Got <n> new map-outputs")
    def _announced(self, record: Record, found: Found) -> None:
        self.run(record, found[1])
        self.enter(record, "copy")
        self.builder.event(EventKind.OUTPUTS_ANNOUNCED, record, count=int(found[2]))

    # fetcher#3 about to shuffle output of map attempt_1700000000000_0042_m_000004_0 decomp: 9120 len: 9124 to MEMORY
    @phrase("about to shuffle output", r"output of map <attempt> decomp: <n> len: <n> to (MEMORY|DISK)", flood=_FETCHED)
    def _fetched(self, record: Record, found: Found) -> None:
        self.enter(record, "copy")

    @phrase("initiating in-memory merge", r"merge with <n> segments")
    def _memory_merge(self, record: Record, found: Found) -> None:
        self.builder.event(EventKind.SHUFFLE_MERGE, record, "memory", segments=int(found[1]))

    @phrase("map outputs on disk", r"We have <n> map outputs on disk")
    def _disk_merge(self, record: Record, found: Found) -> None:
        self.builder.event(EventKind.SHUFFLE_MERGE, record, "disk", segments=int(found[1]))

    @phrase("eventfetcher is interrupted")
    def _copied(self, record: Record, found: Found) -> None:
        """The copy phase ends here, before the wait for merges that are still under way."""
        self.enter(record, "merge").row["shuffle_finish_time"] = record.time

    @phrase("finalmerge called", r"with <n> in-memory map-outputs and <n> on-disk")
    def _final_merge(self, record: Record, found: Found) -> None:
        self.enter(record, "merge").row.setdefault("shuffle_finish_time", record.time)
        self.builder.event(EventKind.FINAL_MERGE, record, in_memory=int(found[1]), on_disk=int(found[2]))

    @phrase("from memory into reduce")
    def _last_merge_begun(self, record: Record, found: Found) -> None:
        self.enter(record, "merge").row["merging_last"] = True

    @phrase("down to the last merge-pass")
    def _last_merge_pass(self, record: Record, found: Found) -> None:
        if self.run(record).row.get("merging_last"):
            self.enter(record, "reduce").row["sort_finish_time"] = record.time

    @phrase("rows", r"^(?:Exec(Mapper|Reducer): )?processing <n> rows")
    @phrase("records read", r"^(MAP|\w{1,9})\[\d{1,5}\]: records read - <n>")
    @phrase("records r/w=", r"^()Records R/W=<n>/")
    def _records(self, record: Record, found: Found) -> None:
        """Hive and streaming count the records that they have read."""
        phase = {"map": "map", "red": "reduce"}.get((found[1] or "")[:3].lower())
        phase = self.enter(record, phase).row.get("phase")
        self.builder.event(EventKind.ATTEMPT_PROGRESS, record, phase, records=int(found[2]))

    def finish(self) -> None:
        self._add_attempts()
        builder, take = self.builder, self.builder.floods.take
        spills.add_spills(builder)
        if (rows := take(_MERGE_PASS)) is not None:
            builder.add_events(EventKind.MERGE_PASS, rows, "task", segments=group(1), of_segments=group(2))
        if (rows := take(_FETCHED)) is not None:
            source, to_disk = group(1).str.to_lowercase(), (group(4).str.to_uppercase() == "DISK").cast(pl.Int8)
            details = {"raw_bytes": group(2), "bytes": group(3), "to_disk": to_disk}
            builder.add_events(EventKind.FETCHED, rows, "task", source, source, **details)
        if (rows := take(_FREED)) is not None:  # Hadoop 2.2 and 2.3 print milliseconds too, but call them seconds
            builder.add_events(EventKind.HOST_FREED, rows, "task", group(1), seconds=(group(2) / 1000).round(3))
        if (rows := take(_JOIN_KEY)) is not None:  # Hive may log every key. Only an attempt's biggest is kept
            builder.add_events(EventKind.ERROR, rows, "task", rows=group(1))

    def _without_maps_later_merges(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A map logs the same merges again for each of its partitions. The first two show the merge factor."""
        contexts, context = self.builder.floods.contexts, pl.col("context")
        of_maps = [at for at in rows["context"].unique() if "_m_" in (contexts[at][0].attempt_id or "")]
        return rows.filter(~context.is_in(of_maps) | context.ne_missing(context.shift(2)))

    def _add_attempts(self) -> None:
        """The master's word on an attempt stands; a task's own log adds what the master does not know."""
        by_container = {row.get("container_id"): attempt_id for attempt_id, row in self.builder.attempts.items()}
        for run in self._runs:
            origin = run.origin
            origin.attempt_id = origin.attempt_id or (origin.container_id and by_container.get(origin.container_id))
            if not origin.attempt_id:
                continue
            row = self.builder.attempt(run.first, origin.attempt_id)
            own = run.row | {"host": origin.host, "container_id": origin.container_id, "start_time": origin.first_time}
            if row["status"] == "RUNNING" and "status" in own:
                row |= {name: own[name] for name in ("status", "finish_time", "line")}
            if _PHASES.index(own.get("phase")) > _PHASES.index(row.get("phase")):
                row["phase"] = own["phase"]
            row |= {name: value for name, value in own.items() if row.get(name) is None}

    def run(self, record: Record, attempt_id: str | None = None) -> _Run:
        builder = self.builder
        if attempt_id:
            attempt_id = attempt_id.lower()
            origin = builder.origin
            is_shared = origin.writer == "master" or (origin.container_id and dag_id_in(attempt_id))
            if origin.attempt_id not in (None, attempt_id) or is_shared:
                self._begin_another(record, attempt_id)
            builder.origin.attempt_id = attempt_id
            builder.origin.job_id = dag_id_in(attempt_id) or builder.origin.job_id or job_id_in(attempt_id)
            builder.job(record, attempt_id)
        if not self._runs or self._runs[-1].origin is not builder.origin:
            self._runs.append(_Run(builder.origin, record))
        return self._runs[-1]

    def _begin_another(self, record: Record, attempt_id: str | None = None) -> None:
        """A paste, or an uber job's log, can hold several attempts."""
        origin = self.builder.origin
        if attempt_id is None or origin.attempt_id != attempt_id:
            first_time = record.time if origin.container_id else None
            self.builder.origin = replace(origin, attempt_id=attempt_id, first_time=first_time)

    def enter(self, record: Record, phase: str | None) -> _Run:
        run = self.run(record)
        run.row["phase"] = max(run.row.get("phase"), phase, key=_PHASES.index)
        return run
