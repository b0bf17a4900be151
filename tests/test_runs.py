from dataclasses import replace
from types import SimpleNamespace

import pytest

from analyzer.comparison import compare
from analyzer.model.attempt import Attempt
from analyzer.pipeline.examine import diagnose
from analyzer.recurring import recurring_name
from analyzer.runs import summarise
from analyzer.runs.hosts import scan_phase
from analyzer.runs.settings import alike
from tests.support import diagnosis_of, history_files, job_from
from tests.tez.histories import dags


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("rollup 2026-03-01", "rollup 2026-12-31"),
        ("rollup_20260301_0230", "rollup_20261231_2359"),
        ("load dt=2026/03/01/07", "load dt=2026/03/02/23"),
        ("load year=2026/month=03/day=01/hour=07", "load year=2027/month=12/day=31/hour=23"),
        ("load 2026-03-01T02:30:00Z", "load 2026-03-02T14:00:59Z"),
        ("load 2026-03-01 02:30", "load 2026-11-21 03:45"),
        ("close 2026-03", "close 2026-04"),
        ("report 3/1/2026", "report 12/31/2026"),
        ("report 01Mar2026", "report 28Feb2026"),
        ("report Sun, 1 March 2026", "report Mon, 2 March 2026"),
        ("tmp-123e4567-e89b-12d3-a456-426614174000", "tmp-ffffffff-e89b-12d3-a456-abcdefabcdef"),
        ("streamjob4829104729.jar", "streamjob99120381273.jar"),
        ("build #7 at 3fa9c21", "build #132 at 90b7f94"),
        (
            "oozie:action:T=pig:W=w:A=a:ID=0000012-260301023000123-oozie-oozi-W",
            "oozie:action:T=pig:W=w:A=a:ID=0000345-260415101112999-oozie-oozi-W",
        ),
    ],
)
def test_runs_of_one_job_share_a_name(one, other):
    assert recurring_name(one) == recurring_name(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("select ... (Stage-1)", "select ... (Stage-2)"),
        ("rollup 2026-03-01 (1/3)", "rollup 2026-03-01 (2/3)"),
        ("rollup-2026-03-01-step1", "rollup-2026-03-01-step2"),
        ("marketing", "mayketing"),
        ("top10", "top100"),
        ("load defaced", "load effaced"),
    ],
)
def test_different_jobs_keep_their_names(one, other):
    assert recurring_name(one) != recurring_name(other)


def test_a_summary_holds_the_jobs_own_counters():
    files = history_files("wordcount-custom-combiner")
    run = summarise(job_from(*files), diagnosis_of(*files))
    assert (run.maps, run.reduces, run.cpu_s, run.shuffle_bytes) == (6, 2, 50.09, 2_913_378)
    assert (run.input_records, run.output_records) == (1_200_000, 36_670)
    assert run.phase_s["map"] + run.phase_s["sort"] == pytest.approx(run.map_task_s, rel=0.01)
    assert run.settings["mapreduce.job.combine.class"] == "Workload$CountingCombiner"


SCRATCH = "hdfs://nn:8020/tmp/hive/etl/{}/hive_2026-03-0{}_17-24-02_{}-1/-mr-10001/-ext-10003"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            SCRATCH.format("c56fcc1c-df3f-4edb-8ccb-55fd82e508b0", 1, "154_2266772776778600158"),
            SCRATCH.format("5671fafb-3c5c-402b-bee7-4982f761be7f", 2, "41_190321133282250952"),
        ),
        (
            "etl_20260301070115_9f484d8b-8966-4af6-8e43-f44c3a18498b,userid=a",
            "etl_20260302070920_ef3bdedf-15e4-43a0-9a4c-41e3ecc9b1f7,userid=a",
        ),
        ("/tmp/temp-1532978/tmp88123", "/tmp/temp-99231/tmp1023311"),
        ("1772323200123", "1772409600456"),
        ("20260301", "20260302"),
        ("2026-03-01", "2026-03-02"),
        ("select+a+where+dt%3D%272026-03-01%27", "select+a+where+dt%3D%272026-03-02%27"),
        ("client7:40123", "client7:38211"),
    ],
)
def test_values_that_are_new_in_every_run_are_known_by_their_kind(one, other):
    assert alike(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("134217728", "268435456"),
        ("1342177280", "1610612736"),
        ("1500000000", "2000000000"),
        ("-Xmx2048m", "-Xmx4096m"),
        ("-Xmx2048m -Dday=2026-03-01", "-Xmx4096m -Dday=2026-03-02"),
        ("/in/clicks/2026-03-01", "/in/views/2026-03-02"),
        ("select a where dt='2026-03-01' limit 5", "select a where dt='2026-03-02' limit 50"),
        (None, "2026-03-01"),
    ],
)
def test_values_that_somebody_chose_differ(one, other):
    assert not alike(one, other)


def summary_of(job):
    return summarise(job, diagnose(job))


def test_a_vertex_that_waits_for_a_broadcast_is_copying_and_the_broadcast_is_no_compression():
    (job,) = dags("tez-healthy")
    run = summary_of(job)
    assert (run.phase_s["copy"], run.phase_s["map"]) == (pytest.approx(139, abs=2), pytest.approx(223, abs=2))
    assert sum(run.phase_s.values()) == pytest.approx(run.map_task_s + run.reduce_task_s)
    assert run.compression_ratio == pytest.approx(1, abs=0.01)


def test_the_time_between_two_scans_is_no_part_of_either():
    def scan(*spans):
        return SimpleNamespace(files=True, winners=[Attempt(start_time=a, finish_time=b) for a, b in spans])

    stages = [scan((61_000, 71_000)), scan((1000, 5000), (8000, 11_000)), scan((2000, 3000))]
    assert scan_phase(SimpleNamespace(stages=stages)) == (20, 2)


def test_a_dags_tasks_are_compared_by_vertex():
    one = summary_of(*dags("tez-healthy"))
    last = replace(one.stages[-1], name="Reducer 4", noun="Reducer 4 task", tasks=1)
    before = replace(one, stages=(*one.stages, last), reduces=5, settings={"mapreduce.job.reduces": "4"})
    stages = (*one.stages[:-1], replace(one.stages[-1], tasks=8), last)
    after = replace(one, stages=stages, reduces=9, settings={"mapreduce.job.reduces": "8"})
    assert compare([before, after]).headline.startswith("With 8 Reducer 2 tasks instead of 4, B")


def test_a_later_vertexs_combiner_is_no_part_of_the_maps_ratio():
    job = dags.__wrapped__("tez-middle-spill-storm", "proto")[0]
    for stage in job.stages:
        share = 0.75 if stage.files else 0.125 if stage.outputs else 0
        stage.totals.combine_input_records = int(share * (stage.totals.output_records or 0))
        stage.totals.combine_output_records = 0
    job.engine.totals.combine_input_records = sum(stage.totals.combine_input_records for stage in job.stages)
    job.engine.totals.combine_output_records = 0
    run = summarise(job, diagnose(job))
    ratio = next(measure for measure in compare([run, run]).measures if measure.key == "combiner_ratio")
    assert ratio.values[0] == pytest.approx(4, rel=0.001)
