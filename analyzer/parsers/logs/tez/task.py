"""A Tez task's log. The lines that Tez kept from MapReduce are `TaskLog`'s."""

from dataclasses import replace

import polars as pl

from analyzer.frames.event_kinds import EventKind
from analyzer.ids import dag_id_in, vertex_id_of
from analyzer.limits import MIB
from analyzer.parsers.logs.builder import LogTableBuilder
from analyzer.parsers.logs.floods import group
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.parsers.logs.task import TaskLog
from analyzer.parsers.logs.tez.counters import counters_in
from analyzer.parsers.logs.tez.master import is_sorted
from analyzer.patterns import regex

_SORTED, _SPILLED, _FETCHED = "tez-span-sorted", "tez-spilled", "tez-fetched"
# {{ sourceVertexName=Map 1, physicalEdgeCount=6, inputClassName=org.apache.tez.runtime.library.input.UnorderedKVInput
_NEIGHBOUR = regex(r"(source|destination)VertexName=([^,]{1,200}), physicalEdgeCount=\d{1,9}, \w{1,20}=([\w.$]{1,200})")
# [Reducer 2:org.apache.tez.runtime.library.output.OrderedPartitionedKVOutput:OUTPUT:3145728:1467437]
_SORT_BUFFER = regex(r"\[([^\[\]:]{1,200}):[\w.]{0,200}OrderedPartitionedKVOutput:OUTPUT:(\d{1,18}):(\d{1,18})\]")
_SPLIT = regex(r"(?:[\[ ]|Format:)((?:\w{2,9}:)?/[^\s,\[\]]{1,900}?):(\d{1,18})\+(\d{1,18})")
_EDGE_CLASSES = "org.apache.tez.runtime.library."


class TezTaskLog(Interpreter):
    writer = "task"

    def __init__(self, builder: LogTableBuilder, tasks: TaskLog) -> None:
        super().__init__(builder)
        self._tasks = tasks
        self._described: set[str] = set()  # vertices
        self._counters: dict[str, str] = {}  # by attempt

    @phrase("starting to run new task attempt", r"task attempt: <attempt>", Role.ASIDE)
    def _next_in_stdout(self, record: Record, found: Found) -> None:
        """A container's attempts share its stdout, and so its GC log. The master's log may quote these lines."""
        origin, attempt_id = self.builder.origin, found[1].lower()
        if origin.container_id and origin.writer != "master":
            self.builder.origin = replace(origin, job_id=dag_id_in(attempt_id), attempt_id=attempt_id, writer="task")

    @phrase(
        "with taskspec",
        r"VertexName: (.{1,200}?), VertexParallelism: <n>, TaskAttemptID: ?<attempt>, processorName=([\w.$]{1,200})",
    )
    def _specified(self, record: Record, found: Found) -> None:
        self._tasks.run(record, found[3])
        vertex_id = vertex_id_of(found[3].lower())
        if vertex_id is None or vertex_id in self._described:
            return
        self._described.add(vertex_id)
        dag = self.builder.recorder.dag(vertex_id)
        vertex = dag.vertex(vertex_id, found[1])
        vertex.tasks, vertex.processor = vertex.tasks or min(int(found[2]), 2**31), found[4]
        message = " ".join([record.message, *record.more])  # the DAG's name can hold line breaks
        files: dict[str, list[str]] = {"source": [], "destination": []}
        for side, name, class_name in _NEIGHBOUR.findall(message):
            if class_name.startswith(_EDGE_CLASSES):
                edge = dag.edge(*((name, vertex.name) if side == "source" else (vertex.name, name)))
                edge.sorted = is_sorted(class_name)
                edge.movement = edge.movement or ("BROADCAST" if class_name.endswith(".UnorderedKVOutput") else None)
            else:
                files[side].append(name)
        if "outputSpecList=" in message:  # else the line was wrapped or cut
            vertex.reads, vertex.writes = map("\n".join, files.values())

    @phrase("allocations=", r"^Allocations=.{0,1100}OrderedPartitionedKVOutput")
    def _granted(self, record: Record, found: Found) -> None:
        for consumer, asked, granted in _SORT_BUFFER.findall(record.message):
            sizes = {"sort_mb": int(granted) // MIB, "asked_mb": int(asked) // MIB}  # the sorter drops any fraction
            self.builder.event(EventKind.SORT_BUFFER, record, consumer, **sizes)

    @phrase("tezgroupedsplit", r"Processing split: ?TezGroupedSplit")
    def _split(self, record: Record, found: Found) -> None:
        self._tasks.enter(record, "map")
        if parts := _SPLIT.findall(record.message):
            size = sum(int(length) for _, _, length in parts)
            event = self.builder.event(EventKind.SPLIT, record, parts[0][0], offset=int(parts[0][1]))
            event.details["bytes"], event.text = size, event.text[:1000]

    @phrase(" task, taskattemptid=", r"^Running task, taskAttemptId=<attempt>")
    def _running(self, record: Record, found: Found) -> None:
        self._tasks.run(record, found[1])

    # Map 1 -> Reducer 2: Spilling to /data/output/attempt_1700000000000_0042_1_00_000001_0_10002_0/file.out
    @phrase(": spilling to ", r"([^:>]{1,200}): Spilling to /\S{0,400}?<attempt>", once=True, flood=_SPILLED)
    def _spilling(self, record: Record, found: Found) -> None:
        self._tasks.run(record, None if found[2].lower() == self.builder.origin.attempt_id else found[2])

    # Map 1 -> Reducer 2: done sorting span=0, length=38228, time=102
    @phrase("done sorting span", r"done sorting span=\d{1,9}, length=<n>", flood=_SORTED)
    # Completed fetch for attempt: {2, 0, attempt_1700000000000_0042_1_00_000002_0_10003} to DISK, csize=92, dsize=88
    @phrase(
        "completed fetch for attempt",
        r"<attempt>_\d{1,9}.{1,80}? to (MEMORY|DISK)\w{0,9}, c\w{0,9}size=<n>, d\w{0,11}size=<n>",
        flood=_FETCHED,
    )
    def _working(self, record: Record, found: Found) -> None:
        self._tasks.run(record)

    @phrase("finalmerge with", r"#inMemoryOutputs=<n>, size=\d{1,18} and #onDiskOutputs=<n>")
    def _final_merge(self, record: Record, found: Found) -> None:
        self._tasks.enter(record, "merge")
        self.builder.event(EventKind.FINAL_MERGE, record, in_memory=int(found[1]), on_disk=int(found[2]))

    @phrase("merge complete for input vertex")
    def _merged(self, record: Record, found: Found) -> None:
        self._tasks.enter(record, "reduce")

    @phrase("final counters for", r"Final Counters for <attempt>: Counters: \d{1,9} \[")
    def _counted(self, record: Record, found: Found) -> None:
        self._tasks.run(record, found[1])
        self._counters[found[1].lower()] = record.message[record.message.find("Counters: ") :]

    @phrase("taskrunnerresult for", r"for <attempt> : \w{1,30}\{endReason=(SUCCESS|TASK_ERROR)")
    def _ended(self, record: Record, found: Found) -> None:
        status = "SUCCEEDED" if found[2].upper() == "SUCCESS" else "FAILED"
        self._tasks.run(record, found[1]).row.update(
            status=status, finish_time=record.time, **self.builder.place(record)
        )

    def finish(self) -> None:
        builder = self.builder
        self._add_spills()
        if (rows := builder.floods.take(_FETCHED)) is not None:
            source, to_disk = group(1).str.to_lowercase(), (group(2).str.to_uppercase() == "DISK").cast(pl.Int8)
            details = {"raw_bytes": group(4), "bytes": group(3), "to_disk": to_disk}
            builder.add_events(EventKind.FETCHED, rows, "task", source, source, **details)
        for attempt_id, text in self._counters.items():
            dag = builder.recorder.dags.get(dag_id_in(attempt_id) or "")
            recorded = dag.attempts.get(attempt_id) if dag else None
            if not (recorded and recorded.counters) and (counters := counters_in(text)):
                builder.attempt_counters[attempt_id] = counters

    def _add_spills(self) -> None:
        """PipelinedSorter logs no spill's end. Each holds the spans that were sorted since the one before."""
        spans, spills = self.builder.floods.take(_SORTED), self.builder.floods.take(_SPILLED)
        if spills is None:
            return
        spills = spills.with_columns(consumer=group(1).str.strip_chars(), records=pl.lit(None, pl.Int64))
        if spans is not None:
            ends = spills.select("context", "line", spill="line")
            sizes = spans.join_asof(ends, on="line", by="context", strategy="forward", check_sortedness=False)
            sizes = sizes.group_by(line="spill").agg(records=group(1).sum())
            spills = spills.drop("records").join(sizes, on="line", how="left", maintain_order="left")
        details = {"index": pl.int_range(pl.len()).over(group(2), "consumer"), "records": pl.col("records")}
        self.builder.add_events(EventKind.SPILL, spills, "task", pl.col("consumer"), writing=group(2), **details)
