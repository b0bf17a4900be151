"""Compressed formats: how each is told, and how it is opened. Libraries are imported only for a file that needs one."""

import bz2
import gzip
import lzma
import re
import struct
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from analyzer import limits
from analyzer.patterns import regex

_SNAPPY_START = b"\xff\x06\0\0sNaPpY"
_MAGIC = regex(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<xz>\xfd7zXZ\0)|(?P<LZ4>\x04\x22\x4d\x18)"
    rb"|(?P<Zstandard>\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18\x04\0\0\0.{4}\x28\xb5\x2f\xfd)"  # pzstd's starts with an index
    rb"|(?P<Snappy>\xff\x06\0\0sNaPpY)|(?P<deflate>\x78[\x01\x5e\x9c\xda])",
    re.DOTALL,
)
_CHUNK_BYTES = 16 * limits.MIB  # Hadoop's io.compression.codec.*.buffersize is 256 KB


class DamagedError(Exception):
    """Stands for each library's own way of saying so."""


class _Chunks:
    """Gives a generator's bytes in the way that `gzip.open` gives a file's."""

    def __init__(self, chunks: Iterator[Any]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def read1(self, size: int) -> bytes:
        while not self._rest and (chunk := next(self._chunks, None)) is not None:
            self._rest = memoryview(bytes(chunk))
        data, self._rest = self._rest[:size], self._rest[size:]
        return bytes(data)

    def close(self) -> None:
        self._chunks = iter(())


def codec_of(head: bytes, stream: BinaryIO) -> str | None:
    """Of a stream whose first bytes are `head`. Hadoop's framing has no magic number, so its first chunk is tried."""
    if found := _MAGIC.match(head):
        try:  # two bytes are too few: text can start with "x^"
            return found.lastgroup if found.lastgroup != "deflate" or zlib.decompressobj().decompress(head) else None
        except zlib.error:
            return None
    block, size = struct.unpack_from(">II", head) if len(head) > 8 else (0, 0)
    if 0 < block < limits.GIB and 0 < size <= min(_CHUNK_BYTES, 2 * block + 32):
        chunk = (head[8:] + stream.read(max(0, size + 8 - len(head))))[:size]
        for codec, decode in (("Hadoop Snappy", _snappy_chunk), ("Hadoop LZ4", _lz4_chunk)):
            with suppress(DamagedError):
                return codec if decode(chunk, min(block, _CHUNK_BYTES)) else None
    return None


@contextmanager
def _as_damage(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise DamagedError from error


def _zstandard(packed: BinaryIO) -> Iterator[bytes]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    with _as_damage(zstd.ZstdError), zstd.ZstdFile(packed) as plain:
        while chunk := plain.read1(2**16):
            yield chunk


def _lz4(packed: BinaryIO) -> Iterator[bytes]:
    import lz4.frame  # type: ignore[import-untyped]

    with _as_damage(RuntimeError), lz4.frame.open(packed) as plain:
        while chunk := plain.read1(2**16):
            yield chunk


def _snappy(packed: BinaryIO) -> Iterator[Any]:
    """A frame at a time, each a type and a 3-byte length, since the library only decodes a whole stream at once."""
    import cramjam

    while first := packed.read(1):
        length = _exactly(packed, 3)
        with _as_damage(cramjam.DecompressionError):
            frame = first + length + _exactly(packed, int.from_bytes(length, "little"))
            yield cramjam.snappy.decompress(_SNAPPY_START + frame)


def _deflate(packed: BinaryIO) -> Iterator[bytes]:
    """Hadoop's DefaultCodec writes zlib streams, one after another."""
    data = packed.read(2**14)
    while data:
        inflater = zlib.decompressobj()
        while not inflater.eof:
            data = data or packed.read(2**14)
            chunk = inflater.decompress(data, 2**16)
            if not (data or chunk or inflater.eof):
                raise EOFError
            yield chunk
            data = inflater.unconsumed_tail
        data = inflater.unused_data or packed.read(2**14)


def _hadoop_blocks(packed: BinaryIO, decode: Callable[[bytes, int], bytes]) -> Iterator[bytes]:
    """`BlockCompressorStream` writes a block's plain length, then chunks that each follow their packed length."""
    while first := packed.read(1):
        remaining = int.from_bytes(first + _exactly(packed, 3))
        while remaining:
            size = int.from_bytes(_exactly(packed, 4))
            if size > _CHUNK_BYTES or not (chunk := decode(_exactly(packed, size), min(remaining, _CHUNK_BYTES))):
                raise DamagedError
            remaining -= len(chunk)
            yield chunk


def _snappy_chunk(data: bytes, most: int) -> bytes:
    import cramjam

    with _as_damage(cramjam.DecompressionError):
        if cramjam.snappy.decompress_raw_len(data) > most:
            raise DamagedError
        return bytes(cramjam.snappy.decompress_raw(data))


def _lz4_chunk(data: bytes, most: int) -> bytes:
    import lz4.block  # type: ignore[import-untyped]

    with _as_damage(lz4.block.LZ4BlockError):
        return bytes(lz4.block.decompress(data, uncompressed_size=most))


def _exactly(packed: BinaryIO, size: int) -> bytes:
    data = packed.read(size)
    if len(data) < size:
        raise EOFError
    return data


# Each gives an object with `read1` and `close`, and leaves the packed stream open.
DECOMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
    "Zstandard": lambda packed: _Chunks(_zstandard(packed)),
    "LZ4": lambda packed: _Chunks(_lz4(packed)),
    "Snappy": lambda packed: _Chunks(_snappy(packed)),
    "deflate": lambda packed: _Chunks(_deflate(packed)),
    "Hadoop Snappy": lambda packed: _Chunks(_hadoop_blocks(packed, _snappy_chunk)),
    "Hadoop LZ4": lambda packed: _Chunks(_hadoop_blocks(packed, _lz4_chunk)),
}
DECOMPRESSION_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, DamagedError)
