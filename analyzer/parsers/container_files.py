"""A job's container logs as the files that a NodeManager or EMR keeps: thousands of them, read as one log."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from analyzer.errors import UnreadableInputError
from analyzer.frames.tables import Authority, Parsed, Tables
from analyzer.parsers.lines import blocks_of
from analyzer.patterns import regex
from analyzer.sources.source import Source
from analyzer.sources.streams import damage_of

# .../container_1700000000000_0042_01_000002/syslog.shuffle.gz
_NAME = regex(
    r"[/\\](syslog(?:\.shuffle|_(?:attempt|dag)_\w{1,70})?|stdout|stderr|prelaunch\.(?:out|err)|directory\.info"
    r"|launch_container\.sh)(?:\.gz)?$"
)
_LARGEST_BYTES = 4 * 2**20  # a larger file is worth a reader of its own, which need not hold it whole
_KIND = "container-log"


def job_of(source: Source) -> str | None:
    """The job of a container's file, known from its path alone."""
    if not _NAME.search(source.name):
        return None
    from analyzer.parsers.logs.framing import origin_of

    origin = origin_of(source.name)
    return origin.job_id if origin.container_id else None


def read_together(sources: Iterable[Source]) -> tuple[list[Parsed], list[Source]]:
    """What the containers' files hold, and the sources that are left to be read one by one.

    There is one result for each file. The first that was read has the rows of all, each with its own source and line.
    """
    files = _Files(sources)
    if not files.waiting:
        return [], files.others
    from analyzer.parsers.logs.reader import Reader

    parsed = Reader("", files.paths).read(blocks_of(files.chunks()))
    results = [
        Parsed(path, _KIND, authority=Authority.CONTAINER_LOG, local_clock=True) for path in files.paths.values()
    ]
    if results:
        tables = {name: files.placed(rows) for name, rows in parsed.tables.filled()}
        results[0] = replace(results[0], tables=Tables(**tables))
    return results + files.empty, files.others


class _Files:
    def __init__(self, sources: Iterable[Source]) -> None:
        self.waiting: list[Source] = []
        self.others: list[Source] = []
        self.empty: list[Parsed] = []
        self.paths: dict[int, str] = {}  # by the number of the heading that is put before the file
        for source in sources:
            (self.waiting if job_of(source) else self.others).append(source)

    def chunks(self) -> Iterator[bytes]:
        number = 1
        for source in sorted(self.waiting, key=lambda source: source.name):
            content, name = _plain_content(source), _NAME.search(source.name)
            if content is None or name is None:
                self.others.append(source)
            elif not content.strip():
                self.empty.append(Parsed(source.name, None, outcome="ignored", reason="the file is empty"))
            else:
                self.paths[number] = source.name
                chunk = b"LogType:%s\n%s\n" % (name[1].encode(), content.removesuffix(b"\n"))
                number += chunk.count(b"\n")
                yield chunk

    def placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        if "line" not in rows.columns:
            return rows
        headings = np.array(list(self.paths))
        file = np.searchsorted(headings, rows["line"].fill_null(1).to_numpy(), side="right") - 1
        return rows.with_columns(
            source=pl.Series(list(self.paths.values())).gather(file), line=pl.col("line") - pl.Series(headings[file])
        )


def _plain_content(source: Source) -> bytes | None:
    """None for a file that is large, damaged, binary, in UTF-16, a saved page, or the output of `yarn logs`."""
    try:
        with source.open() as stream:
            content = stream.read(_LARGEST_BYTES)
            if len(content) == _LARGEST_BYTES or stream.read(1) or damage_of(stream):
                return None
    except (UnreadableInputError, OSError):
        return None
    if b"\0" in content or b"LogType:" in content or content.lstrip().startswith((b"<", b"Container: ")):
        return None
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in content else content
