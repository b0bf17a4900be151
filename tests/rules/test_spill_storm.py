import math

import pytest

from analyzer.detectors.rule import Impact, Skipped
from analyzer.detectors.shuffle.spill_storm import RULE
from analyzer.pipeline.examine import diagnose
from tests.builders import attempt, event, make_job, run_rule
from tests.rules.common import HEALTHY, MIB

SETTINGS = {"mapreduce.task.io.sort.mb": 100, "mapreduce.map.java.opts": "-Xmx800m", "mapreduce.map.memory.mb": 1024}
UNKNOWN_HEAP = {"mapreduce.task.io.sort.mb": 100}
RECORDS = 1_000_000


def maps(needed_mb, writes, **more):
    """`needed_mb` includes the 16 bytes of index for each record."""
    counters = {"MAP_OUTPUT_RECORDS": RECORDS, "MAP_OUTPUT_BYTES": needed_mb * MIB - 16 * RECORDS}
    return [attempt(f"m{n}", 0, 100, map_end=60, SPILLED_RECORDS=writes * RECORDS, **counters, **more) for n in (0, 1)]


def reducer(passes):
    counters = {"REDUCE_INPUT_RECORDS": RECORDS, "REDUCE_SHUFFLE_BYTES": 900 * MIB, "SPILLED_RECORDS": passes * RECORDS}
    return attempt("r0", 100, 200, copy_end=120, merge_end=180, **counters)


def test_maps_that_spill_again_and_again_get_a_buffer_heap_and_container_that_fit():
    job = make_job(maps(700, 2), settings=SETTINGS)
    (found,) = run_rule(RULE, job)
    assert (found.cause, len(found.excess_s)) == ("map-side", 2)
    assert "about 9 times" in found.summary
    proposed = {change.key: change.proposed for change in diagnose(job).prescription.changes}
    sort_mb, heap_mb = int(proposed["mapreduce.task.io.sort.mb"]), int(proposed["mapreduce.map.java.opts"][4:-1])
    assert 700 / 0.8 < sort_mb < heap_mb < int(proposed["mapreduce.map.memory.mb"])


@pytest.mark.parametrize(
    ("needed_mb", "settings", "names_heap"), [(700, SETTINGS, True), (700, UNKNOWN_HEAP, True), (300, SETTINGS, False)]
)
def test_a_first_step_whose_buffer_may_not_fit_names_the_heap(needed_mb, settings, names_heap):
    (found,) = run_rule(RULE, make_job(maps(needed_mb, 2), settings=settings))
    heap_mb = math.ceil(found.remedy.intents[0].sort_mb / 0.6)
    assert (f"{heap_mb:,} MB" in found.next_steps[0]) == names_heap


def test_one_write_on_each_side_is_healthy():
    assert run_rule(RULE, make_job([*maps(70, 1), reducer(1)], settings=SETTINGS)) == []


@pytest.mark.parametrize(("needed_mb", "findings"), [(159, 0), (161, 1)])
def test_it_begins_at_three_spills(needed_mb, findings):
    assert len(run_rule(RULE, make_job(maps(needed_mb, 2), settings=SETTINGS))) == findings


def test_a_combiner_hides_spills_from_the_counter_but_not_from_the_rule():
    combined = maps(700, 0.11, COMBINE_INPUT_RECORDS=1.1 * RECORDS, COMBINE_OUTPUT_RECORDS=0.11 * RECORDS)
    (found,) = run_rule(RULE, make_job(combined, settings=SETTINGS))
    assert found.cause == "map-side"


@pytest.mark.parametrize(("passes", "causes"), [(1.4, []), (1.5, ["reduce-side"]), (4, ["reduce-side"])])
def test_a_reducer_that_merges_its_input_again(passes, causes):
    assert [each.cause for each in run_rule(RULE, make_job([*maps(70, 1), reducer(passes)]))] == causes


@pytest.mark.parametrize(("writes", "impacts"), [(2, []), (5, [Impact.DAMAGE])])
def test_job_totals_of_twice_the_output_are_normal(writes, impacts):
    totals = {"MAP_OUTPUT_RECORDS": RECORDS, "REDUCE_INPUT_RECORDS": RECORDS, "SPILLED_RECORDS": writes * RECORDS}
    assert [each.impact for each in run_rule(RULE, make_job(totals=totals))] == impacts


def test_a_log_gives_the_true_count():
    spills = [event("spill", n * 10, "m0", {"index": n, "bytes": 70 * MIB, "seconds": 8}) for n in range(12)]
    (found,) = run_rule(RULE, make_job(status="RUNNING", events=spills))
    assert ("spilled 12 times" in found.summary, found.confidence, found.impact) == (True, "confirmed", Impact.DAMAGE)


def test_it_is_skipped_without_counters_or_spill_lines():
    assert isinstance(run_rule(RULE, make_job(HEALTHY)), Skipped)


@pytest.mark.parametrize(("passes", "findings"), [(1, []), (3, [3])])
def test_a_reducer_that_stops_early_is_measured_by_what_it_fetched(passes, findings):
    sent = {"MAP_OUTPUT_MATERIALIZED_BYTES": 50 * MIB}
    load = {"REDUCE_INPUT_RECORDS": 102, "REDUCE_SHUFFLE_BYTES": 100 * MIB, "SPILLED_RECORDS": passes * 2 * RECORDS}
    job = make_job([*maps(70, 1, **sent), attempt("r0", 100, 200, copy_end=120, merge_end=180, **load)])
    assert [found.measures.most_passes for found in run_rule(RULE, job)] == findings


def test_without_the_buffer_no_count_of_spills_is_stated_and_no_default_prescribed():
    job = make_job(maps(60, 5))
    (found,) = run_rule(RULE, job)
    assert (found.measures.most_spills, found.measures.sort_buffer_mb, found.measures.writes_per_record) == (
        None,
        None,
        5,
    )
    assert diagnose(job).prescription.changes == ()
