"""Walks a remote folder, using what the layouts of Hadoop and the clouds say to list and fetch as little as it can."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from analyzer import limits, units
from analyzer.errors import UnreadableInputError
from analyzer.ids import job_id_in, job_id_in_path, job_of_history_name
from analyzer.patterns import regex
from analyzer.sources import tez_folders
from analyzer.sources.archives import unpack
from analyzer.sources.local import is_clutter
from analyzer.sources.remote.client import NotFoundError
from analyzer.sources.remote.downloads import deferred, fetched
from analyzer.sources.remote.listing import may_be_wanted
from analyzer.sources.remote.replies import in_parallel
from analyzer.sources.remote.stores import Entry, Store
from analyzer.sources.source import JobFilter, Source
from analyzer.sources.streams import decompressed, refused

_DATED = regex(r"/(?:done|history)/(\d{4}(?:/\d\d){0,2})$")
_TIME_ZONE_SLACK = timedelta(days=1)  # the folders follow the history server's time zone
# Files that are about one job, and packed by gzip or not at all, wait until that job's turn.
_OF_ONE_JOB = regex(
    r"/(?:job_[^/]{1,400}(?:\.jhist|_conf\.xml)|container_\w{1,80}/(?:syslog[\w.]{0,80}?|std(?:out|err))"
    r"|(?:dag|app)_data/date=[\d-]{10}/(?:dag|appattempt)_[\d_]{1,60}|history\.txt\.appattempt_[\d_]{1,60}"
    r"|application_[\d_]{1,40}/[\w.-]{1,253}_\d{1,13})(?:\.gz)?$"
)
_OF_QUERIES = regex(r"/query_data/date=[\d-]{10}/hive_[\w-]{1,80}$")
# Jars, splits and files still being copied; then, of EMR's logs, all that a node or a container keeps but its logs.
_USELESS = regex(
    r"(?:\.jar|\.summary|_tmp|/job\.split(?:metainfo)?|/libjars|/dag_meta"
    r"|/container_\w{1,80}/(?:directory\.info|launch_container\.sh|prelaunch\.out)(?:\.gz)?"
    r"|/node/i-\w{1,40}/(?!applications(?:/hadoop-yarn(?:/[^/]{0,99}nodemanager[^/]{0,300})?)?$)[^/]{1,255}(?:/.{0,1000})?)$"
)
# Dataproc's and HDInsight's folders lie among others, such as the user's own data. Each is known by its histories.
_SERVICE_FOLDERS = {
    "mapreduce-job-history": ("tez-history", "yarn-logs"),
    "mr-history": (
        "atshistory",
        *(f"warehouse/tablespace/external/hive/sys.db/{kind}_data" for kind in ("app", "dag", "query")),
        "app-logs",
    ),
}
_LOG_FOLDERS = ("/containers", "/yarn-logs", "/app-logs")


def stored_files(store: Store, path: str, scratch: Path, wanted: JobFilter) -> Iterator[Source]:
    def opened(entry: Entry) -> list[Source]:
        return list(_sources(store, entry, scratch))

    named = store.matches(path.rstrip("/") or "/")
    files = _walk(store, named, wanted, unwanted=set())
    found = False
    for sources in in_parallel(opened, files, store.connections):
        found = True
        yield from sources
    if not found and wanted == JobFilter():
        yield refused(store.name_of(path), "the folder holds no files")


def _walk(store: Store, entries: list[Entry], wanted: JobFilter, unwanted: set[str | None]) -> Iterator[Entry]:
    """A history's name says whether its job is wanted, so histories come before the logs beside them."""
    for entry in entries:
        if (job := job_of_history_name(entry["name"])) and not may_be_wanted(job, wanted):
            unwanted.add(job_id_in(job["id"]))
    for entry in sorted(entries, key=lambda each: (each["name"].rstrip("/").endswith(_LOG_FOLDERS), each["name"])):
        path = entry["name"].rstrip("/")
        if job_id_in_path(path) in unwanted:
            continue
        if entry["type"] != "directory":
            yield entry
        elif _may_hold(path, wanted):
            try:
                children = [each for each in store.entries(path) if not _is_useless(each["name"])]
            except UnreadableInputError as error:
                if not (entry.get("guessed") and isinstance(error, NotFoundError)):
                    yield entry | {"failure": str(error)}
            else:
                yield from _walk(store, _of_the_service(path, children), wanted, unwanted)


def _of_the_service(folder: str, children: list[Entry]) -> list[Entry]:
    names = {child["name"].rstrip("/").rpartition("/")[2] for child in children if child["type"] == "directory"}
    places = [place for mark, others in _SERVICE_FOLDERS.items() if mark in names for place in (mark, *others)]
    if not places:
        return children
    return [child for child in children if child["type"] != "directory"] + [
        {"name": f"{folder}/{place}", "type": "directory", "guessed": True}
        for place in places
        if place.partition("/")[0] in names
    ]


def _is_useless(path: str) -> bool:
    return is_clutter(path) or _USELESS.search(path) is not None


def _may_hold(folder: str, wanted: JobFilter) -> bool:
    """Whether jobs that ended in the wanted time can lie in a year's, month's or day's folder."""
    dated = _DATED.search(folder)
    if dated is None:
        return tez_folders.may_hold(folder, wanted)
    date = dated[1]

    def day(epoch_ms: int, slack: timedelta) -> str:
        moment = datetime.fromtimestamp(max(epoch_ms, 0) / 1000, UTC) + slack
        return f"{moment:%Y/%m/%d}"[: len(date)]

    too_early = wanted.since is not None and date < day(wanted.since, -_TIME_ZONE_SLACK)
    too_late = wanted.until is not None and date > day(wanted.until, _TIME_ZONE_SLACK)
    return not (too_early or too_late)


def _sources(store: Store, entry: Entry, scratch: Path) -> Iterator[Source]:
    path = entry["name"]
    name, fetch = store.name_of(path), partial(store.save, path)
    if "failure" in entry:
        yield refused(name, entry["failure"])
    elif entry["size"] > limits.FILE_BYTES:
        yield refused(name, f"larger than the limit of {units.size(limits.FILE_BYTES)} a file")
    elif _OF_ONE_JOB.search(path) and (job_id := job_id_in_path(path)):
        source = deferred(name, fetch, job_id, entry["size"] or None)
        yield decompressed(source, "gzip") if path.endswith(".gz") else source
    elif _OF_QUERIES.search(path):  # a watch lists it at every look, and opens it only when it has grown
        yield deferred(name, fetch, None, entry["size"] or None)
    else:
        try:
            yield from unpack(fetched(name, fetch, scratch), scratch)
        except UnreadableInputError as error:
            yield refused(name, str(error))
