"""A NodeManager's log, and the lines of Hadoop 1's TaskTracker that mean the same."""

import polars as pl

from analyzer.frames.event_kinds import EventKind
from analyzer.frames.join.footprint import short_name
from analyzer.parsers.logs.builder import LogEvent, LogTableBuilder
from analyzer.parsers.logs.floods import group, highest
from analyzer.parsers.logs.phrases import Found, Interpreter, Role, phrase
from analyzer.parsers.logs.record import Record
from analyzer.units import MB_IN

# As a NodeManager spells them, for what searches its log without reading it.
START_REQUEST = "Start request for "
BEFORE_OWN_NAME = _REGISTERED, _HOSTNAME, _STARTED_AT, _STOPPED_AT = (
    "Registered with ResourceManager as ",
    ", and hostname = ",
    "ContainerManager started at ",
    "Shutting down NodeManager at ",
)
_AMOUNT = r"<x> ?([KMGT]?)B"
_USAGE = rf"{_AMOUNT} of {_AMOUNT} physical memory used; {_AMOUNT} of {_AMOUNT} virtual"
_STARTED, _SAMPLED, _NAMED = "container-started", "memory-sampled", "node-named"
_ANY_HOST = ("0.0.0.0", "127.0.0.1", "localhost")
_USAGE_DETAILS = ("physical_mb", "physical_limit_mb", "virtual_mb", "virtual_limit_mb")


def _megabytes(amount: int) -> pl.Expr:
    """Of a memory sample's four amounts."""
    unit = group(2 * amount + 3).str.to_uppercase().replace_strict(MB_IN, return_dtype=pl.Float64)
    return group(2 * amount + 2).cast(pl.Float64, strict=False).fill_null(0) * unit


class NodeLog(Interpreter):
    writer = "node"

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        builder.floods.thinnings[_SAMPLED] = highest(_megabytes(0), per=group(1))
        builder.floods.unquoted.add(_NAMED)

    @phrase(START_REQUEST.lower(), f"{START_REQUEST}<container>", flood=_STARTED)
    # Memory usage of ProcessTree 47 for container-id container_1700000000000_0042_01_000002: 1.5 GB of 2 GB physical
    # memory used; 3 GB of 4.2 GB virtual memory used
    @phrase("usage of processtree", rf"container-id <container>: {_USAGE}", flood=_SAMPLED)
    def _of_container(self, record: Record, found: Found) -> None:
        """Read as columns, in `finish`."""

    def finish(self) -> None:
        if (rows := self.builder.floods.take(_STARTED)) is not None:
            self.builder.add_events(EventKind.CONTAINER_START, rows, "node", named=group(1))
        if (rows := self.builder.floods.take(_SAMPLED)) is not None:
            sizes = {name: _megabytes(at) for at, name in enumerate(_USAGE_DETAILS)}
            self.builder.add_events(EventKind.MEMORY_PEAK, rows, "node", named=group(1), **sizes)
        if (rows := self.builder.floods.take(_NAMED)) is not None and len(self.builder.nodes_names) > 1:
            for line, words in rows.select("line", group(1)).iter_rows():
                self._named_in(line, words.rpartition(" ")[2])

    @phrase(_REGISTERED.lower(), f"{_REGISTERED}<host>:")
    def _registered(self, record: Record, found: Found) -> None:
        self.builder.origin.host = found[1]
        self._own_name(record, found)
        self.builder.event(EventKind.NODE_START, record)

    @phrase(_STARTED_AT.lower(), f"{_STARTED_AT}<host>/")
    def _own_name(self, record: Record, found: Found) -> None:
        self.builder.origin.host = self.builder.origin.host or found[1]
        self._named_in(record.number, found[1])

    @phrase(_HOSTNAME, rf"'s ip = ([\d.]{{7,15}}{_HOSTNAME}\w[\w.-]{{0,252}})", once=True, flood=_NAMED)
    def _own_address_and_name(self, record: Record, found: Found) -> None:
        address, name = found[1].partition(",")[0], found[1].rpartition(" ")[2]
        self.builder.origin.host = self.builder.origin.host or name
        self._named_in(record.number, name)
        _note_address(self.builder, record, name, address)

    def _named_in(self, line: int, name: str) -> None:
        if (short := short_name(name)) not in _ANY_HOST:
            self.builder.nodes_names[short][line] = name

    @phrase(_STOPPED_AT.lower(), f"SHUTDOWN_MSG: {_STOPPED_AT}<host>")
    def _stopped(self, record: Record, found: Found) -> None:
        self._own_name(record, found)
        record.time = record.time or self.builder.origin.last_time
        self.builder.event(EventKind.NODE_STOP, record)

    @phrase("% reduce > ", r"<attempt> <x>% reduce > (copy|sort|reduce)")
    def _tracker_progress(self, record: Record, found: Found) -> None:
        """Hadoop 1 prints a fraction with a percent sign."""
        record.writer = "client"  # it is about one job, as a console is
        progress, phase = min(float(found[2]), 1.0), found[3].lower().replace("sort", "merge")
        self.builder.job(record, found[1])
        self.builder.attempt(record, found[1]).update(progress=progress, phase=phase)
        self.builder.event(EventKind.ATTEMPT_PROGRESS, record, phase, progress=progress)


class AnyLog(Interpreter):
    """What the log of any of Hadoop's processes can say."""

    def __init__(self, builder: LogTableBuilder) -> None:
        super().__init__(builder)
        self._pause: LogEvent | None = None

    @phrase("detected pause in jvm", r"pause of approximately <n> ?ms")
    def _paused(self, record: Record, found: Found) -> None:
        daemon = "hive" if (record.logger or "").endswith("common.JvmPauseMonitor") else None
        self._pause = self.builder.event(EventKind.JVM_PAUSE, record, daemon, seconds=int(found[1]) / 1000)

    # "main" #1 prio=5 os_prio=0 tid=0x00007f7b24012000 nid=0x704 runnable [0x00007f7b2abfd000]
    @phrase("prio=", r'^".{1,300}" .{0,40}prio=\d', proves_hadoop=False)
    def _thread(self, record: Record, found: Found) -> None:
        """Each thread of a dump is a message of its own."""

    @phrase("gc pool '", r"GC pool '", Role.ASIDE)
    @phrase("no gcs detected", r"No GCs detected", Role.ASIDE)
    def _pause_explained(self, record: Record, found: Found) -> None:
        if pause := self._pause:
            pause.details["gc"] = int("pool" in found[0].lower())
            if record.number == pause.line + pause.text.count("\n") + 1:
                pause.text += "\n" + record.text

    # Connecting to ResourceManager at master.example.com/10.0.0.10:8032
    @phrase(
        "/...",
        r"(?<![\w./-])(?=[\w.-]{0,99}[a-z])<host>/((?:\d{1,3}\.){3}\d{1,3})(?![\w.]\w)",
        Role.ASIDE,
        False,
        once=True,
    )
    def _name_and_address(self, record: Record, found: Found) -> None:
        for name, address in found.re.findall(found.string):
            _note_address(self.builder, record, name, address)


def _note_address(builder: LogTableBuilder, record: Record, name: str, address: str) -> None:
    pair = f"{name}/{address}"
    if pair not in builder.addresses and not address.startswith(("0.", "127.")):
        builder.addresses.add(pair)
        entry = builder.event(EventKind.HOST_ADDRESS, record, pair)
        entry.container_id = entry.attempt_id = None
        if entry.writer == "node":
            entry.job_id = None
