import json
import socket

import pytest
from click.testing import CliRunner

from analyzer.cli.main import main
from analyzer.sources.remote import client
from tests.remote.servers import Server


@pytest.fixture(autouse=True)
def no_cluster_of_this_machine(monkeypatch):
    for name in ("HADOOP_CONF_DIR", "TEZ_CONF_DIR", "KRB5_CLIENT_KTNAME", "HADOOP_USER_NAME", "REQUESTS_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("KRB5CCNAME", "MEMORY:none")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(client, "PAUSES_S", (0, 0))


@pytest.fixture
def serve():
    started = []

    def start(*arguments, **options):
        started.append(Server(*arguments, **options))
        return started[-1]

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def dead_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def report(tmp_path):
    """Runs `mrdoctor report`. The result's `jobs` and `inputs` are those of its JSON, if it wrote any."""

    def run(*arguments, settings="", format_name="json"):
        config = tmp_path / "mrdoctor.toml"
        config.write_text(f"[cluster]\nsample_s = 0.001\n{settings}")
        command = ["report", "--format", format_name, "--config", config, *arguments]
        result = CliRunner().invoke(main, list(map(str, command)), catch_exceptions=False)
        document = json.loads(result.stdout) if format_name == "json" and result.stdout else {}
        result.jobs, result.inputs = document.get("jobs", []), document.get("inputs", [])
        return result

    return run
