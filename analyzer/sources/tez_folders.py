"""The protobuf history's folders, which Tez and Hive name for the day in UTC on which a DAG or a query began."""

from datetime import UTC, datetime, timedelta

from analyzer.patterns import regex
from analyzer.sources.source import JobFilter

LONGEST_QUERY = timedelta(days=7)
_DATED = regex(r"(?:^|[/\\])(?:dag|query)_data[/\\]date=(\d{4}-\d\d-\d\d)$")


def may_hold(folder: str, wanted: JobFilter) -> bool:
    """Whether DAGs that ended in the wanted time can lie in the folder. A session in `app_data` can be any age."""
    if not (dated := _DATED.search(folder)):
        return True
    too_early = wanted.since is not None and dated[1] < _day(wanted.since, -LONGEST_QUERY)
    too_late = wanted.until is not None and dated[1] > _day(wanted.until, timedelta())
    return not (too_early or too_late)


def _day(epoch_ms: int, shift: timedelta) -> str:
    return f"{datetime.fromtimestamp(max(epoch_ms, 0) / 1000, UTC) + shift:%Y-%m-%d}"
