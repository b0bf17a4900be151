"""Jobs of each submitter, and the advice that they get for some intents."""

from dataclasses import replace

import polars as pl

from analyzer import diagnosis
from analyzer.advice import advise
from analyzer.diagnosis.checks import run_rules
from analyzer.diagnosis.policy import Policy
from analyzer.diagnosis.result import Finding
from analyzer.engines import build_job
from analyzer.frames.joined import JoinedJob
from analyzer.model.remedy import Remedy
from tests.builders import attempt, make_job

MIB = 2**20
OPTS, CONTAINER, SORT = "mapreduce.map.java.opts", "mapreduce.map.memory.mb", "mapreduce.task.io.sort.mb"
REDUCES = "mapreduce.job.reduces"
OLD_API = {"mapred.mapper.new-api": "false"}
SUBMITTERS = {
    "java": {},
    "old-api": OLD_API,
    "streaming": OLD_API | {"stream.map.streamprocessor": "m.py"},
    "hive": OLD_API
    | {
        "hive.exec.plan": "/plan",
        "hive.query.id": "q1",
        "hive.exec.reducers.bytes.per.reducer": 256_000_000,
        "hive.exec.reducers.max": 1009,
        "hive.mapred.reduce.tasks.speculative.execution": "true",
        "hive.input.format": "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat",
        "mapred.input.format.class": "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat",
        "mapreduce.input.fileinputformat.split.maxsize": 256_000_000,
    },
    "pig": {"pig.script.id": "s1"},
    "sqoop": {"mapreduce.job.map.class": "org.apache.sqoop.mapreduce.TextImportMapper"},
    "distcp": {"mapreduce.job.map.class": "org.apache.hadoop.tools.mapred.CopyMapper"},
    "hbase": {
        "mapreduce.job.inputformat.class": "org.apache.hadoop.hbase.mapreduce.TableInputFormat",
        "mapreduce.job.outputformat.class": "org.apache.hadoop.hbase.mapreduce.HFileOutputFormat2",
    },
    "oozie": {"mapred.mapper.class": "org.apache.oozie.action.hadoop.LauncherMapper"},
}
_WHOLE = {"mapreduce.job.dir": "/staging", "mapred.mapper.new-api": "true"}
_WHOLE |= {"mapreduce.client.genericoptionsparser.used": "true"}
_BLANK = {"cause": None, "severity": "warning", "confidence": "likely", "owner": "job", "summary": ""}
_BLANK |= dict.fromkeys(["hosts", "attempts", "evidence", "next_steps", "snippets"], ())
_BLANK |= dict.fromkeys(["seconds_lost", "gb_hours_wasted", "first_seen"])


def job_with(more=None, *, by="java", heap=800, container=1024, sort=100, flags="", reducers=4, **rest):
    """Its maps read 1,000 MB. A setting of None is left out; `final` and `in_code` list keys."""
    final, in_code, peak_mb = rest.pop("final", ()), rest.pop("in_code", ()), rest.pop("peak_mb", 500)
    values = {OPTS: f"-Xmx{heap}m {flags}".strip(), CONTAINER: container, SORT: sort, REDUCES: reducers}
    values = {
        key: value for key, value in (_WHOLE | values | SUBMITTERS[by] | (more or {})).items() if value is not None
    }
    maps = [attempt(f"m{n}", 0, 10, HDFS_BYTES_READ=250e6, PHYSICAL_MEMORY_BYTES=peak_mb * MIB) for n in range(4)]
    job = make_job([*maps, *(attempt(f"r{n}", 10, 20) for n in range(reducers))], settings=values, **rest)
    if not (final or in_code):
        return job
    origins = dict.fromkeys(in_code, "programmatically") | dict.fromkeys(final, "mapred-site.xml")
    conf = job.tables.conf.with_columns(
        final=pl.col("key").is_in(list(final)), origin=pl.col("key").replace_strict(origins, default=None)
    )
    fields = {name: getattr(job, name) for name in JoinedJob.__dataclass_fields__}
    return build_job(JoinedJob(**fields | {"tables": replace(job.tables, conf=conf)}))


def advised(job, *intents):
    """As if each intent were the remedy of a finding, the worst first."""
    findings = [
        Finding(rule=f"rule-{n}", remedy=Remedy((intent,)), worth_curing=True, **_BLANK)
        for n, intent in enumerate(intents)
    ]
    found = diagnosis.diagnose(job, Policy(), list(run_rules(job, Policy())))
    return advise(job, replace(found, findings=tuple(findings)))


def prescribed(job, *intents):
    return advised(job, *intents).prescription


def sizes_after(job, prescription):
    values = {key.removeprefix("oozie.launcher."): value for key, value in prescription.settings.items()}
    jvm = job.engine.knobs.jvm_with("map", values)
    return job.settings.with_values(values).integer(SORT), jvm.heap_mb, jvm.container_mb
