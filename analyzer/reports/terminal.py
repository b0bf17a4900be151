"""What text reports are drawn with. Text from inputs is never read as Rich markup."""

import io
from collections.abc import Collection, Sequence
from textwrap import wrap

from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from analyzer.frozen import frozen
from analyzer.patterns import regex
from analyzer.reports.escaping import inert_in_ci, one_line, printable

STYLES = {
    "critical": "bold red",
    "warning": "bold yellow",
    "info": "cyan",
    "better": "green",
    "worse": "red",
    "passed": "bold green",
    "failed": "bold red",
    "incomplete": "bold yellow",
}
NARROWEST = 20
_BEFORE_UNIT = regex(r"(?<=\d) (?=(?:m?s|min|h|[KMGT]B|million|billion)\b)")
_NO_BREAK = "\u00a0"


def draw(renderable: RenderableType, width: int = 80, colour: bool = False) -> str:
    page = io.StringIO()
    console = Console(file=page, width=width, force_terminal=colour, markup=False, emoji=False, highlight=False)
    console.print(renderable, crop=False)
    return "".join(inert_in_ci(line.rstrip(" ")) + "\n" for line in page.getvalue().removesuffix("\n").split("\n"))


@frozen
class Paragraph:
    """Wrapped under its label at spaces only, so that paths, keys and IDs can be copied and searched for."""

    text: str
    label: str = ""
    indent: int = 0
    style: str = ""
    label_style: str = "dim"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        room = max(options.max_width - self.indent - len(self.label), NARROWEST)
        text = _BEFORE_UNIT.sub(_NO_BREAK, one_line(self.text))
        lines = wrap(text, room, break_long_words=False, break_on_hyphens=False)
        for number, line in enumerate(lines):
            label = (" " * len(self.label), "") if number else (self.label, self.label_style)
            yield unwrapped(" " * self.indent, label, (line.replace(_NO_BREAK, " "), self.style))


def unwrapped(*parts: str | tuple[str, str]) -> Text:
    return Text.assemble(*parts, overflow="ignore", no_wrap=True)


def fitted(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def aligned(rows: Sequence[Sequence[str]], numbers: Collection[int], room: int, giving: int, least: int) -> list[str]:
    """`numbers` are the columns that are aligned to the right. Only the column `giving` is cut to fit the room."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    spare = room - sum(widths) - 2 * (len(widths) - 1)
    widths[giving] = min(widths[giving], max(widths[giving] + spare, least))
    return [
        "  ".join(cell.rjust(widths[at]) if at in numbers else fitted(cell, widths[at]) for at, cell in enumerate(row))
        for row in rows
    ]


def code(text: str, indent: int) -> Text:
    """Never wrapped: it is there to be pasted."""
    lines = printable(text).rstrip("\n").split("\n")
    return unwrapped(("\n".join(" " * indent + line for line in lines), "cyan"))


def titled(title: str, text: str, indent: int = 2) -> Group:
    return Group(Paragraph(f"{title.rstrip('.:')}:", indent=indent), code(text, indent + 2))


def heading(text: str, style: str = "bold") -> Text:
    return unwrapped("\n", (one_line(text), style))
