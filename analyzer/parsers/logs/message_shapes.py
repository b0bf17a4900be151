"""What the reader would do with any message whose lines have certain shapes. It is found by trying."""

from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from analyzer.parsers.logs.assembly import Assembler, begins_message
from analyzer.parsers.logs.builder import LogTableBuilder, is_routine
from analyzer.parsers.logs.counters import CounterBlocks
from analyzer.parsers.logs.errors import ErrorCollector, steady_parts
from analyzer.parsers.logs.log4j import Fields, standard_record
from analyzer.parsers.logs.phrases import Hit, Phrasebook
from analyzer.parsers.logs.record import Origin, Record
from analyzer.parsers.logs.shapes import has_no_fields, with_ones
from analyzer.parsers.logs.writers import Writers
from analyzer.secrets import may_hold_secret
from analyzer.signatures import depends_on_digits


class Idle(NamedTuple):
    """It leaves no trace."""


class PlainError(NamedTuple):
    """It is one error, in which no phrase and no secret stands."""

    head: Fields
    steady_parts: Callable[[str], tuple[str, ...]]  # of its whole text
    is_counted: bool  # each time, wherever it stands. A node's routine warning is not


def judge_message(shapes: list[str], phrasebook: Phrasebook) -> Idle | PlainError | None:
    """The first line is a heading, or a logged line in which no phrase stands. None if it must be read."""
    head, text = standard_record(1, shapes[0]), "\n".join(shapes)
    body = "\n".join([head.message if head else "", *shapes[1:]])
    if "Counter" in text or depends_on_digits(body) or not all(map(has_no_fields, shapes[1:])):
        return None
    heard = False

    def look_up(message: str) -> list[Hit]:
        nonlocal heard
        heard = heard or any(phrasebook.look_up_shape(message))
        return []

    builder = LogTableBuilder("", Origin())
    assembler, counters = Assembler(builder, look_up, ErrorCollector(builder), Writers()), CounterBlocks(builder)
    lines = [Record(number, shape, shape.lstrip()) for number, shape in enumerate(shapes[1:], 2)]
    for line in [head, *lines] if head else lines:
        heard |= counters.takes(with_ones(line))
        assembler.add(line)
    assembler.close()
    if heard or builder.counters:
        return None
    if not builder.events:
        return Idle()
    if not head or len(head.more) < len(lines) or begins_message(head.message) or "\\" in text or may_hold_secret(text):
        return None
    fields = Fields.of(head)
    parts = itemgetter(slice(0), *steady_parts([head.message, *head.more], fields.message_start))
    return PlainError(fields, parts, any(map(str.strip, head.more)) or not is_routine(head.text))
