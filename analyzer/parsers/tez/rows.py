"""The rows that a DAG's events fill. Their fields are columns of the tables."""

from analyzer.frozen import mutable
from analyzer.parsers.counter_table import Counters


@mutable(slots=True, eq=False)
class VertexRow:
    job_id: str
    name: str
    vertex_id: str | None = None
    status: str | None = None
    processor: str | None = None
    reads: str | None = None
    writes: str | None = None
    tasks: int | None = None
    planned_tasks: int | None = None
    succeeded_tasks: int | None = None
    running_tasks: int | None = None
    failed_attempts: int | None = None
    killed_attempts: int | None = None
    start_time: int | None = None
    finish_time: int | None = None
    container_mb: int | None = None
    java_options: str | None = None
    diagnostics: str | None = None
    line: int | None = None
    counters: Counters | None = None


@mutable(slots=True, eq=False)
class EdgeRow:
    job_id: str
    producer: str
    consumer: str
    movement: str | None = None
    sorted: bool | None = None


@mutable(slots=True, eq=False)
class TaskRow:
    job_id: str
    task_id: str
    vertex_id: str
    stage: str | None = None
    status: str = "RUNNING"
    start_time: int | None = None
    finish_time: int | None = None
    successful_attempt_id: str | None = None


@mutable(slots=True, eq=False)
class AttemptRow:
    job_id: str
    task_id: str
    attempt_id: str
    line: int | None
    stage: str | None = None
    status: str = "RUNNING"
    host: str | None = None
    container_id: str | None = None
    request_time: int | None = None
    allocation_time: int | None = None
    start_time: int | None = None
    last_input_time: int | None = None
    finish_time: int | None = None
    speculative: bool | None = None
    revoked: bool = False
    end_cause: str | None = None
    error: str | None = None
    counters: Counters | None = None


@mutable(slots=True, eq=False)
class ContainerRow:
    job_id: str
    container_id: str
    start_time: int | None = None
    finish_time: int | None = None
    exit_status: int | None = None
