"""Whether a smaller split size would give a stage more tasks."""

from collections.abc import Iterable

from analyzer.limits import MIB
from analyzer.model.attempt import Attempt
from analyzer.model.events import Split
from analyzer.model.job import Job, per_job
from analyzer.model.stage import Stage
from analyzer.patterns import regex

SMALLEST_SPLIT_BYTES = MIB  # tasks with less take their work from elsewhere: a database, a list of files, or nothing
# Hadoop chooses a codec by the input's extension, and of its codecs only bzip2 can be split.
_UNSPLITTABLE = (".gz", ".deflate", ".snappy", ".lz4", ".zst", ".lzo", ".lzo_deflate")
# These compress inside their own blocks, so they split whatever the codec.
_CONTAINERS = regex("SequenceFile|Orc|Parquet|Avro|RCFile|Tera")
# These cut by rows, regions, lines or whole files, and ignore a split size.
_NOT_BY_SIZE = regex("DB|Table|NLine|WholeFile|UniformSize|Dynamic|Sleep|Range|Random")


@per_job
def logged_splits(job: Job) -> dict[str | None, Split]:
    return {split.attempt_id: split for split in job.log.of(Split)}


def cuts_by_size(stage: Stage) -> bool:
    return stage.files is not None and not _NOT_BY_SIZE.search(stage.files.format or "")


def is_compressed_whole(stage: Stage, path: str | None) -> bool:
    in_container = stage.files and _CONTAINERS.search(stage.files.format or "")
    return not in_container and (path or "").lower().endswith(_UNSPLITTABLE)


def can_split(job: Job, stage: Stage, attempts: Iterable[Attempt]) -> bool | None:
    """The input of these attempts. None where nothing shows how it is stored."""
    files, splits = stage.files, logged_splits(job)
    if files is None or not cuts_by_size(stage):
        return False
    paths = [split.subject for attempt in attempts if (split := splits.get(attempt.attempt_id)) and split.subject]
    if any(is_compressed_whole(stage, path) for path in paths or files.paths):
        return False
    return True if paths or _CONTAINERS.search(files.format or "") else None
