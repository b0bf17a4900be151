"""Sort buffer, heap and container as settings, for all the stages that obey the same keys."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from analyzer.frozen import frozen
from analyzer.mechanics.java_options import max_heap_mb, with_max_heap
from analyzer.mechanics.memory import BUFFER_SHARE, Memory, least_heap_mb, round_up
from analyzer.mechanics.sort_buffer import DEFAULT_SORT_MB
from analyzer.model.jvm import MASTER
from analyzer.model.prescription import Change, Container
from analyzer.model.remedy import MemoryNeed

Needs = Sequence[tuple[Container, MemoryNeed]]
_MUCH_LARGER = 1.5
_STOCK_MAXIMUM_MB = 8192  # yarn-default.xml


class Sized(NamedTuple):
    changes: tuple[Change, ...] = ()
    notes: tuple[str, ...] = ()


@frozen
class Pool:
    """Containers that one setting sizes alike: a stage's in every job of a query, or all the vertices of a DAG."""

    members: Sequence[Container]
    limit_mb: int | None
    limit_reason: str
    step_mb: int
    heap_is_final: bool = False

    def sized(self, needs: Needs, rule: str, options: str | None) -> Sized:
        """`options` are those that another remedy gives the JVM. Nothing shrinks where something is short of memory."""
        growing = [(container, need) for container, need in needs if not need.shrink_to_mb]
        asker = (growing or needs)[0][0]
        if not growing:
            return self._shrunk(asker, max(need.shrink_to_mb or 0 for _, need in needs), rule, options)
        need = _together([need for _, need in growing])
        if need.container_mb and not (asker.jvm.heap_mb or need.heap_mb or need.sort_mb):
            return self._container_alone(asker, need.container_mb, rule)
        own = asker.memory
        if own is None:
            if not (need.heap_mb and need.container_mb):
                return _buffer_alone(asker, need, rule)
            own = Memory(asker.sort_mb or 0, need.heap_mb, 0)  # the error gave them
        if self.heap_is_final and own.sort_mb > own.heap_mb * BUFFER_SHARE and need.sort_mb == own.sort_mb:
            return Sized(_sort_change(asker, math.floor(own.heap_mb / 2), rule))
        return self._grown(asker, own, need, rule, options)

    def _grown(self, asker: Container, own: Memory, need: MemoryNeed, rule: str, options: str | None) -> Sized:
        now = reduce(Memory.at_least, filter(None, (member.memory for member in self.members)), own)
        wanted = now.grown(
            need.sort_mb or 0, need.heap_mb or 0, need.container_mb or 0, need.off_heap_mb or 0, self.step_mb
        )
        then, notes = self._within_limit(asker, now, wanted, need)
        if then == now == own:
            return Sized(notes=notes)
        resorted = then.sort_mb < now.sort_mb or (need.sort_mb and then.sort_mb != asker.sort_mb)
        sort = _sort_change(asker, then.sort_mb, rule) if resorted else ()
        if replace(then, sort_mb=own.sort_mb) == own and (asker.jvm.heap_mb or then.sort_mb <= DEFAULT_SORT_MB):
            return Sized(sort, notes)
        jvm = self._jvm_changes(asker, then, rule, options)
        return Sized((*sort, *jvm), (*notes, *self._remarks(asker, then.container_mb, jvm)))

    def _container_alone(self, asker: Container, wanted_mb: int, rule: str) -> Sized:
        """An unknown heap is left as it is."""
        known_mb = max(member.jvm.container_mb or 0 for member in self.members)
        container_mb = max(min(round_up(wanted_mb, self.step_mb), self.limit_mb or 2**31), known_mb)
        if not asker.container_key or container_mb == asker.jvm.container_mb:
            return Sized()
        current = str(asker.jvm.container_mb) if asker.jvm.container_mb else None
        return Sized((Change(asker.container_key, current, str(container_mb), rule),))

    def _within_limit(
        self, asker: Container, now: Memory, wanted: Memory, need: MemoryNeed
    ) -> tuple[Memory, tuple[str, ...]]:
        if not self.limit_mb or wanted.container_mb <= self.limit_mb or not asker.container_key:
            return wanted, ()
        then = wanted.cut_to(self.limit_mb, need.off_heap_mb or 0)
        ran_out = (need.heap_mb or 0) > now.heap_mb or (need.sort_mb or 0) > now.sort_mb
        if now.container_mb <= self.limit_mb and (ran_out or now.is_sound):
            then = then.at_least(now)
        note = (
            f"Each {asker.noun} needs a container of {wanted.container_mb:,} MB, but {self.limit_reason}. Give each "
            "task less data, or ask an administrator for more."
        )
        return then, (note,)

    def _shrunk(self, asker: Container, container_mb: int, rule: str, options: str | None) -> Sized:
        sizes, fits = [member.memory for member in self.members], [member.fits_mb for member in self.members]
        container_mb = max([container_mb, *filter(None, fits)])
        if not (asker.memory and all(sizes) and all(fits)) or container_mb >= asker.memory.container_mb:
            why = "not every stage that obeys the same setting was seen to fit in less"
            return Sized(notes=(f"The container of each {asker.noun} stays as it is: {why}.",))
        then = reduce(Memory.at_least, filter(None, sizes)).cut_to(container_mb)
        jvm = self._jvm_changes(asker, then, rule, options)
        return Sized(jvm, self._remarks(asker, then.container_mb, jvm))

    def _jvm_changes(self, asker: Container, then: Memory, rule: str, options: str | None) -> tuple[Change, ...]:
        """A size that follows from the other is stated even if it stays, or it would move with that one."""
        jvm, changes = asker.jvm, []
        heap_stays = all(
            then.heap_mb == each.jvm.heap_mb == max_heap_mb(each.jvm.options or "") for each in self.members
        )
        if asker.options_key and not heap_stays:
            proposed = with_max_heap(options or jvm.options or "", then.heap_mb)
            changes.append(Change(asker.options_key, jvm.options or None, proposed, rule))
        container_stays = all(
            each.container_stated and then.container_mb == each.jvm.container_mb for each in self.members
        )
        if asker.container_key and not container_stays:
            current = str(jvm.container_mb) if jvm.container_mb else None
            changes.append(Change(asker.container_key, current, str(then.container_mb), rule))
        return tuple(changes)

    def _remarks(self, asker: Container, then_mb: int, changes: Sequence[Change]) -> tuple[str, ...]:
        keys, now_mb, remarks = {change.key for change in changes}, asker.jvm.container_mb, []
        if asker.jvm.options is None and asker.options_key in keys:
            remarks.append(f"The job's own {asker.options_key} is unknown: keep any other flags that it has.")
        if asker.container_key not in keys:
            return tuple(remarks)
        if now_mb and then_mb >= _MUCH_LARGER * now_mb and asker.stage != MASTER:
            grows = f"grows from {now_mb:,} to {then_mb:,} MB"
            remarks.append(f"Each {asker.noun}'s container {grows}, so fewer run at once in a full queue.")
        if not self.limit_mb and then_mb > max(_STOCK_MAXIMUM_MB, now_mb or 0):
            remarks.append(f"No input gives the cluster's largest container: check that it grants {then_mb:,} MB.")
        return tuple(remarks)


def _together(needs: Sequence[MemoryNeed]) -> MemoryNeed:
    names = ("sort_mb", "heap_mb", "container_mb", "off_heap_mb")
    return MemoryNeed(
        needs[0].stage, *(max(filter(None, (getattr(n, name) for n in needs)), default=None) for name in names)
    )


def _sort_change(asker: Container, sort_mb: int, rule: str) -> tuple[Change, ...]:
    current = str(asker.sort_mb) if asker.sort_mb else None
    return (Change(asker.sort_key, current, str(sort_mb), rule),) if asker.sort_key and sort_mb else ()


def _buffer_alone(asker: Container, need: MemoryNeed, rule: str) -> Sized:
    """With heap and container unknown, a buffer beyond the default may not fit, and any heap may be a smaller one."""
    if not need.sort_mb or need.sort_mb == asker.sort_mb:
        return Sized()
    if need.sort_mb <= DEFAULT_SORT_MB:
        return Sized(_sort_change(asker, need.sort_mb, rule))
    heap_mb = least_heap_mb(need.sort_mb)
    note = f"The heap's size is unknown. Set {asker.sort_key}={need.sort_mb} once it is at least {heap_mb:,} MB."
    return Sized(notes=(note,))
