"""Errors whose shapes are known, made into records. Of a storm of like ones, the reader sees few."""

from collections import defaultdict

import numpy as np

from analyzer.parsers.logs.block import Block, Numbers
from analyzer.parsers.logs.errors import KEPT_PER_MINUTE, minute_of
from analyzer.parsers.logs.message_shapes import PlainError
from analyzer.parsers.logs.record import Record

Errors = dict[int, tuple[int, PlainError]]  # by their first row, each with the row after its last


def thinned(block: Block, errors: Errors, rows: Numbers) -> tuple[Numbers, list[Record]]:
    """Those of `rows` that are still to be read, and the records of the errors among them.

    Where no other row comes between, the last of like errors stands for all that `ErrorCollector` would only count.
    """
    if not errors:
        return rows, []
    starts, (ends, verdicts) = np.array(list(errors)), zip(*errors.values(), strict=True)
    places, times = rows.searchsorted(starts), block.times(starts).to_list()
    runs = (places - np.arange(len(places))).tolist()
    texts = block.texts(block.starts[starts], block.starts.take(ends) - 1)
    storms: dict[tuple[str, int, int, int], list[int]] = defaultdict(list)
    for at, (text, time, run, verdict) in enumerate(zip(texts, times, runs, verdicts, strict=True)):
        storms["".join(verdict.steady_parts(text)), minute_of(time), run, id(verdict)].append(at)
    records, passed, numbers = [], [], (starts + block.first_number).tolist()
    for (likeness, *_), storm in storms.items():
        fields, _, is_counted = verdicts[storm[0]]
        middle = slice(KEPT_PER_MINUTE, -1 if is_counted else 0)
        passed += (repeats := storm[middle])
        del storm[middle]
        for at in storm:
            head, *more = texts[at].split("\n", 1)
            records.append(record := fields.record(numbers[at], head, times[at]))
            record.more, record.likeness = more, likeness
        records[-1].repeats = len(repeats)
    return np.delete(rows, places[passed]), records
