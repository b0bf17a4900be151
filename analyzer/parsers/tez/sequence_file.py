"""The SequenceFiles in which Tez's ProtoMessageWriter keeps protobuf messages, each compressed on its own."""

import io
import re
import struct
import zlib
from collections.abc import Iterator

from analyzer import limits, units
from analyzer.errors import UnreadableInputError
from analyzer.patterns import regex
from analyzer.sources.source import Source

# The classes of the key and the value. Hive once had a copy of the latter in a package of its own.
HEADER = regex(rb"SEQ\x06!org\.apache\.hadoop\.io\.NullWritable.[\w.]{1,120}\.ProtoMessageWritable", re.DOTALL)
_ZLIB = b"\x01\x00*org.apache.hadoop.io.compress.DefaultCodec"
_SYNC_BYTES = 16
_SYNC_MARK = -1
_LENGTHS = struct.Struct(">ii")  # of the record and of its key, which is empty
_VARINT = regex(rb"[\x80-\xff]{0,4}[\x00-\x7f]")


def messages_in(source: Source, losses: list[str]) -> Iterator[bytes]:
    """Up to the first record that is cut short. One that does not inflate is passed over."""
    with io.BufferedReader(source.open(), limits.MIB) as stream:  # type: ignore[type-var]
        position, inflated = _skip_header(stream), 0
        while lengths := stream.read(_LENGTHS.size):
            length, key_length = _LENGTHS.unpack(lengths.ljust(_LENGTHS.size, b"\x7f"))
            if length == _SYNC_MARK:
                position += len(lengths) + len(stream.read(_SYNC_BYTES - 4))
                continue
            record = stream.read(length) if key_length == 0 and 0 < length <= limits.RECORD_BYTES else None
            message = _inflated(record) if record else None
            if message is None:
                losses.append(f"the history is cut short or damaged at byte {position:,}")
                if not record:
                    return
            else:
                inflated += len(message)
                yield message
            position += len(lengths) + length
            if inflated > max(limits.EXPANSION_FLOOR_BYTES, position * limits.EXPANSION_RATIO):
                raise UnreadableInputError(f"it expands more than the limit of {limits.EXPANSION_RATIO} times")


def _skip_header(stream: io.BufferedIOBase) -> int:
    classes = stream.read(len(b"SEQ\x06"))
    for _ in ("key", "value"):
        classes += (length := stream.read(1)) + stream.read(length[0])
    expected = _ZLIB + bytes(4)  # and no metadata
    rest = stream.read(len(expected) + _SYNC_BYTES)
    if not rest.startswith(expected[: len(rest)]):
        raise UnreadableInputError("a protobuf history that is not compressed record by record with zlib, as Tez's are")
    if len(rest) < len(expected) + _SYNC_BYTES:
        raise UnreadableInputError("a protobuf history that is cut short before its first event")
    return len(classes) + len(rest)


def _inflated(record: bytes) -> bytes | None:
    """Less the message's length, which stands before it."""
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(record, limits.RECORD_BYTES)
    except zlib.error:
        return None
    if len(data) == limits.RECORD_BYTES:
        raise UnreadableInputError(f"an event is longer than the limit of {units.size(limits.RECORD_BYTES)}")
    length = _VARINT.match(data)
    return data[length.end() :] if length and inflater.eof else None
