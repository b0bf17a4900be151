"""What scripts rely on. Adding to it passes; taking away or renaming fails."""

import click
import polars as pl
import pytest

from analyzer.cli.main import main
from tests.cli.running import mrdoctor
from tests.support import recording

SHARED = "--since --until --user --queue --name --state --config --workers --resource-manager --hadoop-user --ca-bundle"
GATE = "--fail-on --baseline --match-by --ignore-cluster --ignore-queue --expect-jobs --require --wait"
FLAGS = {
    "report": f"{SHARED} {GATE} --format -o --output --also --settings-as -v --verbose",
    "export": f"{SHARED} --to --format --spark",
    "compare": f"{SHARED} --format -o --output",
    "whatif": f"{SHARED} --set --format",
    "fleet": f"{SHARED} --format -o --output --spark",
    "serve": f"{SHARED} --host --port --library --allow-host --watch --interval --keep-days",
    "explain": "",
}
CHOICES = [
    ("report", "--format", "text json html markdown junit github"),
    ("report", "--fail-on", "info warning critical"),
    ("report", "--settings-as", "flags xml hive pig"),
    ("export", "--format", "parquet csv"),
    ("compare", "--format", "text json html markdown"),
    ("whatif", "--format", "text json"),
    ("fleet", "--format", "text json html"),
]
TIME = pl.Datetime("ms", "UTC")
TABLES = {
    "jobs": {
        pl.String: "job_id name user queue status engine diagnostics root_cause verdict",
        TIME: "submit_time launch_time finish_time",
        pl.Int64: "total_maps total_reduces",
        pl.Float64: "elapsed_s queue_wait_s gb_hours_used gb_hours_wasted",
        pl.Boolean: "healthy partial uber",
    },
    "tasks": {pl.String: "job_id task_id task_type status successful_attempt_id", TIME: "start_time finish_time"},
    "attempts": {
        pl.String: "job_id task_id attempt_id task_type status host rack container_id locality phase error",
        TIME: "start_time finish_time map_finish_time shuffle_finish_time sort_finish_time",
        pl.Boolean: "speculative revoked",
        pl.Float64: "progress",
    },
    "counters": {pl.String: "job_id attempt_id group name", pl.Int64: "value"},
    "conf": {pl.String: "job_id key value origin"},
    "log_events": {pl.String: "job_id kind host container_id attempt_id text source", TIME: "time", pl.Int64: "line"},
    "findings": {
        pl.String: "job_id rule cause severity confidence owner symptom_of summary hosts attempts evidence next_steps",
        pl.Float64: "seconds_lost gb_hours_wasted",
    },
}


def options_of(command):
    parameters = main.get_command(click.Context(main), command).params
    return {flag: parameter for parameter in parameters for flag in parameter.opts}


@pytest.mark.parametrize("command", FLAGS)
def test_commands_keep_their_flags(command):
    assert set(FLAGS[command].split()) <= options_of(command).keys()


@pytest.mark.parametrize(("command", "flag", "values"), CHOICES)
def test_flags_keep_their_values(command, flag, values):
    assert set(values.split()) <= set(options_of(command)[flag].type.choices)


def test_the_dashboard_keeps_its_address():
    assert [options_of("serve")[flag].default for flag in ("--host", "--port")] == ["127.0.0.1", 8050]


@pytest.mark.parametrize(("flags", "code"), [([], 0), (["--fail-on", "warning"], 1), (["--expect-jobs", "2"], 2)])
def test_exit_codes(flags, code):
    assert mrdoctor("report", *recording("hot-key").glob("*.jhist"), *flags).exit_code == code


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "made if need be"
    for format_name in ("parquet", "csv"):
        result = mrdoctor("export", recording("shuffle-refused"), "--to", folder, "--format", format_name)
        assert (result.exit_code, result.stdout) == (0, "")
    return folder


@pytest.mark.parametrize("table", TABLES)
def test_exported_tables_keep_their_columns_in_both_formats(exported, table):
    parquet, csv = pl.read_parquet(exported / f"{table}.parquet"), pl.read_csv(exported / f"{table}.csv")
    pinned = {name: kind for kind, names in TABLES[table].items() for name in names.split()}
    assert {name: parquet.schema.get(name) for name in pinned} == pinned
    assert (csv.columns, csv.height) == (parquet.columns, parquet.height)
    assert parquet["job_id"].unique().to_list() == ["job_1798226859382_0032"]


def test_a_counter_without_an_attempt_is_the_jobs_total_and_stands_once(exported):
    records = pl.read_parquet(exported / "counters.parquet").filter(name="REDUCE_INPUT_RECORDS")
    total, of_attempts = records.filter(pl.col("attempt_id").is_null()), records.drop_nulls("attempt_id")
    assert total["value"].item() == of_attempts["value"].sum() > 0
