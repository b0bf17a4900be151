"""The files that YARN's log aggregation leaves in HDFS, one a node, as the lines that `yarn logs` would print."""

import io
from collections.abc import Iterator

from analyzer.parsers.lines import lines_of
from analyzer.parsers.logs.aggregated import ifile, tfile
from analyzer.parsers.logs.aggregated.blocks import stream_of
from analyzer.parsers.logs.framing import framed
from analyzer.patterns import regex
from analyzer.sources.source import Source

# A TFile does not name its node. Its file does: host, port, and the time of a rolling upload.
_NODE_FILE_NAME = regex(r"(?:^|[/\\])([\w.-]{1,253}?_\d{1,5})(?:_\d{13})?(?:\.tmp|\.gz|\.bz2|\.xz)?$")


def aggregated_lines(source: Source) -> Iterator[str]:
    named = _NODE_FILE_NAME.search(source.name[-300:])
    with source.open() as stored:
        files_in = tfile.files_in if stored.read(len(tfile.MAGIC)) == tfile.MAGIC else ifile.files_in
    with source.open() as stored:
        for file in files_in(stored):
            text = io.TextIOWrapper(stream_of(file.content), encoding="utf-8", errors="replace")
            yield from framed(file.container_id, file.node or (named and named[1]), file.name, lines_of(text))
