"""A node's log that is read for the sake of a few jobs gives them what the whole of it would."""

import re
from datetime import date, timedelta

import pytest

import analyzer
from analyzer.parsers.logs import stretches
from analyzer.parsers.logs.block import Block
from analyzer.pipeline import run
from tests.support import history_files, plain_bytes, recording

JOB = "map-output-deleted"
NAME = "hadoop-yarn-nodemanager-worker4.lab.test.log"
DAY = plain_bytes(next(recording(JOB).glob("nodemanager/*worker4*")))
CLUSTER = re.search(rb"application_(\d{13})_", DAY)[1]
CONSOLE = (recording(JOB) / "console.txt").read_bytes()
FULL_DISK = (
    b"2026-12-25 19:35:30,000 WARN org.apache.hadoop.yarn.server.nodemanager.DirectoryCollection: Directory /srv/yarn"
    b"/local error, used space above threshold of 90.0%, removing from list of valid directories\n"
)


def day(later, content=DAY, *, same_job=False):
    """The node's log of the job, so many days later and of another job."""
    moved = content.replace(DAY[:10], str(date.fromisoformat(DAY[:10].decode()) + timedelta(later)).encode())
    return moved if same_job else moved.replace(CLUSTER, b"%d" % (int(CLUSTER) + later * 86_400_000))


def days(first, last):
    return b"".join(map(day, range(first, last + 1)))


@pytest.fixture
def compare(monkeypatch, tmp_path):
    """The report, which must be the same as from the whole log, and the share of the log that was read for it."""
    monkeypatch.setattr(stretches, "STRETCH_BYTES", 2**12)
    read, block_of = [], Block.of
    monkeypatch.setattr(Block, "of", lambda number, data: read.append(len(data)) or block_of(number, data))

    def compare(content, *others, name=NAME):
        (tmp_path / name).write_bytes(content)
        inputs = [*(others or history_files(JOB)), tmp_path / name]
        monkeypatch.setattr(run, "BYTES_WORTH_SKIMMING", 2**60)
        whole = analyzer.diagnose(*inputs)
        all_bytes = sum(read)
        monkeypatch.setattr(run, "BYTES_WORTH_SKIMMING", 2**17)
        assert analyzer.diagnose(*inputs) == whole
        return whole, sum(read) / all_bytes - 1

    return compare


def lines_quoted(report):
    findings = report["jobs"][0]["findings"]
    return [each["line"] for finding in findings for each in finding["evidence"] if each["source"].endswith(".log")]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_far_days_are_passed_over_and_lines_keep_their_numbers(compare, ending):
    report, share = compare(days(-9, 9).replace(b"\n", ending))
    assert share < 0.4
    assert lines_quoted(report)[0] > 9 * DAY.count(b"\n")


def test_a_console_brings_a_job_too(compare, tmp_path):
    (tmp_path / "console.txt").write_bytes(CONSOLE)
    assert compare(days(-9, 9), tmp_path / "console.txt")[1] < 0.4


def test_all_that_follows_a_job_that_has_not_ended_is_read(compare, tmp_path):
    (tmp_path / "console.txt").write_bytes(CONSOLE[: CONSOLE.index(b"Task Id")].rpartition(b"\n")[0])
    assert 0.5 < compare(days(-9, 9), tmp_path / "console.txt")[1] < 0.75


def hour(later, content):
    """The same lines so many hours later, on the same day."""
    return re.sub(rb"(?m)^(20\S+) 19:", rb"\1 %02d:" % (19 + later), content)


@pytest.mark.parametrize("zone", [0, -5])
def test_other_hours_of_the_jobs_day_are_passed_over_in_any_zone(compare, zone):
    others = [hour(later, DAY).replace(CLUSTER, b"17000000000%02d" % (later + 19)) for later in range(-19, 5)]
    before, after = b"".join(others[: 19 + zone]), b"".join(others[20 + zone :])
    early = hour(zone, FULL_DISK.replace(b"19:35:30", b"19:34:10")) + others[0][:9000].rpartition(b"\n20")[0] + b"\n"
    early = re.sub(rb"(?m)^20\S+ 00:\d\d:\d\d", hour(zone, b"2026-12-25 19:34:20"), early)
    report, share = compare(before + early + hour(zone, DAY) + after)
    assert share < 0.3
    assert before.count(b"\n") + 1 in lines_quoted(report)


def test_a_log_that_began_after_the_jobs_containers_did_is_read_for_any_zone(compare):
    report, share = compare(days(-9, -1) + hour(-5, FULL_DISK) + FULL_DISK + days(1, 9))
    assert share < 0.4
    assert 9 * DAY.count(b"\n") + 2 in lines_quoted(report)


def test_a_node_whose_clock_is_days_out_is_found_by_its_containers(compare):
    before = days(-9, 4).replace(CLUSTER, b"1700000000000")
    report, share = compare(before + day(5, DAY, same_job=True))
    assert share < 0.4
    assert lines_quoted(report)[0] > before.count(b"\n")


def test_a_log_is_read_again_whole_if_the_job_turns_up_at_another_time(compare):
    assert compare(days(-9, 3) + day(5, DAY, same_job=True))[1] > 1


def test_another_nodes_log_in_the_same_file_keeps_its_host(compare):
    report, _ = compare(days(-9, -3).replace(b"worker4", b"worker1") + days(-9, 3), name="all.log")
    assert report["jobs"][0]["findings"][0]["hosts"] == ["worker4.lab.test"]


def test_a_console_amid_the_far_days_is_not_lost(compare):
    other = CONSOLE.replace(CLUSTER, b"1700000000000")
    report, _ = compare(days(-9, -5) + other + days(-4, 3), name="all.log")
    assert "job_1700000000000_0004" in [job["job_id"] for job in report["jobs"]]


def test_a_job_that_another_large_file_brings_is_looked_for_too(compare, tmp_path):
    other = day(5, CONSOLE.replace(b"26/12/25", b"26/12/30"))
    (tmp_path / "console.txt").write_bytes(other + b"waiting\n" * 2**14)
    report, _ = compare(days(-3, 9), *history_files(JOB), tmp_path / "console.txt")
    assert [any(path.endswith(NAME) for path in job["sources"]) for job in report["jobs"]] == [True, True]


def test_a_later_nodes_fault_is_not_put_down_to_the_node_whose_log_came_first(compare):
    others = (days(-13, -3) + FULL_DISK + days(2, 4)).replace(b"worker4", b"worker1")
    report, _ = compare(days(-19, -14) + others + FULL_DISK.replace(b"12-25", b"12-30") * 50, name="all.log")
    assert lines_quoted(report) == []


def test_a_job_that_only_an_empty_file_brings_is_looked_for_too(compare, tmp_path):
    folder = tmp_path / f"container_{int(CLUSTER) + 5 * 86_400_000}_0004_01_000002"
    folder.mkdir()
    (folder / "stderr").write_text("nothing\n")
    report, _ = compare(days(-9, 9), *history_files(JOB), folder)
    assert [job["root_cause"] for job in report["jobs"]] == ["fetch-failure"] * 2


@pytest.mark.parametrize("later", [-5, 5])
@pytest.mark.parametrize("date", [b"2026-12-25 19:35:30,000", b"26/12/25 19:35:30"])
def test_one_line_of_the_jobs_time_amid_the_far_days_is_found(compare, later, date):
    fault = FULL_DISK.replace(b"2026-12-25 19:35:30,000", date)
    quiet = day(later, re.search(rb"(?m)^20.* Skipping monitoring .*\n", DAY)[0]) * 100
    content = days(-9, later - 1) + quiet + fault + quiet + days(later + 1, 9)
    report, share = compare(content)
    assert share < 0.4
    assert content[: content.index(fault)].count(b"\n") + 1 in lines_quoted(report)


def test_lines_a_second_out_of_order_are_passed_over_too(compare):
    line = rb"(?m)^(20.{16})1(,\d+ INFO .*\n)(?=20)"
    assert compare(re.sub(line, rb"\g<1>1\2\g<1>0\2", days(-9, -1)) + DAY)[1] < 0.4
