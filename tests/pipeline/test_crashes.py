"""Whatever goes wrong with one job, the others are diagnosed and the loss is named."""

import os
from functools import partial

import pytest
from polars.exceptions import PanicException

from analyzer.errors import MrDoctorError
from analyzer.pipeline import Run, batch, run
from analyzer.pipeline.run import read_in_pool
from analyzer.sources.source import Source
from tests.cli.running import mrdoctor
from tests.support import history_files, source_of

NAMES = ("healthy-events", "hot-key", "map-spill-storm", "bad-record")
HISTORIES = [str(path) for name in NAMES for path in history_files(name)]
JOB_IDS = sorted(history_files(name)[0].name[:22] for name in NAMES)
VICTIM = JOB_IDS[1]


def job_id_of(job, diagnosis):
    return job.job_id


def die(job, diagnosis):
    return os._exit(9) if job.job_id == VICTIM else job.job_id


def die_once(marker, job, diagnosis):
    if job.job_id == VICTIM and not marker.exists():
        marker.touch()
        os._exit(9)
    return job.job_id


def outcome(function, workers=1):
    with Run(HISTORIES) as each_run:
        job_ids = list(each_run.map(function, workers))
    return job_ids, {status.path: status.reason for status in each_run.inputs if status.outcome != "read"}


def sabotage(monkeypatch, step, error):
    real = getattr(batch, step)

    def crash(first, *rest):
        if getattr(first, "job_id", first) == VICTIM:
            raise error
        return real(first, *rest)

    monkeypatch.setattr(batch, step, crash)


@pytest.mark.parametrize(
    ("step", "error"), [("assemble", KeyError), ("assemble", PanicException), ("diagnose_in_steps", TypeError)]
)
def test_a_crash_costs_one_job(monkeypatch, step, error):
    sabotage(monkeypatch, step, error("password=hunter2"))
    job_ids, lost = outcome(job_id_of)
    assert (job_ids, list(lost)) == ([each for each in JOB_IDS if each != VICTIM], [VICTIM])
    assert lost[VICTIM].startswith(f"left out: {error.__name__} at test_crashes.py:")
    assert "hunter2" not in lost[VICTIM]


def test_no_gate_passes_without_a_job_that_crashed(monkeypatch):
    sabotage(monkeypatch, "assemble", KeyError())
    result = mrdoctor("report", *history_files("healthy-events"), *history_files("hot-key"), "--fail-on", "critical")
    assert result.exit_code == 2
    assert f"{VICTIM}: left out" in result.stderr


def test_a_refusal_is_no_crash(monkeypatch):
    sabotage(monkeypatch, "diagnose_in_steps", MrDoctorError("no"))
    with pytest.raises(MrDoctorError):
        outcome(job_id_of)


def test_a_job_that_kills_its_worker_costs_only_itself(monkeypatch):
    monkeypatch.setattr(run, "JOBS_PER_BATCH", 3)
    job_ids, lost = outcome(die, workers=2)
    assert (job_ids, list(lost)) == ([each for each in JOB_IDS if each != VICTIM], [VICTIM])
    assert "died" in lost[VICTIM]


def test_a_worker_that_dies_by_chance_costs_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(run, "JOBS_PER_BATCH", 3)
    assert outcome(partial(die_once, tmp_path / "died"), workers=2) == (JOB_IDS, {})
    assert (tmp_path / "died").exists()


def test_a_file_that_kills_its_reader_costs_only_itself():
    sources = [Source("fatal", partial(os._exit, 9)), source_of(history_files("hot-key")[0].read_bytes(), "sound")]
    assert [(each.path, each.outcome) for each in read_in_pool(sources, 2)] == [
        ("fatal", "unreadable"),
        ("sound", "read"),
    ]
