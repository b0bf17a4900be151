"""The unit of work: a few jobs' sources, which any process can read, diagnose and release."""

import gc
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import field, replace
from itertools import chain, zip_longest
from math import inf
from pathlib import Path
from typing import Generic, TypeVar

from polars.exceptions import PanicException

from analyzer.diagnosis.policy import Policy
from analyzer.diagnosis.result import Diagnosis
from analyzer.engines import build_job
from analyzer.errors import MrDoctorError
from analyzer.frames.join.assemble import assemble
from analyzer.frames.join.dags import share
from analyzer.frames.join.nodes import NodeLog
from analyzer.frames.tables import InputStatus, Parsed
from analyzer.frozen import frozen, mutable
from analyzer.model.job import Job
from analyzer.parsers import container_files, identify, read_source
from analyzer.pipeline.examine import diagnose_in_steps
from analyzer.pipeline.selection import is_wanted
from analyzer.sources.source import JobFilter, Source

T = TypeVar("T")
PolicyOf = Callable[[Job], Policy]

_BYTES_TOGETHER = 4 * 2**20
_BYTES_PER_ROW = 100


@mutable
class JobSources:
    """One job: its own sources, still unread, and its share of those that cover many jobs."""

    job_id: str | None
    sources: list[Source] = field(default_factory=list)
    pieces: list[Parsed] = field(default_factory=list)

    @property
    def size(self) -> float:
        """About how many bytes tell of it. A download may be of any size."""
        rows = sum(frame.height for piece in self.pieces for _, frame in piece.tables.filled())
        return rows * _BYTES_PER_ROW + sum(inf if source.size is None else source.size for source in self.sources)


@frozen
class JobBatch:
    jobs: list[JobSources]
    node_logs: list[NodeLog]
    wanted: JobFilter
    among_others: bool = False  # the inputs hold more than one job or application

    def singly(self) -> Iterator["JobBatch"]:
        return (replace(self, jobs=[job]) for job in self.jobs)

    def parts(self) -> Iterator["JobBatch"]:
        """Small jobs together, and each large one alone."""
        first, size = 0, 0.0
        for place, job in enumerate(self.jobs):
            if (size := size + job.size) > _BYTES_TOGETHER and place > first:
                yield replace(self, jobs=self.jobs[first:place])
                first, size = place, job.size
        yield replace(self, jobs=self.jobs[first:])


@frozen
class Progress:
    """What became of the inputs."""

    inputs: list[InputStatus] = field(default_factory=list)  # and of each job that could not be built
    joined: set[str] = field(default_factory=set)  # the paths of the nodes' logs that gave a job anything

    def add(self, other: "Progress") -> None:
        self.inputs.extend(other.inputs)
        self.joined.update(other.joined)


@frozen
class Processed(Generic[T]):
    results: list[tuple[str | None, T]]  # by job ID
    progress: Progress


def owner_of(source: Source) -> str | None:
    """The one job that a source is about, where that shows without parsing it."""
    return source.job_id or container_files.job_of(source) or identify(source)


def read_own(sources: Iterable[Source]) -> Iterator[Parsed]:
    """Of one job."""
    together, others = container_files.read_together(sources)
    yield from together
    yield from map(read_source, others)


def build_jobs(batch: JobBatch, progress: Progress) -> Iterator[Job]:
    """Of one of a batch's `parts`."""
    node_paths = {log.path for log in batch.node_logs}
    read = _in_turns(batch, (_noted(read_own(own.sources), progress) for own in batch.jobs))
    for own, parsed in zip(batch.jobs, read, strict=True):
        pieces = share(own.job_id, chain(own.pieces, parsed))
        for job_id in list(pieces):
            with _contained(job_id, progress.inputs):
                joined = assemble(job_id, pieces.pop(job_id), batch.node_logs)
                progress.joined.update(node_paths.intersection(joined.sources))
                if joined.is_idle_session and batch.among_others:
                    continue
                if is_wanted(job := build_job(joined), batch.wanted):
                    yield job


def _in_turns(part: JobBatch, works: Iterable[Iterator[T]]) -> Iterable[Iterable[T]]:
    """Small jobs all take one step before the next, while its code is in the CPU's cache. That saves a third."""
    if len(part.jobs) == 1:
        return works
    works = list(works)
    steps = list(zip_longest(*works))
    return [[step[place] for step in steps if step[place] is not None] for place in range(len(works))]


def _noted(sources: Iterable[Parsed], progress: Progress) -> Iterator[Parsed]:
    """Those that hold any rows."""
    for parsed in sources:
        progress.inputs.append(parsed.status)
        if any(parsed.tables.filled()):
            yield parsed


def process(batch: JobBatch, function: Callable[[Job, Diagnosis], T], policy: PolicyOf | None = None) -> Processed[T]:
    done: Processed[T] = Processed([], Progress())
    for part in batch.parts():
        works = (_examined(job, function, policy, done, part) for job in build_jobs(part, done.progress))
        deque(chain.from_iterable(_in_turns(part, works)), maxlen=0)  # runs them to their ends
        if batch.among_others:
            gc.collect(0)  # stages and their edges are cycles, and hold all attempts
    return done


def _examined(
    job: Job, function: Callable[[Job, Diagnosis], T], policy: PolicyOf | None, done: Processed[T], part: JobBatch
) -> Iterator[None]:
    with _contained(job.job_id, done.progress.inputs):
        diagnosis = yield from diagnose_in_steps(job, policy(job) if policy else Policy())
        yield
        done.results.append((job.job_id, function(job, diagnosis)))
    if part.among_others:
        job.forget()


def left_out(job_id: str | None, reason: str) -> InputStatus:
    """Stands among the inputs for a job that is missing from the results, so that no gate passes without it."""
    return InputStatus(job_id or "the job with no ID", None, "unreadable", f"left out: {reason}")


@contextmanager
def _contained(job_id: str | None, inputs: list[InputStatus]) -> Iterator[None]:
    """One job's crash must not stop a batch."""
    try:
        yield
    except MrDoctorError:
        raise
    except (Exception, PanicException) as error:
        if sys.flags.dev_mode:
            raise
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}:{place.lineno}"
        inputs.append(left_out(job_id, f"{type(error).__name__} at {where}, which is a fault in mrdoctor"))
