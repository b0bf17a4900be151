"""Tez: a stage for each vertex of one DAG."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import fsum

from analyzer.engines.attempts import place_attempts
from analyzer.engines.tez import containers, memory, phases, query, wording
from analyzer.engines.tez.commands import TezCommands
from analyzer.engines.tez.counters import Counters, of_dag
from analyzer.engines.tez.edges import describe_edges
from analyzer.engines.tez.graph import Graph
from analyzer.engines.tez.knobs import TezKnobs
from analyzer.frames.joined import JoinedJob
from analyzer.ids import ATTEMPT_ID, LLAP_CONTAINER, VERTEX_ID, find_id, vertex_id_of
from analyzer.model.engine import Runtime, Submitter
from analyzer.model.event_log import EventLog
from analyzer.model.jvm import Jvm
from analyzer.model.knobs import Knob
from analyzer.model.measures import Measures
from analyzer.model.query import QueryStep
from analyzer.model.stage import Stage
from analyzer.patterns import regex

_VERTEX_NAME = regex(r"vertexName=([^,\]\n]{1,200})")


class Tez:
    name = "tez"
    diagnosed = True
    early_consumer_share = 0.0  # a producer always has the higher priority

    def __init__(self, joined: JoinedJob, log: EventLog) -> None:
        self._joined, self._log = joined, log

    @cached_property
    def stages(self) -> Sequence[Stage]:
        joined, graph, knobs = self._joined, self._graph, self.knobs
        if not (stages := graph.stages):
            return stages
        counters = Counters(joined, graph)
        timed = replace(joined.tables, attempts=phases.with_phase_times(joined, graph, counters))
        place_attempts(replace(joined, tables=timed), stages, graph.stage_names, counters.measures)
        phases.time_own_waits(joined, stages)
        containers.mark_warm(joined, stages)
        by_settings = memory.task_jvm(knobs)
        for stage in stages:
            stage.totals = counters.totals(stage)
            stage.launched = len(stage.attempts) or None
            stage.task_s = fsum(attempt.duration_s for attempt in stage.attempts if attempt.duration_s) or None
            duplicated = any(attempt.speculative for attempt in stage.attempts)
            stage.speculation = duplicated or knobs.is_on(Knob.SPECULATION)
            if self.has_containers:
                stage.jvm = memory.stage_jvm(stage, graph.vertices.get(stage.name, {}), by_settings, knobs)
        for stage in stages:
            describe_edges(stage, knobs, self._log, joined.query_text)
        return stages

    @cached_property
    def totals(self) -> Measures:
        return of_dag(self.stages)

    @cached_property
    def master(self) -> Jvm:
        return memory.master_jvm(self.knobs)

    @cached_property
    def max_container_mb(self) -> int | None:
        return memory.max_container_mb(self.knobs, self._log, self.stages)

    @cached_property
    def held_mb_s(self) -> float | None:
        return containers.held_mb_s(self._joined, self.stages)

    @cached_property
    def has_containers(self) -> bool:
        """LLAP's tasks run in daemons, which no query can size."""
        in_daemons = self._joined.tables.attempts["container_id"].str.starts_with(LLAP_CONTAINER).any()
        return not in_daemons and self.runtime is Runtime.YARN

    @cached_property
    def submitter(self) -> Submitter | None:
        return query.submitter_of(self._joined)

    @cached_property
    def runtime(self) -> Runtime:
        return Runtime.LOCAL if (self._joined.settings.get("tez.local.mode") or "").lower() == "true" else Runtime.YARN

    @cached_property
    def query_step(self) -> QueryStep | None:
        return query.query_step(self._joined, self.submitter)

    @cached_property
    def knobs(self) -> TezKnobs:
        return TezKnobs(self._joined.settings, self.submitter, frozenset(self._joined.tables.conf["origin"].unique()))

    @cached_property
    def commands(self) -> TezCommands:
        return TezCommands(self._joined, self.runtime)

    def stage_name_of(self, task_or_attempt_id: str) -> str | None:
        vertex_id = vertex_id_of(task_or_attempt_id.lower())
        return vertex_id and self._known(self._graph.names.get(vertex_id, vertex_id))

    def stage_name_in(self, error_text: str) -> str | None:
        """The first vertex that it names is the one that failed."""
        if named := _VERTEX_NAME.search(error_text):
            return self._known(named[1].strip())
        found = find_id(VERTEX_ID, error_text) or find_id(ATTEMPT_ID, error_text)
        return found and self.stage_name_of(found[0])

    def is_fetching_at(self, stage: str, percent: float) -> bool:
        """Tez prints the share of a vertex's tasks that have ended, which says nothing of their phase."""
        return False

    def reword(self, advice: str) -> str:
        return wording.reword(advice, self.knobs)

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._joined)

    def _known(self, name: str) -> str | None:
        return name if name in self._stage_names else None

    @cached_property
    def _stage_names(self) -> frozenset[str]:
        return frozenset(stage.name for stage in self._graph.stages)
