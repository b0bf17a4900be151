"""Turns paths, archives, streams and URLs into named byte streams."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from analyzer.ids import ANY_ID, DAG_ID
from analyzer.patterns import regex
from analyzer.sources.archives import unpack
from analyzer.sources.cluster import DEFAULT_CLUSTER, Cluster
from analyzer.sources.local import local_sources
from analyzer.sources.source import JobFilter, Source

__all__ = ["expand"]

_URL = regex(r"[a-z][a-z0-9+.-]{1,30}://", re.IGNORECASE)


def expand(
    inputs: Sequence[str | Source], scratch: Path, wanted: JobFilter, cluster: Cluster = DEFAULT_CLUSTER
) -> Iterator[Source]:
    """Every stream that the inputs hold. What cannot be opened is a source whose `open` says why.

    Archives and pipes are copied into `scratch`, which must outlive the sources.
    """
    for given in dict.fromkeys(inputs):
        if isinstance(given, Source):
            yield from unpack(given, scratch)
        elif _URL.match(given) or ((ANY_ID.fullmatch(given) or DAG_ID.fullmatch(given)) and not os.path.lexists(given)):
            from analyzer.sources.remote import expand_remote

            yield from expand_remote(given, scratch, wanted, cluster)
        else:
            for source in local_sources(given, scratch, wanted):
                yield from unpack(source, scratch)
