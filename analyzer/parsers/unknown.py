"""Says what a file is when no format reads it, or when one would misread it."""

import re
from dataclasses import replace

from analyzer.errors import UnreadableInputError
from analyzer.frames.tables import Parsed
from analyzer.parsers.format import Head
from analyzer.patterns import regex

# Files that people bring in good faith, and what to do about each.
_NEAR_MISSES = (
    (rb"\x89LZO", "compressed with LZO: run lzop -d on it first"),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive: unpack it first"),
    (rb'Meta VERSION="\d', "a Hadoop 1 job history: convert it to a trace with Rumen's TraceBuilder"),
    (rb"Avro-(?:Json|Binary)\s{0,9}\Z", "a job history that is cut short before its first event"),
)
_CODECS = "gz|bz2|xz|zst|lz4|snappy|deflate|lzo|lzo_deflate"
_JOB_FILE_NAME = regex(
    r"(?:\.jhist|_conf\.xml|(?<=\d{4})\.summary"
    r"|(?<![^/\\])(?:dag|history\.txt\.appattempt|app_data[/\\]date=[\d-]{10}[/\\]appattempt)_\d{13}_[\d_]{6,30})"
    rf"(?:_tmp)?(?:\.(?:{_CODECS}))?$"
)
# A log by its own name, or a node's aggregated logs by their folder's.
_LOG_NAME = regex(
    rf"(?:(?:console|syslog|stdout|stderr|\.log|\.out|\.txt)(?:\.(?:{_CODECS}))?"
    r"|application_\d{13}_\d{4,10}(?:[/\\]\w[\w.-]{0,252}_\d{2,5}(?:_\d{13})?(?:\.tmp)?)?)$",
    re.IGNORECASE,
)
# As in Oozie's and the Timeline Server's replies, what `jq` leaves of the ResourceManager's, or WebHDFS's listing.
_FAILED_FIELD = (
    r'(?:[sS]tat(?:e|us)(?:"\s{0,9}:\s{0,9}"|>)|"pathSuffix"\s{0,9}:\s{0,9}"job_[^"]{1,400}-)(?:FAILED|KILLED)'
)
_TIMES = ("submit_time", "launch_time", "start_time", "finish_time", "observed_at")
_SECONDS_OF_OUR_TIME = range(10**9, 10**10)  # from 2001 on. As milliseconds, they are in the spring of 1970
OTHER_TIME = r"\d{4}-\d\d-\d\d|\d{16}"  # a date, microseconds or nanoseconds
NOT_MILLISECONDS = "its times are not the milliseconds that Hadoop writes: give it as Hadoop wrote it"
_OTHER_TIME_FIELD = rf'(?:[tT]ime|At|stamp)(?:"\s{{0,9}}:\s{{0,9}}"?|[>=])(?:{OTHER_TIME})'


def refuse_rewritten_times(parsed: Parsed, head: Head) -> None:
    """A script may have rewritten a dump's times. Its durations, in whichever unit, are then not to be trusted."""
    tables = parsed.tables
    rows = next((each for each in (tables.jobs, tables.attempts, tables.tasks, tables.masters) if each.height), None)
    if rows is None:
        return
    times = [time for name in _TIMES if name in rows for time in rows[name].to_list() if time]
    # The ID holds the time at which its cluster started.
    in_seconds = re.search(r"_\d{13}_", rows["job_id"][0] or "") and any(time in _SECONDS_OF_OUR_TIME for time in times)
    if in_seconds or (not times and re.search(_OTHER_TIME_FIELD, head.text)):
        raise UnreadableInputError(NOT_MILLISECONDS)


def refuse_near_miss(head: Head) -> None:
    """Some of these hold enough plain text to pass for a log."""
    for start, advice in _NEAR_MISSES:
        if re.match(start, head.raw):
            raise UnreadableInputError(advice)


def describe_unknown(name: str, head: Head) -> Parsed:
    if not head.text.strip("\0 \t\r\n"):
        return Parsed(name, None, outcome="ignored", reason="the file is empty")
    is_log = _LOG_NAME.search(name[-400:]) and not re.search(r"(?:^|[/\\])\._", name)  # macOS's resource forks
    reason = "binary data in no format that mrdoctor reads"
    return Parsed(name, None, outcome="unreadable" if is_log else "ignored", reason=reason)


def held_to_account(parsed: Parsed, head: Head) -> Parsed:
    """An unrelated file is ignored. One that could hide a failure is unreadable, which fails a gate."""
    if parsed.kind is None and _JOB_FILE_NAME.search(parsed.path[-100:]):
        return replace(parsed, outcome="unreadable")
    is_foreign = parsed.outcome == "ignored" and '"schema_version"' not in head.text[:100]  # not a report of ours
    if is_foreign and re.search(_FAILED_FIELD, head.text):
        reason = "it tells of a failure in a form that mrdoctor does not read: give the job's history or its logs"
        return replace(parsed, outcome="unreadable", reason=reason)
    return parsed
