import json
import random
import struct

import orjson
import pytest

from analyzer import limits
from analyzer.parsers import identify, read_source
from analyzer.parsers.tez.dag_record import DagRecord
from analyzer.parsers.tez.events import counters_of
from analyzer.pipeline import Run
from tests.parsers.reading import facts
from tests.parsers.test_untidy import FORMS as UNTIDY
from tests.support import source_of
from tests.tez.histories import (
    QUERIES,
    SESSION,
    dags,
    folder,
    history_txt,
    jobs_of,
    kind_of,
    packed,
    proto_file,
    records,
    unpacked,
    written,
)

SMALL = "tez-gc-pressure"
SECRET = "hunter2-Zq81xv"


def read(content):
    return read_source(source_of(content))


def rows(job, table):
    return sorted(getattr(job.tables, table).drop("source", "line", strict=False).rows(), key=repr)


@pytest.mark.parametrize("name", QUERIES)
def test_both_forms_give_the_same_rows(name):
    for simple, proto in zip(dags(name, "simple"), dags(name, "proto"), strict=True):
        assert simple.attempts
        assert (simple.has_history, proto.has_history, simple.partial, proto.partial) == (True, True, False, False)
        for table in ("jobs", "attempts", "tasks", "vertices", "edges", "counters"):
            assert rows(simple, table) == rows(proto, table)


@pytest.mark.parametrize("name", QUERIES)
def test_a_vertexs_attempts_add_up_to_tezs_own_totals(name):
    compared = 0
    for job in dags(name, "proto"):
        for vertex in job.tables.vertices.filter(status="SUCCEEDED").iter_rows(named=True):
            winners = [attempt.attempt_id for attempt in job.stage(vertex["name"]).winners]
            counters = job.tables.counters
            added = counters.filter(counters["attempt_id"].is_in(winners)).group_by("group", "name").agg("value")
            for group, counter, values in added.rows():
                assert sum(values) == job.counter_totals[vertex["name"], group, counter]
                compared += 1
            assert len(winners) == vertex["tasks"] == vertex["succeeded_tasks"]
    assert compared > 15


def test_each_dag_of_a_session_is_a_job_with_its_own_query():
    jobs = dags(SESSION, "simple")
    assert [(job.job_id[-6:], job.status, len(job.stages)) for job in jobs] == [
        ("0008_1", "SUCCEEDED", 3),
        ("0008_2", "FAILED", 4),
        ("0008_3", "SUCCEEDED", 4),
    ]
    assert len({job.engine.query_step.query_id for job in jobs}) == 3
    assert all(job.engine.query_step.sql.startswith("select") and job.user == "etl" for job in jobs)


def test_a_revoked_attempt_keeps_the_end_of_its_success():
    (job,) = dags("tez-shuffle-refused", "simple")
    revoked = [attempt for attempt in job.attempts if attempt.revoked]
    assert [(each.short_id, each.host, round(each.duration_s)) for each in revoked] == [
        ("00_000003_0", "worker2.lab.test", 37),
        ("00_000005_0", "worker2.lab.test", 36),
        ("00_000005_1", "worker2.lab.test", 13),
    ]
    assert not any(attempt.speculative for attempt in job.attempts)


def test_duplicates_are_told_from_retries():
    (job,) = dags("tez-slow-node", "proto")
    duplicates = {attempt.short_id: attempt.status for attempt in job.attempts if attempt.speculative}
    assert duplicates == {"00_000003_1": "SUCCEEDED", "00_000004_1": "KILLED", "00_000005_1": "SUCCEEDED"}
    assert not any(attempt.speculative for attempt in dags(SESSION, "proto")[1].attempts)


def test_a_querys_own_settings_beat_its_sessions():
    assert dags(SMALL, "proto")[0].settings.get("tez.runtime.io.sort.mb") == "8"
    assert dags(SMALL, "simple")[0].settings.get("tez.runtime.io.sort.mb") == "100"
    assert len({job.settings.get("hive.query.id") for job in dags(SESSION, "proto")}) == 3


def test_a_session_that_is_cut_short_keeps_its_earlier_dags_whole():
    content = history_txt(SESSION)
    cut = content[: content.index(b'"entity":"attempt_1798523210895_0008_3_02') + 100]
    found = [(job.status, job.partial, job.has_history) for job in jobs_of(cut)]
    assert found == [("SUCCEEDED", False, True), ("FAILED", False, True), ("UNKNOWN", True, False)]


@pytest.mark.parametrize("form", ["simple", "proto"])
def test_a_history_that_is_cut_anywhere_never_passes_for_whole(form):
    content = history_txt(SMALL) if form == "simple" else proto_file(SMALL, "dag_data")
    first = content.index(b"DAG_SUBMITTED") + 5000 if form == "simple" else 2000
    last = content.index(b"DAG_FINISHED") if form == "simple" else len(content) - 1
    for end in random.Random(1).sample(range(first, last), 12):
        (job,) = jobs_of(content[:end])
        assert not job.has_history
        assert job.status in ("UNKNOWN", "RUNNING")


def test_a_lost_event_is_noticed():
    kept = [each for each in records(SMALL) if not each["entity"].endswith("_00_000002_0")]
    assert read(written(kept)).reason == "the history lacks the attempts of 1 task"
    assert jobs_of(written(kept))[0].partial


def test_tasks_stand_in_where_attempts_were_not_logged():
    (job,) = jobs_of(written(each for each in records(SMALL) if not each["entity"].startswith("attempt_")))
    assert [each.gc_s for each in job.attempts] == [each.gc_s for each in dags(SMALL, "simple")[0].attempts]
    assert job.stage("Map 1").typical("duration_s") == pytest.approx(80, abs=3)


def test_an_idle_session_is_shown_only_on_its_own():
    (idle,) = map(str, folder(SMALL).glob("proto/app_data"))
    for inputs, shown in (([idle], ["job_1798523210895_0010"]), ([idle, str(folder(SESSION) / "simple")], [])):
        with Run(inputs) as run:
            assert [job.job_id for job in run.jobs() if not job.stages] == shown


def test_a_dag_split_into_two_files_is_whole():
    header, messages = unpacked(proto_file(SMALL, "dag_data"))
    parts = packed(header, messages[:3]), packed(header, messages[3:])
    assert [read(part).outcome for part in parts] == ["read", "read"]
    (job,) = jobs_of(*parts)
    assert job.has_history
    assert rows(job, "attempts") == rows(dags(SMALL, "proto")[0], "attempts")


@pytest.mark.parametrize("form", UNTIDY)
def test_how_it_was_saved_changes_nothing(form):
    tidy = history_txt(SMALL)
    assert facts(read(UNTIDY[form](tidy.decode()))) == facts(read(tidy))


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda documents: "\n".join(map(json.dumps, documents)),
        lambda documents: "\n".join(json.dumps(each, indent=2) for each in documents),
        lambda documents: written(documents).decode().replace("\x01", "^A"),
        lambda documents: written(documents).decode().replace("\n", "\r"),
        lambda documents: written(documents).decode() * 2,
    ],
    ids=["no separators", "jq", "cat -v", "CR", "twice"],
)
def test_how_it_was_printed_changes_nothing(rewrite):
    assert facts(read(rewrite(records(SMALL)))) == facts(read(history_txt(SMALL)))


def reversed_keys(documents):
    return json.loads(json.dumps(documents), object_pairs_hook=lambda pairs: dict(reversed(pairs)))


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda documents: "\n".join(json.dumps(each, indent=2, sort_keys=True) for each in documents),
        lambda documents: "\n".join(json.dumps(each, separators=(",", ":"), sort_keys=True) for each in documents),
        lambda documents: "\n".join(map(json.dumps, reversed_keys(documents))),
        lambda documents: json.dumps(documents),
        lambda documents: "$ jq -s . history.txt\n" + json.dumps(documents, indent=2),
        lambda documents: json.dumps(documents, indent=4, sort_keys=True).replace("\n", "\r\n"),
        lambda documents: "[" + ",\n".join(map(json.dumps, documents)) + "]",
    ],
    ids=["jq -S", "jq -cS", "reversed", "array", "jq -s", "sorted array", "array of lines"],
)
def test_a_history_that_was_saved_again_as_json_gives_the_same_job(rewrite):
    content = rewrite(records(SMALL))
    (job,), (clean,) = jobs_of(content), dags(SMALL, "simple")
    assert (job.has_history, job.partial) == (True, False)
    for table in ("jobs", "attempts", "tasks", "vertices", "edges", "counters", "conf"):
        assert rows(job, table) == rows(clean, table)
    assert read(content[: content.rindex("TASK_FINISHED")]).outcome == "partial"


def test_tez_0_7_lacks_only_the_times_that_it_did_not_record():
    documents = records(SMALL)
    for document in documents:
        for key in ("creationTime", "allocationTime", "lastDataEvents", "callerId", "callerType", "queueName"):
            document.get("otherinfo", {}).pop(key, None)
    (old,), (new,) = jobs_of(written(documents)), dags(SMALL, "simple")
    assert old.engine.submitter == "hive"
    assert [each.work_s for each in old.attempts] == pytest.approx([each.work_s for each in new.attempts], abs=0.1)


def test_sql_in_another_script_does_not_cost_the_plan():
    """The low bytes of these characters are a quote, a backslash, a line feed and a NUL."""
    documents = records(SMALL)
    plan = next(each for each in documents if kind_of(each) == "DAG_SUBMITTED")["otherinfo"]["dagPlan"]
    plan["dagContext"]["description"] = sql = "select '丢作上一 é' from sales"
    plan["dagInfo"] = json.dumps({"description": sql}, ensure_ascii=False)
    (job,) = jobs_of(written(documents))
    assert (job.has_history, len(job.edges)) == (True, 1)
    assert job.query_text.endswith("é' from sales")


def test_secrets_are_masked():
    documents = records(SESSION)
    documents[0]["otherinfo"]["config"]["javax.jdo.option.ConnectionPassword"] = SECRET
    url = f"jdbc:mysql://db/sales?password={SECRET}"
    for document in documents:
        info = document.get("otherinfo", {})
        if "dagPlan" in info:
            info["dagPlan"] |= {"dagName": url, "dagInfo": json.dumps({"description": f"select '{url}'"})}
        if info.get("diagnostics"):
            info["diagnostics"] += f" {url}"
    told = repr(facts(read(written(documents))))
    assert SECRET not in told
    assert told.count("jdbc:mysql://db/sales") > 10


def test_a_querys_secret_is_masked():
    header, messages = unpacked(proto_file(SMALL, "query_data"))
    stated = b'"hive.tez.java.opts":"-Xmx256m -verbose:gc -XX:+PrintGCDetails'
    changed = [
        each.replace(stated, f'"hive.tez.java.opts":"-Dpassword={SECRET}'.encode().ljust(len(stated)))
        for each in messages
    ]
    (value,) = read(packed(header, changed)).tables.conf.filter(key="hive.tez.java.opts")["value"]
    assert value.startswith("-Dpassword=")
    assert SECRET not in value


@pytest.mark.parametrize(
    "content",
    [
        lambda: history_txt(SMALL)[:100] + b"x" * (limits.RECORD_BYTES + 2 * limits.MIB),
        lambda: packed(unpacked(proto_file(SMALL, "dag_data"))[0], [bytes(limits.RECORD_BYTES + 1)]),
        lambda: packed(unpacked(proto_file(SMALL, "dag_data"))[0], [bytes(limits.RECORD_BYTES - 1)] * 5),
    ],
    ids=["a long line", "one bomb", "many"],
)
def test_an_oversized_event_is_refused(content):
    parsed = read(content())
    assert parsed.outcome == "unreadable"
    assert "limit" in parsed.reason


def test_a_false_length_allocates_nothing():
    header, messages = unpacked(proto_file(SMALL, "dag_data"))
    assert read(packed(header, messages[:9]) + struct.pack(">ii", 2**31 - 1, 0)).outcome == "partial"


@pytest.mark.parametrize("form", ["simple", "proto"])
def test_damage_never_breaks_the_reader(form):
    chance = random.Random(2)
    header, messages = unpacked(proto_file(SMALL, "dag_data"))
    parts = history_txt(SMALL).splitlines(keepends=True)[1:] if form == "simple" else messages
    for _ in range(40):
        damaged = [bytearray(part) for part in parts]
        for part in chance.sample(damaged[1:], 8):
            part[chance.randrange(min(len(part), 400))] = chance.choice(b'0_"x-{\xff')
        content = b"".join(damaged) if form == "simple" else packed(header, damaged)
        assert read(content).outcome in ("read", "partial")
        assert all(job.stages is not None for job in jobs_of(content))


def test_each_file_but_the_queries_says_whose_it_is():
    kinds = ("app_data", "dag_data", "dag_meta", "query_data")
    owners = [identify(source_of(proto_file(SMALL, kind))) for kind in kinds]
    assert owners == [*["job_1798523210895_0010"] * 3, None]
    assert identify(source_of(history_txt(SMALL) + history_txt(SESSION))) is None


def test_counters_decode_alike_quickly_and_in_full():
    blocks = [each["otherinfo"]["counters"] for each in records(SESSION) if "counters" in each.get("otherinfo", {})]
    odd = [{"counterName": name, "counterValue": value} for name, value in (("a", -5), ("b", 0), ("c", 2**62))]
    for block in [*blocks, {"counterGroups": [{"counterGroupName": "g", "counters": odd}]}]:
        assert counters_of(orjson.dumps(block)) == counters_of(block)


@pytest.mark.parametrize("space", [b"\xc2\xa0", b"\xa0"])
def test_a_no_break_space_is_a_space_in_a_vertexs_name(space):
    content = history_txt("tez-healthy")
    (plain,), (spaced,) = jobs_of(content), jobs_of(content.replace(b" ", space))
    assert spaced.tables.vertices["name"].to_list() == plain.tables.vertices["name"].to_list()
    assert spaced.tables.edges.equals(plain.tables.edges)


def test_a_vertex_whose_name_another_took_can_be_named_again():
    dag, first, second = DagRecord("dag_1_0001_1"), "vertex_1_0001_1_00", "vertex_1_0001_1_01"
    for vertex_id, name in [(first, "A"), (second, "B"), (second, "A"), (second, "C"), (first, "D")]:
        dag.vertex(vertex_id, name)
    assert {name: row.vertex_id for name, row in dag.vertices.items()} == {"C": second, "D": first}
