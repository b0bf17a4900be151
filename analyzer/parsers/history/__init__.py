"""`.jhist` files, in Avro's JSON and binary encodings."""

import re

from analyzer.errors import UnreadableInputError
from analyzer.frames.tables import Authority, Parsed
from analyzer.ids import job_id_in
from analyzer.parsers.documents import without_colour
from analyzer.parsers.format import Format, Head
from analyzer.parsers.history.binary_events import binary_events
from analyzer.parsers.history.fold import History
from analyzer.parsers.history.json_events import json_events
from analyzer.parsers.history.sections import sections
from analyzer.patterns import regex
from analyzer.sources.source import Source

_START = regex(r'Avro-(?:Json|Binary)\s{1,40}\{|"event" ?: ?\{\s{0,40}"org\.apache\.hadoop\.mapreduce\.jobhistory\.')
_STAGING_NAME = regex(r"job_\d{1,19}_\d{1,10}_\d{1,10}\.jhist[.\w]{0,20}$")
_FINAL_NAME = regex(r"-(?:SUCCEEDED|FAILED|KILLED|ERROR)-[^/]{0,300}\.jhist")


def _matches(head: Head) -> bool:
    if head.raw.startswith(b"Avro-Binary\n{"):
        return True
    return ("Avro-" in head.text or '"event"' in head.text) and _START.search(without_colour(head.text)) is not None


def _identify(source: Source, head: Head) -> str | None:
    # In binary the next field's first byte may be a digit; the length before the ID says where it ends.
    if head.raw.startswith(b"Avro-Binary") and (found := re.search(rb"job_\d+_\d+", head.raw)):
        return job_id_in(found[0][: head.raw[found.start() - 1] // 2].decode())
    named = re.search(r'"jobid" ?: ?"([^"]{1,60})"', head.text)
    return job_id_in(named[1]) if named else None


def _parse(source: Source) -> Parsed:
    history = History(source.name)
    losses: list[str] = []
    for section in sections(source):
        decode = binary_events if section.binary else json_events
        history.read(decode(section, losses, at_once=not history.jobs), losses)
    if not history.jobs:
        raise UnreadableInputError(losses[0] if losses else "a job history that is cut short before its first event")
    ended = all(job.ended for job in history.jobs.values())
    still_written = _STAGING_NAME.search(source.name) is not None
    running = still_written or not (losses or _FINAL_NAME.search(source.name))
    if not ended and not still_written:
        losses.append("the history stops before the job's end: the job was still running, or the file is cut short")
    losses.extend(filter(None, (job.gap() for job in history.jobs.values())))
    return Parsed(
        source.name,
        "jhist",
        history.tables(unended_status="RUNNING" if running else "UNKNOWN"),
        Authority.HISTORY if ended else Authority.RUNNING_HISTORY,
        "partial" if losses else "read",
        losses[0] if losses else None,
    )


FORMAT = Format(_matches, _parse, _identify, id_marks=(b"appattempt_",))
