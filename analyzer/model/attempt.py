"""One task attempt, as rules see it."""

from analyzer.frozen import mutable
from analyzer.ids import attempt_number, short_id
from analyzer.model.measures import Measures
from analyzer.units import seconds_between


@mutable(slots=True, eq=False)
class Attempt(Measures):
    """Its life is fetch, merge, process and sort; a task that reads files begins at the third. Times are epoch ms."""

    stage: str = ""
    task_id: str = ""
    attempt_id: str = ""
    status: str = "UNKNOWN"  # in a job that has ended, UNKNOWN where no end was seen
    host: str | None = None
    rack: str | None = None
    container_id: str | None = None
    start_time: int | None = None
    finish_time: int | None = None
    fetch_end_time: int | None = None
    merge_end_time: int | None = None
    process_end_time: int | None = None  # set only where a sort of its output follows
    speculative: bool = False
    revoked: bool = False  # it succeeded, and its output was lost later
    locality: str | None = None
    progress: float | None = None
    phase: str | None = None  # of an unfinished attempt: map, sort, copy, merge or reduce
    error: str | None = None
    source: str = ""
    line: int | None = None
    request_time: int | None = None  # when it asked for a container, where the engine records that
    allocation_time: int | None = None  # and when it was given one
    end_cause: str | None = None  # the engine's own word for why it failed or was killed
    end_time: int | None = None  # when it finished, or was last known to run
    duration_s: float | None = None
    wait_s: float | None = None  # the part of that before its stage's inputs were ready
    work_s: float | None = None  # and the rest
    warm: bool = False  # its JVM had run a task before, so it paid nothing to start

    @property
    def short_id(self) -> str:
        return short_id(self.attempt_id)

    @property
    def number(self) -> int:
        """Among its task's attempts, from 0."""
        return attempt_number(self.attempt_id)

    @property
    def task_number(self) -> int:
        return attempt_number(self.task_id)

    @property
    def copy_s(self) -> float | None:
        """The whole fetch phase, with any wait for producers."""
        return seconds_between(self.start_time, self.fetch_end_time)

    @property
    def fetch_s(self) -> float | None:
        """The part of the fetch phase after its inputs were ready."""
        copy_s = self.copy_s
        return None if copy_s is None or self.wait_s is None else max(copy_s - self.wait_s, 0.0)

    @property
    def merge_s(self) -> float | None:
        return seconds_between(self.fetch_end_time, self.merge_end_time)

    @property
    def process_s(self) -> float | None:
        """In the job's own code. Of a task that sorts its output, that includes all spills but the last."""
        if self.merge_end_time is None and self.process_end_time is None:
            return None
        return seconds_between(self.merge_end_time or self.start_time, self.process_end_time or self.end_time)

    @property
    def sort_s(self) -> float | None:
        """The last spill of its output, and the merge of all spills."""
        return seconds_between(self.process_end_time, self.finish_time)
