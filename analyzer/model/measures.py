"""What a task, a stage or a job read, wrote and spent. Each measure has this one definition on every engine."""

from dataclasses import fields

from analyzer.frozen import frozen, mutable


@mutable(slots=True, eq=False)
class Measures:
    """None is unknown, and never zero. Of an attempt that did not succeed, each is how far it had got."""

    input_bytes: int | None = None  # read from files, or else fetched over partitioned edges
    input_records: int | None = None  # that the task's code took, which may stop early
    input_groups: int | None = None  # distinct keys, if the edge says that they are counted truly
    fetched_bytes: int | None = None  # over all edges, as they travelled
    fetched_raw_bytes: int | None = None  # the same, uncompressed
    fetched_outputs: int | None = None  # of producers
    failed_fetches: int | None = None
    input_spilled_records: int | None = None  # fetched records, each time that one was read back from disk

    output_records: int | None = None  # that the task's code emitted
    output_bytes: int | None = None  # into its edges, before any combiner or compression
    combine_input_records: int | None = None
    combine_output_records: int | None = None
    sent_bytes: int | None = None  # left for consumers to fetch, after both
    output_spilled_records: int | None = None  # emitted records, each time that one was written to disk
    output_spills: int | None = None  # where the engine counts them
    spilled_records: int | None = None  # of input and output together
    written_bytes: int | None = None  # to the job's output files

    cpu_s: float | None = None
    gc_s: float | None = None
    peak_memory_mb: float | None = None  # resident; before Hadoop 3, the last sample. Of a stage, the highest
    peak_virtual_mb: float | None = None
    committed_heap_mb: float | None = None

    @property
    def sent_records(self) -> int | None:
        """What the combiner left. One that runs again in the merge counts records twice on both sides."""
        if self.output_records is None or self.combine_input_records is None or self.combine_output_records is None:
            return self.output_records
        return max(self.output_records - self.combine_input_records + self.combine_output_records, 0)


MEASURES = tuple(field.name for field in fields(Measures))
WHOLE_MEASURES = frozenset(name for name in MEASURES if not name.endswith(("_s", "_mb")))


@frozen
class Work:
    """The totals that tell whether a run did more than another."""

    input_bytes: int | None = None
    input_records: int | None = None
    shuffle_bytes: int | None = None
    spilled_records: int | None = None
    cpu_s: float | None = None

    @classmethod
    def of(cls, totals: Measures) -> "Work":
        return cls(totals.input_bytes, totals.input_records, totals.fetched_bytes, totals.spilled_records, totals.cpu_s)
