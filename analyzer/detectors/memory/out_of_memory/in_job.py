"""What to say and change when a task or the ApplicationMaster ran out, for each kind of memory.

Each takes the name of the JVM: a stage's, `MASTER`, or None where the input does not say.
"""

from collections.abc import Callable
from dataclasses import asdict

from analyzer.detectors.memory.heaps import MODEST_BUFFER_SHARE, doubled_heap, modest, raise_heap
from analyzer.detectors.rule import Observation, computed
from analyzer.detectors.shared.error_groups import Damage, ErrorGroup, quotes
from analyzer.detectors.shared.remerges import merged_input
from analyzer.frozen import frozen
from analyzer.limits import MIB
from analyzer.mechanics.fetch_memory import SAFE_PEAK_SHARE, FetchMemory
from analyzer.mechanics.java_options import max_heap_mb
from analyzer.mechanics.memory import BUFFER_SHARE, Memory
from analyzer.mechanics.merge import DEFAULT_FACTOR
from analyzer.model.commands import Snippet
from analyzer.model.engine import Submitter
from analyzer.model.job import Job
from analyzer.model.jvm import MASTER, Jvm
from analyzer.model.knobs import Knob
from analyzer.model.remedy import MemoryNeed, Remedy, ShuffleJoin, Tune, fetch_shares
from analyzer.model.sizing import current_memory, running_jvm, sort_mb
from analyzer.patterns import regex
from analyzer.signatures import marks
from analyzer.signatures.memory import HEAP_HOLDERS
from analyzer.signatures.settings import MAP_JOINS

_CONFIRM = "No attempt fails with OutOfMemoryError."
_DIRECT_LIMIT = regex(r"-XX:MaxDirectMemorySize=(\S{1,30})")
_JVM_OWN_MB = 256  # classes, compiled code and threads' stacks
_ONE_KEY = "code that holds all the values of one key in memory: a hot key fills any heap"
_HELD_BY_HIVE = f"a map join in EXPLAIN, which {MAP_JOINS}=false turns off, or an insert into many partitions at once"
_HELD_BY_ANY = "code that holds lookup tables, or buffers for many open files, in memory"


@frozen(kw_only=True)
class Exhaustion(Damage):
    heap_mb: int | None
    sort_buffer_mb: int | None = None
    shuffle_peak_share: float | None = None
    direct_limit_mb: int | None = None


def _jvm(job: Job, name: str | None) -> Jvm:
    return running_jvm(job, name) if name else Jvm()


def _sort_buffer(group: ErrorGroup, name: str | None) -> Observation:
    job = group.job
    name = name or next((stage.name for stage in job.stages if stage.sorted_output), None)
    heap_mb, buffer_mb = _jvm(job, name).stated_heap_mb, (name and sort_mb(job, name)) or None
    figures = heap_mb and buffer_mb and f"the {buffer_mb:,} MB sort buffer does not fit in the {heap_mb:,} MB heap"
    traces = [line for each in group.problems[:1] for line in each.evidence_of("MapOutputBuffer. | Sorter.")]
    key = job.engine.knobs.named(Knob.SORT_BUFFER_MB, name)
    return group.observe(
        f"{group.subject} ran out of heap before reading a record: {figures or 'the sort buffer does not fit in it'}.",
        cause="sort-buffer",
        confidence="confirmed" if traces or not (heap_mb and buffer_mb) or buffer_mb >= heap_mb else "likely",
        measures=Exhaustion(**asdict(group.damage), heap_mb=heap_mb, sort_buffer_mb=buffer_mb),
        evidence=[
            *quotes(group.problems, 1),
            *traces,
            *([computed(job, f"In each task, {figures}")] if figures else []),
        ],
        next_steps=[
            f"Keep {key} under {BUFFER_SHARE:.0%} of the heap: lower it, or raise -Xmx in {_options(job, name)}.",
            "The buffer is allocated whole as a task starts, so less input would not help.",
        ],
        remedy=Remedy((_room_for_buffer(job, name, buffer_mb),), _CONFIRM) if name else None,
        retry_can_succeed=False,
    )


def _room_for_buffer(job: Job, name: str, buffer_mb: int | None) -> MemoryNeed:
    heap_mb = running_jvm(job, name).heap_mb
    if not buffer_mb or (heap_mb and buffer_mb <= heap_mb * BUFFER_SHARE):
        return doubled_heap(job, name)
    if heap_mb:
        return MemoryNeed(name, sort_mb=buffer_mb)
    # The heap is unknown, but it did not hold the buffer, so one that holds it twice is larger.
    sizes = Memory.of(buffer_mb, 2 * buffer_mb, None)
    return MemoryNeed(name, buffer_mb, sizes.heap_mb, sizes.container_mb)


def _shuffle_buffer(group: ErrorGroup, name: str | None) -> Observation:
    job, named = group.job, group.job.engine.knobs.named
    consumers = (stage for stage in job.stages if name in (stage.name, None) or job.shares_one_jvm)
    edge = next(filter(None, map(merged_input, consumers)), None)
    name, known = edge.consumer.name if edge else name, edge and edge.fetch_memory
    memory = known or FetchMemory(0, DEFAULT_FACTOR)
    lower, overfull = modest(memory), memory.peak_share > SAFE_PEAK_SHARE
    share = f"The settings let fetched output take {memory.peak_share:.0%} of the heap"
    intents: list[Tune | MemoryNeed] = [*fetch_shares(name, memory, lower)] if name else []
    if memory.buffer_share <= MODEST_BUFFER_SHARE and name:
        steps = [f"{raise_heap(job, name)} The shuffle's share of it is already modest."]
        intents.append(doubled_heap(job, name))
    else:
        knobs = {Knob.FETCH_BUFFER_SHARE: lower.buffer_share, Knob.FETCH_SINGLE_SHARE: lower.single_share}
        lowered = [f"{named(knob, name)} to {to}" for knob, to in knobs.items() if job.engine.knobs.key(knob, name)]
        steps = [
            f"Lower {' and '.join(lowered)}, so that big outputs go to disk.",
            "A bigger heap alone may not help: the shuffle's share grows with it.",
        ]
    peak_share = known.peak_share if known else None
    return group.observe(
        f"{group.subject} ran out of heap while copying fetched output into memory; the network is not at fault."
        + f" {share}." * overfull,
        cause="shuffle-buffer",
        measures=Exhaustion(
            **asdict(group.damage), heap_mb=_jvm(job, name).stated_heap_mb, shuffle_peak_share=peak_share
        ),
        evidence=[*quotes(group.problems, 2), *([computed(job, share)] if known else [])],
        next_steps=steps,
        remedy=Remedy(tuple(intents), _CONFIRM),
        # Within safe settings, it depends on the order in which outputs arrive.
        retry_can_succeed=not overfull,
    )


def _heap(group: ErrorGroup, name: str | None) -> Observation:
    job, jvm = group.job, _jvm(group.job, name)
    remedy = Remedy((doubled_heap(job, name),), _CONFIRM) if name else None
    summary = f"{group.subject} ran out of heap{f' ({jvm.heap_in_words})' if jvm.heap_mb else ''}"
    if group.mentions(marks.MAP_JOIN):
        summary += " while loading a map join's table"
        steps, remedy = [f"Or keep the map join. {raise_heap(job, name)}"], Remedy((ShuffleJoin(),), _CONFIRM)
    elif group.mentions("Requested array size exceeds"):
        summary = f"{group.subject} asked for an array larger than any heap can hold"
        steps, remedy = ["Look for one huge record, or a length read from a file of another format."], None
    elif not name and job.stages and group.mentions(marks.OOZIE_LAUNCHER):
        summary = "Oozie's launcher, which runs the action's client, ran out of heap"
        steps = [_launchers_heap(job)]
    elif group.mentions("LineReader.read"):
        summary += " while reading one line of input"
        steps = [
            "Check the input's line ends and codec: a whole file may be being read as one line.",
            raise_heap(job, name),
        ]
    else:
        steps = [*(step for frames, step in HEAP_HOLDERS.items() if group.mentions(frames)), *_heap_steps(job, name)]
    if group.mentions("GC overhead limit") and not group.mentions("Java heap space"):
        summary += ": collecting garbage no longer freed any"
    frames = [line for each in group.problems[:1] for line in each.top_frames()]
    return group.observe(
        summary + ".",
        cause="heap",
        measures=Exhaustion(**asdict(group.damage), heap_mb=jvm.stated_heap_mb),
        evidence=[*quotes(group.problems, 2), *frames],
        next_steps=steps,
        snippets=[] if frames else group.log_snippets("The stack trace, which shows what was being allocated"),
        remedy=remedy,
        retry_can_succeed=False,
    )


def _launchers_heap(job: Job) -> str:
    """It is the only task of its job."""
    keys = (job.engine.knobs.named(knob, job.stages[0].name) for knob in (Knob.JAVA_OPTIONS, Knob.CONTAINER_MB))
    options, container = (f"oozie.launcher.{key}" for key in keys)
    return f"In the action's configuration, raise the heap in {options}, and {container} with it."


def _heap_steps(job: Job, name: str | None) -> list[str]:
    if name == MASTER:
        return [raise_heap(job, name), "Or give it fewer files and tasks: it keeps every split and counter."]
    if name and not job.shares_one_jvm:
        in_a_map = _HELD_BY_HIVE if job.engine.submitter is Submitter.HIVE else _HELD_BY_ANY
        held = _ONE_KEY if job.stage(name).partitioned_inputs else in_a_map
        return [raise_heap(job, name), f"If it fills that too, look for {held}."]
    which = "" if name else " The failed attempt's ID says which kind of task it was."
    return [raise_heap(job, name) + which, f"If there is no more to give, look for {_ONE_KEY}."]


def _direct(group: ErrorGroup, name: str | None) -> Observation:
    job, jvm = group.job, _jvm(group.job, name)
    stated_mb = max_heap_mb(" ".join(f"-Xmx{size}" for size in _DIRECT_LIMIT.findall(jvm.options or "")))
    limit_mb = int(group.fields.get("limit_bytes", 0)) // MIB or stated_mb
    return group.observe(
        f"{group.subject} ran out of direct memory{f' ({limit_mb:,} MB)' if limit_mb else ''}, which lies outside the "
        "heap.",
        cause="direct",
        measures=Exhaustion(**asdict(group.damage), heap_mb=jvm.stated_heap_mb, direct_limit_mb=limit_mb),
        next_steps=[
            f"Raise -XX:MaxDirectMemorySize in {_options(job, name)}, and the container by as much.",
            "Compression codecs and network clients hold such buffers: check that the code closes its streams.",
        ],
        remedy=_more_direct_memory(job, name, limit_mb) if name else None,
        retry_can_succeed=False,
    )


def _more_direct_memory(job: Job, name: str, limit_mb: int | None) -> Remedy | None:
    """Twice the limit, which by default is the heap's size, or all the room that the container has to spare."""
    now, options = current_memory(job, name), running_jvm(job, name).options
    if now is None or options is None:
        return None
    wanted_mb = max(2 * (limit_mb or now.heap_mb), now.container_mb - now.heap_mb - _JVM_OWN_MB)
    options = " ".join([*_DIRECT_LIMIT.sub("", options).split(), f"-XX:MaxDirectMemorySize={wanted_mb}m"])
    return Remedy(
        (Tune(Knob.JAVA_OPTIONS, name, options), MemoryNeed(name, off_heap_mb=wanted_mb + _JVM_OWN_MB)), _CONFIRM
    )


def _metaspace(group: ErrorGroup, name: str | None) -> Observation:
    flag = "-XX:MaxPermSize" if group.mentions("PermGen") else "-XX:MaxMetaspaceSize"
    return group.observe(
        f"{group.subject} ran out of room for classes, which lies outside the heap.",
        cause="metaspace",
        next_steps=[f"Raise {flag} in {_options(group.job, name)}. A bigger -Xmx does not help."],
        retry_can_succeed=False,
    )


def _native(group: ErrorGroup, _: str | None) -> Observation:
    if group.mentions("native thread"):
        summary = f"{group.subject} could not start a thread: the host refused it, whatever the heap's size."
        step = (
            "Compare the user's threads on that host with its limit (ulimit -u), and look for code that leaks threads."
        )
        command = "ulimit -u; ps -eLo user= | sort | uniq -c | sort -rn | head -5"
    else:
        summary = f"{group.subject} asked the host for memory that it did not have."
        step = "Check that yarn.nodemanager.resource.memory-mb and -Xmx fit the host. A bigger heap makes it worse."
        command = "free -m"
    return group.observe(
        summary,
        cause="native",
        owner="unknown",
        hosts=group.hosts if group.follows_the_host else (),
        next_steps=[step],
        snippets=[Snippet("On the host", "shell", command)],
        retry_can_succeed=True,
    )


def _options(job: Job, name: str | None) -> str:
    return job.engine.knobs.named(Knob.JAVA_OPTIONS, name)


BY_CAUSE: dict[str, Callable[[ErrorGroup, str | None], Observation]] = {
    "heap": _heap,
    "sort-buffer": _sort_buffer,
    "shuffle-buffer": _shuffle_buffer,
    "direct": _direct,
    "metaspace": _metaspace,
    "native": _native,
}
