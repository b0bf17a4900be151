"""Compressed files and archives, told by their first bytes."""

import re
import tarfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from analyzer import limits
from analyzer.errors import UnreadableInputError
from analyzer.frozen import mutable
from analyzer.patterns import regex
from analyzer.sources.codecs import DECOMPRESSION_ERRORS, DECOMPRESSORS, codec_of
from analyzer.sources.local import is_clutter, shown_name
from analyzer.sources.source import Source
from analyzer.sources.streams import cause_of, check_expansion, check_start, damage_of, decompressed, refused, spool

_MAGIC = regex(rb"(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<tar>.{257}ustar(?:\0|  \0))|(?P<LZO>\x89LZO)", re.DOTALL)
_COMPRESSED_NAME = regex(r"\.(gz|bz2|xz|zstd?|lz4|snappy|sz|deflate|lzo|lzo_deflate)\Z", re.IGNORECASE)
_ARCHIVE_ERRORS = (*DECOMPRESSION_ERRORS, tarfile.TarError, zipfile.BadZipFile, ValueError, NotImplementedError)


@mutable
class _Budget:
    """What one input has expanded to, over all the archives inside it."""

    stored_bytes: int
    expanded_bytes: int = 0
    members: int = 0

    def spend(self, size: int = 0, members: int = 0) -> None:
        self.expanded_bytes += size
        self.members += members
        check_expansion(self.expanded_bytes, self.stored_bytes)
        if self.members > limits.ARCHIVE_MEMBERS:
            raise UnreadableInputError(f"holds more than the limit of {limits.ARCHIVE_MEMBERS:,} files")


def unpack(source: Source, scratch: Path) -> Iterator[Source]:
    """The source itself if it is plain, else what it holds. An archive is read once, into `scratch`."""
    try:
        yield from _unpack(source, scratch, _Budget(source.size or limits.FILE_BYTES), depth=0)
    except (UnreadableInputError, OSError) as error:
        yield refused(source.name, cause_of(error))


def _unpack(
    source: Source, scratch: Path, budget: _Budget, depth: int, was_compressed: bool = False
) -> Iterator[Source]:
    packing = _packing_of(source)
    if packing is None:
        yield source if was_compressed else _held_to_its_name(source)
    elif packing == "LZO":
        yield refused(source.name, "compressed with LZO: run lzop -d on it first")
    elif depth >= limits.ARCHIVE_NESTING:
        yield refused(source.name, f"packed deeper than the limit of {limits.ARCHIVE_NESTING} archives")
    elif packing in DECOMPRESSORS:
        check_start(source, packing)
        inner = decompressed(source, packing)
        yield from _unpack(
            inner, scratch, budget, depth if _packing_of(inner) == "tar" else depth + 1, was_compressed=True
        )
    else:
        members_before = budget.members
        try:
            for member in (_zip_members if packing == "zip" else _tar_members)(source, scratch, budget):
                was_refused = member.size is None
                yield from [member] if was_refused else _unpack(member, scratch, budget, depth + 1)
        except _ARCHIVE_ERRORS as error:
            if isinstance(error, OSError) and error.errno:
                raise
            yield refused(source.name, f"the {packing} archive is cut short or damaged")
        else:
            if budget.members == members_before:
                yield refused(source.name, "the archive holds no files")


def _packing_of(source: Source) -> str | None:
    with source.open() as stream:
        head = stream.read(512)
        found = _MAGIC.match(head)
        return found.lastgroup if found else codec_of(head, stream)


def _held_to_its_name(source: Source) -> Source:
    """What is named as compressed, and is neither that nor text, may hide a failure: it must not pass as unrelated."""
    if suffix := _COMPRESSED_NAME.search(source.name[-20:]):
        with source.open() as stream:
            head = stream.read(64)
        is_plain = head.startswith((b"Avro-", b"\xff\xfe", b"\xfe\xff")) or re.fullmatch(rb"[\s\x1b -\xff]{8,64}", head)
        if not is_plain:
            advice = "save what `hadoop fs -text` prints of it"
            return refused(source.name, f"its {suffix[0]} data is cut short, damaged or in a form not read: {advice}")
    return source


def _tar_members(source: Source, scratch: Path, budget: _Budget) -> Iterator[Source]:
    with source.open() as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        while member := archive.next():
            if member.isfile() and not is_clutter(member.name) and (content := archive.extractfile(member)):
                yield _extracted(source, member.name, content, scratch, budget)
            elif not member.isdir():
                budget.spend(size=tarfile.BLOCKSIZE)
        # tarfile stops without a word at a broken header; a whole archive ends in a block of zeros.
        stream.seek(archive.offset)
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE) or damage_of(stream):
            raise tarfile.ReadError


def _zip_members(source: Source, scratch: Path, budget: _Budget) -> Iterator[Source]:
    with source.open() as stream:
        if not hasattr(getattr(stream, "raw", stream), "name"):  # no file: seeking in it would be slow, or fail
            source = spool(source.name, _chunks(stream, budget), scratch)
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and not is_clutter(member.filename)]
        check_expansion(sum(member.file_size for member in members), budget.stored_bytes)
        for member in members:
            try:
                content = archive.open(member)
            except (*_ARCHIVE_ERRORS, RuntimeError) as error:
                budget.spend(members=1)
                reason = "it needs a password" if member.flag_bits & 1 else f"cannot be unzipped: {cause_of(error)}"
                yield refused(_member_name(source, member.filename), reason)
            else:
                yield _extracted(source, member.filename, content, scratch, budget)


def _extracted(archive: Source, member: str, content: IO[bytes], scratch: Path, budget: _Budget) -> Source:
    budget.spend(members=1)
    with content:
        return spool(_member_name(archive, member), _chunks(content, budget), scratch)


def _member_name(archive: Source, member: str) -> str:
    return f"{archive.name}/{shown_name(member.removeprefix('./').lstrip('/'))}"


def _chunks(content: IO[bytes], budget: _Budget) -> Iterator[bytes]:
    try:
        for chunk in iter(partial(content.read, 2**15), b""):
            budget.spend(size=len(chunk))
            yield chunk
    except _ARCHIVE_ERRORS as error:
        raise EOFError("its archive is cut short or damaged") from error
