"""What a task's working thread was doing, by the top of its stack in a thread dump."""

from itertools import takewhile

from analyzer.frozen import frozen
from analyzer.patterns import regex
from analyzer.signatures.signature import holds, squeeze
from analyzer.signatures.traces import frames_in, user_frame

_STATE = regex(r"Thread\.State: ?([A-Z_]{1,20})")
_TIME_LIMIT = "Put a time limit on that call, and check that every worker can reach what it calls."


@frozen
class Activity:
    frames: str  # `|`-separated, of which one must stand above the job's own first frame
    doing: str
    step: str
    fetching: bool = False


# The first that fits wins: a library's frames say more than the socket or lock above them.
_ACTIVITIES = (
    Activity(
        "task.reduce.Shuffle.run | ShuffleSchedulerImpl.waitUntilDone | ReduceCopier.fetchOutputs"
        " | Shuffle.waitForInput | waitForAllInputsReady | waitForAnyInputReady | ShuffleManager.getNextInput",
        "waiting for its input from other tasks",
        "Its own code is not at fault. Look at the tasks that feed it, and at whose outputs it lacks.",
        fetching=True,
    ),
    Activity(
        "SecureRandom | SeedGenerator | NativePRNG",
        "waiting for the host's random numbers",
        "Add -Djava.security.egd=file:/dev/./urandom to the tasks' Java options.",
    ),
    Activity(
        "com.mysql. | oracle.jdbc | oracle.net | org.postgresql | sqlserver.jdbc | com.ibm.db2 | com.teradata",
        "waiting for a database",
        "Find its session in the database: the statement is slow or waits for a lock. Set a query timeout.",
    ),
    Activity(
        "hbase.client. | hbase.ipc. | zookeeper.",
        "waiting for HBase",
        "Check that the tasks have the cluster's hbase-site.xml, and look for a busy or closed region.",
    ),
    Activity(
        "DFSInputStream | DFSOutputStream | DataStreamer | DFSClient",
        "reading from or writing to HDFS",
        "If a second dump shows the same, look in the attempt's log for the DataNode that is slow.",
    ),
    Activity(
        "streaming.Pipe | streaming.io. | ScriptOperator | Process.waitFor | ProcessImpl.waitFor",
        "waiting for the script or program that it runs",
        "Look at that process on the worker: it loops, waits, or has stopped reading its input.",
    ),
    Activity(
        "MapOutputBuffer.sortAndSpill | MapOutputBuffer.mergeParts | MapOutputBuffer$Buffer.write | QuickSort.sort"
        " | PipelinedSorter.spill | PipelinedSorter.flush | Merger$MergeQueue.merge",
        "sorting or spilling its output",
        "Check that node's disks, and the combiner and the key's comparator, which run in each spill.",
    ),
    Activity(
        "java.util.regex.",
        "matching a regular expression",
        "One long value can make a pattern with nested repeats run for hours. Simplify it, or skip such values.",
    ),
    Activity(
        "CommonJoinOperator.genObject | CommonJoinOperator.genUniqueJoinObject | CommonJoinOperator.genAllOne",
        "pairing the rows of one key of a join",
        "Count the rows of each join key on both sides: one that is frequent in both multiplies. Look for NULL and for "
        "a missing join condition.",
    ),
    Activity(
        "socketRead | SocketImpl | SocketChannelImpl | EPoll | InetAddress", "waiting on the network", _TIME_LIMIT
    ),
    Activity("Thread.sleep", "sleeping", "Find the loop that sleeps there, and what it waits for."),
)
_BY_STATE = {
    "BLOCKED": Activity("", "blocked on a lock", "Search the dump for that lock's address, to find who holds it."),
    "RUNNABLE": Activity(
        "",
        "computing",
        "Take another dump in a minute. If it is still there, the code loops, as one over the values does that never "
        "calls next(), or has one huge record or key.",
    ),
}
_WAITING = Activity("", "waiting for another thread", "Find in the dump the thread or pool that it waits for.")


@frozen
class Stack:
    activity: Activity
    frame: str  # the job's own first, or else the topmost


def stack_of(thread: str) -> Stack | None:
    frames, state = frames_in(thread), _STATE.search(thread)
    if not frames or not state:
        return None
    own = user_frame(frames)
    above = squeeze(" ".join(takewhile(lambda frame: frame != own, frames)))
    fitting = (activity for activity in _ACTIVITIES if holds(above, activity.frames))
    return Stack(next(fitting, _BY_STATE.get(state[1], _WAITING)), own or frames[0])
