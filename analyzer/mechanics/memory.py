"""Size a sort buffer, a heap and a container so that each fits inside the next."""

import math
from collections.abc import Iterable

from analyzer.frozen import frozen
from analyzer.mechanics.sort_buffer import LARGEST_SORT_MB

DEFAULT_CONTAINER_MB = 1024  # also YARN's default minimum allocation
HEAP_SHARE = 0.8  # of the container, as Hadoop 3 sizes it
OLD_GENERATION_SHARE = 2 / 3  # of the heap, by the JVM's default NewRatio; long-lived data must fit in it
BUFFER_SHARE = 0.6  # of the heap: the buffer is one array, which the old generation must hold
MAX_HEAP_SHARE = 0.95  # of its container; the JVM's own needs are seldom less than the rest
MAX_BUFFER_SHARE = 0.7  # of the heap: past the old generation's two thirds
HEAP_PER_LIVE_MB = 3  # leaves half of the old generation free
CODE_ROOM_MB = 512  # a growing buffer leaves the job's own code this much, if it had it before
HEADROOM = 1.4  # over a peak that is only sampled, and for the data to grow
CONTAINER_STEP_MB = 256  # the smallest minimum allocation in common use
_HEAP_STEP_MB = 32  # for round figures


@frozen
class Memory:
    sort_mb: int  # 0 where there is no sort buffer
    heap_mb: int
    container_mb: int

    @classmethod
    def of(cls, sort_mb: int | None, heap_mb: int | None, container_mb: int | None) -> "Memory":
        """A size that is None follows from the other, as Hadoop 3 derives it."""
        container_mb = container_mb or max(DEFAULT_CONTAINER_MB, math.ceil((heap_mb or 0) / HEAP_SHARE))
        return cls(sort_mb or 0, heap_mb or math.ceil(container_mb * HEAP_SHARE), container_mb)

    def grown(self, sort_mb: int, heap_mb: int, container_mb: int, off_heap_mb: int, step_mb: int) -> "Memory":
        """The least change that meets these lower bounds, each of which is 0 if there is none."""
        buffer = min(max(self.sort_mb, sort_mb), LARGEST_SORT_MB)
        least_heap = max(
            heap_mb and heap_mb + max(buffer - self.sort_mb, 0),
            buffer / BUFFER_SHARE if heap_mb or sort_mb else 0,
            buffer + min(self.heap_mb - self.sort_mb, CODE_ROOM_MB),
        )
        heap = self.heap_mb if least_heap <= self.heap_mb else round_up(least_heap, _HEAP_STEP_MB)
        if self.container_mb * HEAP_SHARE >= least_heap > self.heap_mb:
            heap = min(heap, heap_for(self.container_mb))  # rounding must not cost a bigger container
        for_heap = math.floor(heap / HEAP_SHARE) if heap_mb or heap > self.heap_mb else 0
        least = max(container_mb, off_heap_mb and heap + off_heap_mb, for_heap)
        return Memory(buffer, heap, self.container_mb if least <= self.container_mb else round_up(least, step_mb))

    def cut_to(self, container_mb: int, off_heap_mb: int = 0) -> "Memory":
        """In a smaller container, with heap and buffer only as much smaller as they must be."""
        room_mb = min(heap_for(container_mb), max(container_mb - off_heap_mb, container_mb // 4))
        if self.heap_mb <= room_mb:
            return Memory(self.sort_mb, self.heap_mb, container_mb)
        return Memory(min(self.sort_mb, math.floor(room_mb * BUFFER_SHARE)), room_mb, container_mb)

    def at_least(self, other: "Memory") -> "Memory":
        return Memory(
            max(self.sort_mb, other.sort_mb),
            max(self.heap_mb, other.heap_mb),
            max(self.container_mb, other.container_mb),
        )

    @property
    def is_sound(self) -> bool:
        return self.sort_mb <= self.heap_mb * MAX_BUFFER_SHARE and self.heap_mb <= self.container_mb * MAX_HEAP_SHARE

    @property
    def free_sort_mb(self) -> int:
        """The largest buffer that needs no bigger heap."""
        room = min(self.heap_mb * BUFFER_SHARE, self.heap_mb - CODE_ROOM_MB, LARGEST_SORT_MB)
        return max(self.sort_mb, math.floor(room / 10) * 10)


def fitting(
    peaks_mb: Iterable[float],
    sort_mb: int = 0,
    *,
    headroom: float = HEADROOM,
    step_mb: int = CONTAINER_STEP_MB,
    least_mb: float = 0,
) -> Memory:
    """The smallest container, with its heap, for tasks whose resident memory reached these peaks."""
    for_buffer = math.ceil(sort_mb / BUFFER_SHARE + 1) / HEAP_SHARE
    container_mb = round_up(max(max(peaks_mb) * headroom, for_buffer, least_mb, DEFAULT_CONTAINER_MB), step_mb)
    return Memory(sort_mb, heap_for(container_mb), container_mb)


def heap_for(container_mb: int) -> int:
    return math.floor(container_mb * HEAP_SHARE)


def least_heap_mb(sort_mb: int) -> int:
    return math.ceil(sort_mb / BUFFER_SHARE)


def largest_sort_mb(max_container_mb: int | None) -> int:
    return min(LARGEST_SORT_MB, math.floor((max_container_mb or 2**31) * HEAP_SHARE * BUFFER_SHARE))


def relieving_heap_mb(heap_mb: int, live_mb: float | None) -> int:
    """Three times the live data where a GC log shows it, and else twice the heap."""
    return math.ceil(max(live_mb * HEAP_PER_LIVE_MB, heap_mb * 1.5) if live_mb else heap_mb * 2)


def gc_ratio(live_mb: float | None, gc_share: float, heap_mb: int, new_heap_mb: int) -> float | None:
    """GC time under the new heap, as a share of the old. Collections come as often as the free space fills.

    None if the live data would not fit.
    """
    old_generation = heap_mb * OLD_GENERATION_SHARE
    live = min(live_mb or old_generation * gc_share, old_generation * 0.95)
    free = new_heap_mb * OLD_GENERATION_SHARE - live
    return (old_generation - live) / free if free > 0 else None


def round_up(value: float, step: int) -> int:
    return math.ceil(value / step) * step
