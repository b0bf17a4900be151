"""The exported tables as `TABLE/day=YYYY-MM-DD/*.parquet`, written by many machines at once.

Each attempt at a task writes into a folder of its own. Only the attempts that Spark accepts are published, so one
that was killed halfway, or ran twice, adds nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import polars as pl

from analyzer.errors import MrDoctorError
from analyzer.frozen import frozen
from analyzer.patterns import regex
from analyzer.pipeline.spark import SparkRun, require_visible
from analyzer.reports.export import EXPORT_SCHEMAS, Frames, batches, job_frames

NO_DAY = "__HIVE_DEFAULT_PARTITION__"  # which Hive, Spark and Polars read as null
_OUR_FILE = regex(r"day=[\w-]{1,40}/part-\d{6,12}-\d{4,12}\.parquet")


@frozen
class _Draft:
    folder: Path
    job_ids: set[str | None]


def export_partitions(run: SparkRun, folder: Path) -> dict[str, int]:
    """Gives the rows of each table. The tables replace older ones only once all are complete, and never with none."""
    for name in EXPORT_SCHEMAS:
        _refuse_strangers(folder / name)
    rows = dict.fromkeys(EXPORT_SCHEMAS, 0)
    with TemporaryDirectory(prefix=".mrdoctor-", dir=folder.absolute(), ignore_cleanup_errors=True) as scratch:
        drafts, seen = Path(scratch), set[str | None]()
        drafts.chmod(folder.stat().st_mode)  # executors may run as another user
        for number, draft in enumerate(run.consume(job_frames, partial(_write_draft, drafts))):
            repeated = draft.job_ids & seen
            seen |= draft.job_ids
            for file in draft.folder.glob("*/*/*.parquet"):
                table, day, name = file.parts[-3:]
                if repeated:
                    unseen = ~pl.col("job_id").is_in(list(repeated), nulls_equal=True)
                    _scan(file).filter(unseen).collect().write_parquet(file)
                rows[table] += _scan(file).select(pl.len()).collect().item()
                (drafts / table / day).mkdir(parents=True, exist_ok=True)
                file.rename(drafts / table / day / f"part-{number:06}-{name}")
        for table in EXPORT_SCHEMAS if seen else ():
            if (folder / table).exists():
                (folder / table).rename(drafts / f"old-{table}")
            (drafts / table).rename(folder / table)
    return rows


def _refuse_strangers(table: Path) -> None:
    """A table is replaced whole, so it must hold nothing but an earlier export."""
    files = (each for each in table.rglob("*") if not each.is_dir())
    if table.is_file() or not all(_OUR_FILE.fullmatch(each.relative_to(table).as_posix()) for each in files):
        raise MrDoctorError(f"will not replace {table}, which is not an earlier export")


def _write_draft(drafts: Path, jobs: Iterator[Frames]) -> _Draft:
    require_visible(drafts)
    draft = _Draft(drafts / uuid4().hex, set())
    for number, batch in enumerate(batches(_once_each(jobs, draft.job_ids))):
        by_day = defaultdict(list)
        for frames in batch:
            ended = frames["jobs"].select(pl.coalesce("finish_time", "observed_at", "submit_time").dt.date()).item()
            by_day[ended or NO_DAY].append(frames)
        for day, of_day in by_day.items():
            for table in EXPORT_SCHEMAS:
                file = draft.folder / table / f"day={day}" / f"{number:04}.parquet"
                pl.concat([frames[table] for frames in of_day]).write_parquet(file, mkdir=True)
    return draft


def _once_each(jobs: Iterable[Frames], seen: set[str | None]) -> Iterator[Frames]:
    for frames in jobs:
        if (job_id := frames["jobs"]["job_id"].item()) not in seen:
            seen.add(job_id)
            yield frames


def _scan(file: Path) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)
