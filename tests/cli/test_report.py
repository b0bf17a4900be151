"""What a user sees of `report`, and its inputs gone wrong."""

import gzip
import shutil
import sys

import pytest

from analyzer.cli.main import main
from tests.cli.running import json_of, mrdoctor, start
from tests.support import PASTES, history_files, recording

HOT_KEY = history_files("hot-key")
HEALTHY = history_files("healthy-events")
BAD_FILES = {
    "empty.txt": (b"", "empty"),
    "photo.png": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "binary"),
    "recipe.txt": (b"Take two eggs.\n", "nothing of Hadoop"),
    "cut.log.gz": (gzip.compress(b"x" * 1000)[:12], "cut short"),
}


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("hot-key", ["orders by customer", "reduce-skew/hot-key", "s lost", "reducer 0", "Do first:"]),
        ("shuffle-refused", ["fetch-failure/host-unreachable", "worker2.lab.test", "Do first:"]),
        ("gc-pressure-map", ["CRITICAL gc-pressure/map", "garbage", "Do first:"]),
        ("healthy-events", ["SUCCEEDED in 82 s", "Healthy"]),
    ],
)
def test_the_answer_is_in_the_first_five_lines(name, phrases):
    result = mrdoctor("report", recording(name))
    top = " ".join(result.stdout.splitlines()[:5])
    assert [phrase for phrase in phrases if phrase not in top] == []
    assert (result.exit_code, result.stderr) == (0, "")
    assert "\x1b" not in result.stdout


def test_several_jobs_get_a_table_that_fits_with_the_worst_on_top():
    names = ("healthy-events", "speculation-wasted", "hot-key", "gc-pressure-map", "bad-record")
    lines = mrdoctor("report", *(path for name in names for path in history_files(name))).stdout.splitlines()
    table = lines[: lines.index("-" * 80)]
    assert table[0] == "5 jobs: 1 failed, 1 critical, 2 with a warning, 1 healthy."
    assert [line for line in table if line.isupper()] == ["FAILED", "CRITICAL", "WARNING", "HEALTHY"]
    assert "orders by customer" in next(line for line in table if "reduce-skew" in line)
    assert max(map(len, table)) <= 80


def test_a_paste_is_read_from_standard_input():
    result = mrdoctor("report", "-", stdin=(PASTES / "17-pmem-kill-reducer.txt").read_bytes())
    assert "container-memory-kill/physical" in result.stdout
    assert "at stdin:2" in result.stdout


def test_the_prescription_comes_in_the_form_asked_for():
    text = mrdoctor("report", *history_files("map-spill-storm"), "--settings-as", "hive", "--settings-as", "xml").stdout
    assert "SET mapreduce.task.io.sort.mb=" in text
    assert "<name>mapreduce.task.io.sort.mb</name>" in text
    assert "-D mapreduce" not in text


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line_and_the_batch_goes_on(tmp_path, name):
    content, cause = BAD_FILES[name]
    (tmp_path / name).write_bytes(content)
    alone, in_a_batch = mrdoctor("report", tmp_path / name), mrdoctor("report", tmp_path / name, *HOT_KEY)
    (line,) = alone.stderr.splitlines()
    assert line.startswith(f"mrdoctor: {tmp_path / name}: ")
    assert cause in line.rpartition(name)[2]
    assert (alone.exit_code, alone.stdout) == (2, "")
    assert (in_a_batch.exit_code, in_a_batch.stderr) == (0, alone.stderr)
    assert "reduce-skew" in in_a_batch.stdout


def test_a_stray_file_in_a_folder_is_listed_only_in_json(tmp_path):
    shutil.copy(HEALTHY[0], tmp_path)
    (tmp_path / "README").write_text("Last night's jobs.")
    assert mrdoctor("report", tmp_path).stderr == ""
    assert sorted(each["outcome"] for each in json_of("report", tmp_path)["inputs"]) == ["ignored", "read"]


@pytest.mark.parametrize(
    ("flags", "jobs"),
    [
        (["--name", "ORDERS *"], 1),
        (["--user", "etl", "--queue", "default", "--state", "succeeded"], 2),
        (["--since", "2026-12-25T19:30"], 1),
        (["--until", "2026-12-25T20:30+01:00"], 1),
    ],
)
def test_filters_choose_jobs(flags, jobs):
    assert len(json_of("report", *HOT_KEY, *HEALTHY, *flags)["jobs"]) == jobs


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "no-such-file"], "no-such-file: no such file"),
        (["report", *HEALTHY, "--user", "nobody"], "no job passes the filters"),
        (["report", *HEALTHY, "--since", "yesterday"], "is no time"),
        (["report", *HEALTHY, "--also", "json"], "cannot both go to standard output"),
        (["report", *HEALTHY, "--also", "out.pdf"], "write FORMAT=out.pdf"),
        (["report", *HEALTHY, "--require", "gc-presure"], "did you mean gc-pressure?"),
        (["report", "-", "--wait", "5"], "cannot read standard input again"),
        (["reprot"], "did you mean report?"),
        (["explain", "hot-key"], "did you mean reduce-skew?"),
    ],
)
def test_what_cannot_be_done_is_exit_2_with_its_cause(arguments, message):
    result = mrdoctor(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.skipif(sys.flags.dev_mode, reason="which shows the traceback instead")
def test_a_bug_is_one_line_and_not_a_failed_gate(monkeypatch, capsys):
    monkeypatch.setattr("analyzer.cli.report.judge", lambda *_: {}["password=hunter2"])
    with pytest.raises(SystemExit, match="2"):
        main(["report", str(HEALTHY[0])])
    (line,) = capsys.readouterr().err.splitlines()
    assert "bug in mrdoctor" in line
    assert "KeyError" in line
    assert "hunter2" not in line


def test_every_format_is_the_same_whatever_the_hash_seed_time_zone_and_order(tmp_path, monkeypatch):
    inputs = [recording("shuffle-refused"), *HOT_KEY, *history_files("map-spill-storm")]
    files = ("r.txt", "r.json", "r.md", "r.xml", "r.html", "github=r.log")
    processes = []
    for seed, zone, order in (("1", "UTC", inputs), ("2", "Asia/Tokyo", inputs[::-1])):
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        monkeypatch.setenv("TZ", zone)
        (tmp_path / seed).mkdir()
        also = [f"--also={file}" for file in files]
        processes.append(start("report", *order, "--fail-on", "warning", *also, cwd=tmp_path / seed))
    assert [(process.communicate()[1], process.returncode) for process in processes] == [("", 1)] * 2
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / seed).iterdir()} for seed in "12")
    assert len(first) == len(files)
    assert [name for name in first if first[name] != second[name]] == []
