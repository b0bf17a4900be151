"""Timestamps as log layouts print them. A zone is dropped: every time is a wall clock, read as if that were UTC."""

import re
from datetime import date
from functools import lru_cache

from analyzer.patterns import regex
from analyzer.units import MONTHS

DAY_MS = 86_400_000
_EPOCH = date(1970, 1, 1).toordinal()
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]{{0,6}}"

DATE = (
    rf"(?:(?:19|20)?\d\d[-/.]\d\d[-/.]\d{{2,4}}|\d\d?[- ]{_MONTH}[- ]\d{{4}}"
    rf"|(?:(?:mon|tue|wed|thu|fri|sat|sun) )?{_MONTH} {{1,2}}\d\d?(?:, \d{{4}})?)"
)
TIMESTAMP = (
    rf"(?:(?P<date>{DATE})(?:T|,? {{1,3}}))?(?P<hour>\d\d?):(?P<minute>\d\d):(?P<second>\d\d)"
    r"(?:[,.:](?P<fraction>\d{1,9}))?(?: (?P<half>[AP]M)\b)?"
    r"(?:Z\b| ?[+-]\d\d:?\d\d\b| (?-i:UTC|GMT|[A-Z]{1,2}[SD]T)\b)?"
    r"(?: (?P<year>20\d\d)(?![\d-]))?"
)
_TIMESTAMP = regex(TIMESTAMP, re.IGNORECASE)


@lru_cache(maxsize=4096)
def midnight(text: str) -> int | None:
    """None for a date that does not exist, or has no year."""
    numbers = re.findall(r"\d+", text)
    month_name = next((word for word in re.findall(r"[a-z]{3}", text.lower()) if word in MONTHS), None)
    try:
        if month_name:
            day, year = map(int, numbers)
            month = MONTHS.index(month_name) + 1
        elif len(numbers[2]) == 4:
            first, second, year = map(int, numbers)
            month, day = (first, second) if "/" in text and first <= 12 else (second, first)
        else:
            year, month, day = map(int, numbers)
        return (date(year + 2000 * (year < 100), month, day).toordinal() - _EPOCH) * DAY_MS
    except ValueError:
        return None


class Clock:
    """Gives a time with no date the day of the line before it."""

    def __init__(self) -> None:
        self._last = DAY_MS

    def read(self, found: re.Match[str]) -> int:
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"].upper() == "PM")
        seconds = hour * 3600 + int(found["minute"]) * 60 + int(found["second"])
        of_day = seconds * 1000 + int((found["fraction"] or "0")[:3].ljust(3, "0"))
        day = midnight(f"{found['date']} {found['year'] or ''}") if found["date"] else None
        if day is None:
            day = self._last - self._last % DAY_MS
            day += DAY_MS * (day + of_day < self._last - DAY_MS // 2)
        self._last = day + of_day
        return self._last


def time_in(text: str) -> int | None:
    found = _TIMESTAMP.search(text)
    return Clock().read(found) if found and found["date"] else None
