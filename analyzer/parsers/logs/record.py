"""One message of a log, and whose log it is."""

from dataclasses import field
from typing import Literal

from analyzer.frozen import mutable

_ZEROED = bytes.maketrans(b"123456789", b"000000000")

Writer = Literal["task", "master", "node", "resource-manager", "client"]


def shape_of(text: str) -> str:
    """A log says the same few things over and over, with other numbers."""
    return text.encode(errors="replace").translate(_ZEROED).decode()


@mutable(slots=True, eq=False)
class Origin:
    """Whose log a stretch of text is. What is learnt late holds for all of the stretch."""

    job_id: str | None = None
    container_id: str | None = None
    attempt_id: str | None = None
    host: str | None = None
    writer: Writer | None = None
    first_time: int | None = None  # of a log that is read from its beginning
    last_time: int | None = None
    is_quoting: bool = False  # a daemon is repeating the end of a container's stderr


@mutable(slots=True, eq=False)
class Record:
    """A line, and the lines that continue it."""

    number: int
    text: str  # the first line, verbatim
    message: str  # what is left of it after prefixes and the layout's fields
    time: int | None = None
    level: str | None = None
    logger: str | None = None
    more: list[str] = field(default_factory=list)  # with a likeness, all of them are one string
    likeness: str | None = None  # of an error, what its repeats have in common, where that is known beforehand
    repeats: int = 0  # of those, how many came just before it and were not read

    # Set by whichever interpreter understands it.
    writer: Writer | None = None
    attempt_id: str | None = None
    subject: str | None = None
    explains_job: bool = False  # its text is why the job ended

    @property
    def headed(self) -> bool:
        """It begins as only the first line of a logged message does."""
        return (self.time is not None) + (self.level is not None) + (self.logger is not None) >= 2

    @property
    def words(self) -> list[str]:
        """The lines that continue it, but for a trace's frames."""
        return [line for line in "\n".join(self.more).split("\n") if line[:4] != "\tat "] if self.more else []

    @property
    def whole_text(self) -> str:
        return "\n".join([self.text, *self.more]).rstrip() if self.more else self.text
