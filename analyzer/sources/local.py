"""Files, folders, pipes and standard input."""

import os
import stat
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from analyzer import limits, units
from analyzer.errors import UnreadableInputError
from analyzer.patterns import regex
from analyzer.secrets import mask_path
from analyzer.sources.source import EVERY_JOB, JobFilter, Source
from analyzer.sources.streams import cause_of, file_source, refused, spool
from analyzer.sources.tez_folders import may_hold

# Checksums that `hadoop fs -get` leaves beside a file, and what macOS and git add to a folder.
_CLUTTER = regex(r"(?:^|/)(?:\.[^/]{1,255}\.crc|\._[^/]{1,255}|\.DS_Store|\.git)$")


def local_sources(text: str, scratch: Path, wanted: JobFilter = EVERY_JOB) -> Iterator[Source]:
    """The files that one argument names, still packed."""
    name = "stdin" if text == "-" else shown_name(text)
    try:
        if text == "-":
            if sys.stdin is None:
                raise UnreadableInputError("standard input is closed")
            yield _spooled(name, sys.stdin.buffer, scratch)
        elif stat.S_ISDIR(mode := os.stat(text).st_mode):  # noqa: PTH116 - Path("") is the current folder
            files = _walk(text, wanted)
            if wanted == EVERY_JOB:
                yield next(files, refused(name, "the folder holds no files"))
            yield from files
        elif stat.S_ISREG(mode):
            yield _file(text)
        else:
            with Path(text).open("rb") as pipe:
                source = _spooled(name, pipe, scratch)
            yield source
    except (OSError, ValueError, UnreadableInputError) as error:
        yield refused(name, cause_of(error))


def is_clutter(path: str) -> bool:
    return _CLUTTER.search(path) is not None


def shown_name(path: str) -> str:
    """A history's file name repeats the job's name, secrets included; and any name may be invalid UTF-8."""
    return mask_path(path.encode(errors="replace").decode())


def _walk(folder: str, wanted: JobFilter) -> Iterator[Source]:
    pending, visited = [folder], set()
    while pending:
        current = pending.pop()
        if (real := os.path.realpath(current)) in visited:
            continue
        visited.add(real)
        folders = []
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield refused(shown_name(current), cause_of(error))
            continue
        for entry in entries:
            try:
                if is_clutter(entry.name):
                    continue
                if entry.is_dir():
                    folders.append(entry.path)
                elif stat.S_ISREG(entry.stat().st_mode):
                    yield _file(entry.path)
            except OSError as error:
                yield refused(shown_name(entry.path), cause_of(error))
        pending.extend(folder for folder in reversed(folders) if may_hold(folder, wanted))


def _file(path: str) -> Source:
    absolute = os.path.abspath(path)  # noqa: PTH100 - a worker may run in another folder, and Path is slow in bulk
    status = os.stat(absolute)  # noqa: PTH116
    if status.st_size > limits.FILE_BYTES:
        return refused(shown_name(path), f"larger than the limit of {units.size(limits.FILE_BYTES)} a file")
    return replace(
        file_source(shown_name(path), absolute, status.st_size), modified_ns=status.st_mtime_ns, path=absolute
    )


def _spooled(name: str, stream: BinaryIO, scratch: Path) -> Source:
    return spool(name, iter(partial(stream.read, limits.MIB), b""), scratch)
