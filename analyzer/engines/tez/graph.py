"""A DAG's vertices and edges as stages, before anything is measured."""

from graphlib import CycleError, TopologicalSorter
from typing import Any

from analyzer.frames.joined import JoinedJob
from analyzer.frames.schemas import vertex_scope
from analyzer.ids import vertex_id_of
from analyzer.model.file_input import FileInput
from analyzer.model.stage import Edge, Movement, Stage
from analyzer.patterns import regex

Vertex = dict[str, Any]  # a row of the table

# A custom edge, of a bucket join or a cross product, gives many consumers the same output, as a broadcast does.
_MOVEMENTS = {"SCATTER_GATHER": Movement.PARTITIONED, "ONE_TO_ONE": Movement.ONE_TO_ONE}
HIVE_VERTEX = regex(r"(Map|Reducer) \d{1,6}")


class Graph:
    def __init__(self, joined: JoinedJob) -> None:
        tables = joined.tables
        self._with_splits = {scope for scope, _, name in joined.counter_totals if name == "INPUT_SPLIT_LENGTH_BYTES"}
        self.vertices: dict[str, Vertex] = {row["name"]: row for row in tables.vertices.iter_rows(named=True)}
        self.names = {row["vertex_id"]: name for name, row in self.vertices.items() if row["vertex_id"]}
        self.stage_names = self._name_attempts(
            tables.attempts["attempt_id"].to_list(), tables.attempts["stage"].to_list()
        )
        # A vertex that one input calls by its ID, and another by its name, is one.
        names = {self.names.get(name, name) for name in self.vertices} | set(filter(None, self.stage_names))
        links = [row for row in tables.edges.iter_rows(named=True) if {row["producer"], row["consumer"]} <= names]
        order, links = _producers_first(sorted(names, key=_natural), links)
        stages = {name: self._stage(name) for name in order}
        for link in links:
            producer, consumer = stages[link["producer"]], stages[link["consumer"]]
            movement = _MOVEMENTS.get(link["movement"] or "SCATTER_GATHER", Movement.BROADCAST)
            is_sorted = movement is Movement.PARTITIONED if link["sorted"] is None else link["sorted"]
            edge = Edge(producer=producer, consumer=consumer, movement=movement, sorted=is_sorted)
            edge.whole = link["movement"] != "CUSTOM"
            producer.outputs.append(edge)
            consumer.inputs.append(edge)
        self.stages = list(stages.values())

    def _name_attempts(self, attempt_ids: list[str], stated: list[str | None]) -> list[str | None]:
        named = {name: attempt_id for attempt_id, name in zip(attempt_ids, stated, strict=True) if name}
        for name, attempt_id in named.items():
            if (vertex_id := vertex_id_of(attempt_id)) and self.names.get(vertex_id, vertex_id) == vertex_id:
                self.names[vertex_id] = name
        self.names |= {
            row["vertex_id"]: name for name, row in self.vertices.items() if row["vertex_id"] not in (None, name)
        }
        keys = (name or vertex_id_of(attempt_id) for attempt_id, name in zip(attempt_ids, stated, strict=True))
        return [self.names.get(key, key) for key in keys]

    def _stage(self, name: str) -> Stage:
        row = self.vertices.get(name, {})
        reads, tasks, planned = row.get("reads"), row.get("tasks"), row.get("planned_tasks")
        reads_files = (
            name.startswith("Map ") or vertex_scope(name) in self._with_splits if reads is None else bool(reads)
        )
        return Stage(
            name=name,
            noun=f"{name} task",
            tasks=tasks,
            running_tasks=row.get("running_tasks"),
            planned_tasks=planned if planned and tasks and planned > tasks else None,
            files=FileInput(combines=True) if reads_files else None,  # Tez groups splits
            opened_at=row.get("start_time") if reads_files else None,
        )


def _natural(name: str) -> tuple[int, str]:
    """Hive numbers its maps and reducers in one series."""
    return int(name.partition(" ")[2]) if HIVE_VERTEX.fullmatch(name) else 0, name


def _producers_first(names: list[str], links: list[dict[str, Any]]) -> tuple[list[str], list[dict[str, Any]]]:
    """Edges that form a cycle are damage, and are not believed."""
    sorter = TopologicalSorter[str](dict.fromkeys(names, ()))
    for link in links:
        sorter.add(link["consumer"], link["producer"])
    try:
        return list(sorter.static_order()), links
    except CycleError:
        return names, []
