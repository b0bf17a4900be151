"""The prefilter changes how fast a log is read, never what is found in it."""

from collections import defaultdict
from functools import cache
from random import Random

import pytest

from analyzer.parsers import lines, text
from analyzer.parsers.logs.errors import ErrorCollector
from analyzer.parsers.logs.reader import Reader
from analyzer.parsers.logs.record import shape_of
from analyzer.parsers.logs.shapes import Shapes, Verdict
from analyzer.signatures import CATALOGUE, classify
from tests.logs.reading import RECORDINGS, column, events, read
from tests.support import DATA, SAMPLES, log_of, plain_bytes, recording
from tests.tez.histories import SESSION, folder

NODE = "hadoop-yarn-nodemanager-worker4.lab.test.log"
TASK = "container_1700000000000_0001_01_000002/syslog"
MONITOR = "org.apache.hadoop.yarn.server.nodemanager.containermanager.monitor.ContainersMonitorImpl"


def logged(message, logger=MONITOR, level="INFO", minute=0):
    return f"2026-03-04 {10 + minute // 60}:{minute % 60:02}:07,000 {level} {logger}: {message}\n"


def rows_of(content, name):
    parsed = read(content, name)
    assert parsed.outcome != "unreadable"
    return parsed.kind, parsed.outcome, {table: rows.to_dicts() for table, rows in parsed.tables.filled()}


def unfiltered(monkeypatch, content, name):
    with monkeypatch.context() as patch:
        patch.setattr(Shapes, "judge", lambda self, shape: Verdict())
        return rows_of(content, name)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.name)
def test_a_recording_reads_the_same_with_every_line_read(monkeypatch, recording):
    for path in [*recording.glob("application_*.log*"), *recording.glob("nodemanager/*")]:
        content = plain_bytes(path)
        assert rows_of(content, path.name) == unfiltered(monkeypatch, content, path.name)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_where_blocks_end_changes_nothing(monkeypatch, ending):
    chosen = [path for path in RECORDINGS if path.name in ("map-spill-storm", "map-output-deleted")]
    paths = [*chosen[0].glob("application_*.log*"), *chosen[1].glob("nodemanager/*worker4*")]
    whole = [rows_of(plain_bytes(path), path.name) for path in paths]
    monkeypatch.setattr(text, "CHUNK_BYTES", 9973)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 30_000)
    assert len(paths) == 2
    assert [rows_of(plain_bytes(path).replace(b"\n", ending), path.name) for path in paths] == whole


@pytest.mark.parametrize(("name", "logger"), [(NODE, MONITOR), (TASK, "[main] com.example.Mapper")])
def test_every_phrase_of_the_catalogue_is_heard_among_routine_lines(monkeypatch, name, logger):
    samples = [
        " ".join([phrase.strip(), *(needed.split("|")[0].strip() for needed in signature.needs)])
        for signature in CATALOGUE
        for phrase in signature.says.split("|")
    ]
    quiet = logged("Nothing new", logger)
    content = "".join(quiet * 2 + logged(sample, logger, minute=at % 600) for at, sample in enumerate(samples))
    content = (content + quiet).encode()
    assert rows_of(content, name) == unfiltered(monkeypatch, content, name)
    heard = {classify(event["text"]).signature.id for event in events(read(content, name), "error")}
    assert heard == {signature.id for signature in CATALOGUE}


def test_lines_that_differ_only_in_a_telling_digit_are_told_apart():
    content = "".join(logged(f"Stopped with exit code {code}") for code in (100, 101, 102, 137, 103, 104))
    assert column(events(read(content.encode(), NODE), "error"), "line") == [4]


@pytest.mark.parametrize("line", ["user.name: etl", "java.lang.OutOfMemoryError: Java heap space", "exit code 137"])
def test_a_banner_is_skipped_only_while_no_line_of_it_tells_anything(monkeypatch, line):
    banners = [logged("Properties", "[main] com.example.Mapper") + f"os.name: Linux\n{each}\n" for each in ("a", line)]
    content = "".join([*banners * 3, logged("Done", "[main] com.example.Mapper")]).encode()
    assert rows_of(content, TASK) == unfiltered(monkeypatch, content, TASK)
    assert len(events(read(content, TASK), "error")) == (0 if "user" in line else 3)


def test_a_nodes_traces_that_differ_only_in_a_telling_digit_are_told_apart():
    trace = "Stopped with exit code {}\n\tat org.apache.hadoop.util.Shell.runCommand(Shell.java:1)\n"
    content = "".join(
        logged(f"Ended container_1700000000000_000{job}_01_000002", level="WARN") + trace.format(code)
        for job, code in ((1, 143), (2, 137))
    )
    assert column(events(read(content.encode(), NODE), "error"), "job_id") == ["job_1700000000000_0002"]


def test_only_an_attempts_biggest_join_key_is_kept():
    parsed = read(plain_bytes(DATA / "logs" / "hive-join.log.gz"))
    keys = [event for event in events(parsed, "error") if "join key" in event["text"]]
    assert len(keys) == len(set(column(keys, "attempt_id"))) > 0
    assert max(column(keys, "rows")) == 100_000


def test_a_key_logged_a_line_at_a_time_is_masked():
    key = ["-----BEGIN PRIVATE KEY-----", "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCZq7hxpwBKcwggSjAgEAAoIBAQC7VJTU"]
    content = "".join(logged(line, level="ERROR") for line in [*key, "-----END PRIVATE KEY-----"])
    errors = events(read(content.encode(), NODE), "error")
    assert errors
    assert "Zq7hxpw" not in str(errors)


def test_a_flood_line_is_masked_where_only_its_digits_show_a_secret():
    logger, token = "[main] org.apache.hadoop.hive.ql.exec.CommonJoinOperator", "ya29.AbCdEfGhIjKlMnOpQrSt"
    content = "".join(logged(f"Table 0 has {rows} rows for join key [{token}]", logger) for rows in (1, 2, 9, 3))
    (biggest,) = events(read(content.encode(), TASK), "error")
    assert (biggest["rows"], "AbCd" in biggest["text"]) == (9, False)


def test_a_trace_that_was_logged_a_line_at_a_time_is_kept_whole(monkeypatch):
    frames = [logged(f"\tat org.apache.hadoop.util.Shell.run(Shell.java:{line})".lstrip()) for line in (1, 2, 3)]
    content = "".join([logged("Exception from container-launch.", level="WARN"), *frames, logged("Done")]).encode()
    assert rows_of(content, NODE) == unfiltered(monkeypatch, content, NODE)
    assert events(read(content, NODE), "error")[0]["text"].count("Shell.run") == 3


@pytest.mark.parametrize("seed", range(40))
def test_an_untidy_excerpt_reads_the_same_with_every_line_read(monkeypatch, seed):
    random = Random(seed)
    path = random.choice(
        sorted(path for root in (SAMPLES, DATA / "recordings") for path in root.glob("*/application_*.log*"))
    )
    whole = plain_bytes(path).split(b"\n")
    excerpt = whole[(start := random.randrange(len(whole) - 1)) : start + 800]
    for _ in range(20):
        at = random.randrange(len(excerpt))
        excerpt[at] += random.choice([b" ", b"\n", b"\n  ", " é".encode()]) * excerpt[at].startswith(b"20")
    monkeypatch.setattr(text, "CHUNK_BYTES", 997)
    monkeypatch.setattr(lines, "BLOCK_BYTES", random.choice([3000, 30_000, 10**6]))
    content = b"\n".join(excerpt)
    assert rows_of(content, "input") == unfiltered(monkeypatch, content, "input")


@cache
def kinds_of_line():
    """Real lines, each with some that follow it, grouped by what the prefilter makes of them."""
    paths = [log_of(name) for name in ("map-spill-storm", "bad-record")]
    paths += [*recording("map-output-deleted").glob("nodemanager/*worker[14]*"), recording("hot-key") / "console.txt"]
    paths += folder(SESSION).glob("application_*")
    judge, kinds, seen = Shapes(Reader("")._phrasebook).judge, defaultdict(list), set()
    for path in sorted(paths):
        whole = plain_bytes(path).decode().split("\n")
        for at, line in enumerate(whole):
            if (shape := shape_of(line[:400])) not in seen:
                seen.add(shape)
                verdict = judge(shape)
                kind = verdict.use, verdict.section, verdict.writer, verdict.flood, bool(verdict.logger)
                kinds[kind].append(whole[at : at + 12])
    return list(kinds.values())


def scrambled(random):
    def piece():
        first, *rest = random.choice(random.choice(kinds_of_line()))[: random.choice([1, 1, 2, 12])]
        return [random.choice([first] * 8 + [first[: random.randint(0, len(first))], "> " + first]), *rest]

    pieces = [piece() for _ in range(random.choice([8, 25]))]
    return "\n".join(line for each in random.choices(pieces, k=100) for line in each).encode()


@pytest.mark.parametrize("seed", range(60))
def test_scrambled_lines_read_the_same_with_every_line_read(monkeypatch, seed):
    random = Random(seed)
    content, name = scrambled(random), random.choice([NODE, TASK, "input"])
    plain = unfiltered(monkeypatch, content, name)
    monkeypatch.setattr(text, "CHUNK_BYTES", 997)
    monkeypatch.setattr(lines, "BLOCK_BYTES", random.choice([10_000, 10**6]))
    assert rows_of(content, name) == plain


PAUSE = [
    "7.5: [GC (Allocation Failure) 7.5: [ParNew\n",
    ": 700K->15K(786K), 0.002 secs] 939K->241K(2534K), 0.1 secs]\n",
]
COUNTERS = logged("Counters: 3", "mapreduce.Job") + "\tFile System Counters\n\t\tFILE: Number of bytes read=1\n"
TEZ_COUNTERS = ["org.apache.tez.common.counters.DAGCounter:", "   NUM_FAILED_TASKS: 4", "   NUM_KILLED_TASKS: 2"]


@pytest.mark.parametrize(
    "content",
    [
        PAUSE[0] + (logged("Properties") + "os.name: Linux\n") * 3 + logged("Done") + PAUSE[1],
        COUNTERS + PAUSE[0] + "\t\tOther local map tasks=2\n\t\tData-local map tasks=2\n" + PAUSE[1],
        COUNTERS + "\tJob Counters\n\tShuffle Errors\n\t\tBytes Read=7\n",
        "".join(logged(each, "com.example.Runner") for each in [*TEZ_COUNTERS, "Done"]),
        logged("Begun") + logged("Map input records=1,000") + logged("Done"),
        logged("Begun") + logged("Diagnostics: it was preempted") + logged("Done"),
        (logged("Slow", level="ERROR") + "2026-03-04 10:00:07,000 [I\n") * 3 + logged("Done"),
        (logged("Going to preempt 2") + "for container_1700000000000_0001_01_000002\n") * 3 + logged("Done"),
    ],
    ids=["pause", "counters-in-pause", "empty-group", "tez-counters", "thousands", "report", "cut-line", "no-error"],
)
def test_what_runs_over_several_lines_or_hangs_on_digits_reads_the_same(monkeypatch, content):
    assert rows_of(content.encode(), TASK) == unfiltered(monkeypatch, content.encode(), TASK)


@pytest.mark.parametrize("block_bytes", [1, 10**6])
@pytest.mark.parametrize("ends", [("-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"), ("--password", "Done")])
def test_a_secret_is_masked_where_only_routine_lines_around_it_show_what_it_is(monkeypatch, ends, block_bytes):
    secret = logged("Zq7hxpwBKcwggSjAgEAAoIBAQC7VJTU") + "\tat a.B.c(B.java:1)\n"
    begun = logged("Begun") + logged(ends[0]) + secret
    monkeypatch.setattr(text, "CHUNK_BYTES", len(begun))
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)
    contents = secret, begun + logged(ends[1]) + logged("Done")
    assert ["Zq7hxpw" in str(rows_of(each.encode(), TASK)) for each in contents] == [True, False]


def test_quoted_yarn_logs_give_the_settings_in_their_scripts():
    content = plain_bytes(log_of("bad-record"))
    assert read(b"> " + content.replace(b"\n", b"\n> ")).tables.conf.equals(read(content).tables.conf)


def test_a_logged_line_after_a_block_of_counters_is_none_of_them(monkeypatch):
    logger = "[main] org.apache.hadoop.mapred.Task"
    block = logged("Counters: 1", logger) + "\tFile Output Format Counters\n\t\tBytes Written=7\n"
    content = (block + logged("Merging with factor=2", logger)).encode()
    assert column(unfiltered(monkeypatch, content, TASK)[2]["counters"], "name", "value") == [("BYTES_WRITTEN", 7)]


def test_a_banner_may_hold_a_line_of_spaces():
    content = (logged("Properties") + "os.name: Linux\n  \n") * 3 + logged("Disk failed", level="ERROR")
    assert column(events(read(content.encode(), NODE), "error"), "line") == [10]


def test_a_flood_of_traces_that_differ_in_their_channel_is_counted_the_same_either_way(monkeypatch):
    trace = "\njava.io.IOException: Could not find attempt_1700000000000_0001_m_00000{}_0\n\tat a.B.c(B.java:1)"
    content = "".join(
        logged(f"Shuffle error. Channel id: {at * 2654435761 % 16**8:08x}" + trace.format(at % 2), level="ERROR")
        for at in range(1, 41)
    ).encode()
    assert rows_of(content, NODE) == unfiltered(monkeypatch, content, NODE)
    errors = events(read(content, NODE), "error")
    assert [(each["line"], each.get("repeats")) for each in errors[-3:]] == [(22, None), (115, 15), (118, 15)]


def test_a_phrase_that_asks_for_certain_digits_leaves_only_its_own_shapes_undecided():
    look_up = Reader("")._phrasebook.look_up_shape
    assert [look_up(shape)[1] for shape in ("ERROR 0000: no such alias", "Shuffle error while serving")] == [
        True,
        False,
    ]


def test_a_date_in_another_scripts_digits_is_read():
    content = logged("Disk failed", level="ERROR") * 4
    in_arabic = content.replace("03-04", "03-0\N{ARABIC-INDIC DIGIT FOUR}")
    times = [column(events(read(each.encode(), NODE), "error"), "time") for each in (content, in_arabic)]
    assert times == [[1772618407000] * 4] * 2


def test_an_error_with_no_time_is_kept_for_each_job_of_a_console_that_ends_in_it():
    job = "Starting Job = job_1700000000000_000{}, Tracking URL = N/A\nError: Java heap space\n"
    errors = events(read("".join(map(job.format, range(1, 9))).encode(), "console.txt"), "error")
    assert column(errors, "job_id") == [f"job_1700000000000_000{number}" for number in range(1, 9)]


@pytest.mark.parametrize("secret", ["password=7", "\\u0070assword=Xy7pq92Lm", "&#112;assword=Xy7pq92Lm"])
def test_a_secret_that_its_digits_give_away_is_masked_in_floods_and_repeats(secret):
    started = logged(f"Start request for container_1700000000000_0001_01_000002 by user etl {secret}")
    failed = logged("Failed", level="ERROR") + f"java.io.IOException: {secret}\n\tat a.B.c(B.java:1)\n"
    texts = read(((started + failed) * 4).encode(), NODE).tables.log_events["text"]
    assert texts.str.contains("assword=********", literal=True).to_list() == [True] * 8


def storm(random, size):
    trace = "\njava.io.IOException: Could not find attempt_1700000000000_0001_m_00000{}_0\n\tat a.B.c(B.java:1)"
    kinds = [
        lambda: f"Shuffle error. Channel id: {random.getrandbits(32):08x}" + trace.format(random.randrange(2)),
        lambda: f"Connection reset by 10.0.0.{random.randrange(2)}:{random.randrange(30000, 60000)}",
        lambda: "delete returned false for path: [/srv/a]",
        lambda: f"Registered with ResourceManager as worker{random.randrange(3)}:8041",
    ]
    messages = [kind() for kind in random.choices(kinds, [60, 30, 10, 1], k=size)]
    return "".join(logged(each, level="WARN", minute=3 * at // size) for at, each in enumerate(messages)).encode()


@pytest.mark.parametrize("name", [NODE, TASK, "console.txt"])
@pytest.mark.parametrize("seed", range(5))
def test_a_storm_of_errors_is_counted_the_same_with_every_line_read(monkeypatch, name, seed):
    content = storm(Random(seed), 600)
    monkeypatch.setattr(text, "CHUNK_BYTES", 997)
    monkeypatch.setattr(lines, "BLOCK_BYTES", 40_000)
    assert rows_of(content, name) == unfiltered(monkeypatch, content, name)


def test_the_reader_sees_few_of_a_storms_errors(monkeypatch):
    seen, keep = [], ErrorCollector.keep
    monkeypatch.setattr(ErrorCollector, "keep", lambda self, record: (seen.append(record), keep(self, record)))
    content = (logged("Failed", level="ERROR") + "java.io.IOException: Broken pipe\n\tat a.B.c(B.java:1)\n") * 1000
    errors = events(read(content.encode(), NODE), "error")
    assert sum(1 + error.get("repeats", 0) for error in errors) == 1000
    assert len(seen) < 10
