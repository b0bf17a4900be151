"""The verdicts on a log's shapes, as columns, so that a block's lines are looked up all at once."""

from itertools import count

import numpy as np

from analyzer.parsers.logs.block import Block, Numbers
from analyzer.parsers.logs.errors import without_channels
from analyzer.parsers.logs.message_shapes import Idle, PlainError, judge_message
from analyzer.parsers.logs.shapes import Shapes, Verdict

_REMEMBERED = 50_000  # shapes of lines and of messages
_SLOTS = 2**16
_FLAGS = ("use", "section", "is_heading", "read_in_script", "opens_secret")
_NAMES = ("logger", "writer", "flood")


class ShapeTable:
    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._forget()

    def _forget(self) -> None:
        self.verdicts: list[Verdict] = []
        self._places: dict[int, int] = {}  # in `verdicts`, by a shape's hash
        # The hash and the place of the last shape whose hash ended in these bits.
        self._slots_hash, self._slots_place = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.int64)
        self._messages: dict[bytes, Idle | PlainError | None] = {}  # by their lines' places
        self.met: set[int] = set()  # the places of the routine warnings that have been read
        self._met_once: set[bytes] = set()
        self._codes: dict[str, dict[object, int]] = {name: {None: 0} for name in _NAMES}
        self.columns = dict.fromkeys(_FLAGS, np.zeros(0, np.int8)) | dict.fromkeys(_NAMES, np.zeros(0, np.int32))

    def places_of(self, block: Block) -> Numbers:
        """Of each line, in `verdicts` and in `columns`, where names are numbers and None is 0."""
        if len(self.verdicts) + len(self._messages) + len(self._met_once) > _REMEMBERED:
            self._forget()
        slots = block.hashes.view(np.int64) & (_SLOTS - 1)
        places = self._slots_place.take(slots)
        if len(missed := np.flatnonzero(self._slots_hash.take(slots) != block.hashes)):
            hashes = block.hashes[missed].tolist()
            rows = dict(zip(hashes, missed.tolist(), strict=True))
            found = dict(zip(rows, self._look_up(block.shapes.gather(list(rows.values())).to_list()), strict=True))
            places[missed] = self._slots_place[slots[missed]] = np.array([found[key] for key in hashes])
            self._slots_hash[slots[missed]] = block.hashes[missed]
        return places

    def message(self, block: Block, places: Numbers, start: int, end: int) -> Idle | PlainError | None:
        """The verdict on these rows. The first message of a shape is always read, and most have no second."""
        key = places[start:end].tobytes()
        if key in self._met_once:
            self._met_once.remove(key)
            self._messages[key] = judge_message(block.shapes[start:end].to_list(), self._shapes.phrasebook)
        elif key not in self._messages:
            self._met_once.add(key)
        return self._messages.get(key)

    def _look_up(self, shapes: list[str]) -> list[int]:
        shapes = list(map(without_channels, shapes))
        new = {hash(shape): shape for shape in shapes if hash(shape) not in self._places}
        self._places.update(zip(new, count(len(self.verdicts))))
        if new:
            self._add(list(map(self._shapes.judge, new.values())))
        return [self._places[hash(shape)] for shape in shapes]

    def _add(self, verdicts: list[Verdict]) -> None:
        self.verdicts += verdicts
        for name, column in self.columns.items():
            values = [getattr(verdict, name) for verdict in verdicts]
            if codes := self._codes.get(name):
                values = [codes.setdefault(value, len(codes)) for value in values]
            self.columns[name] = np.append(column, np.array(values, column.dtype))
