"""The command, run in this process or as users run it."""

import json
import subprocess
import sys

from click.testing import CliRunner

from analyzer.cli.main import main

COMMAND = [sys.executable, "-m", "analyzer.cli"]


def mrdoctor(*arguments, stdin=None):
    result = CliRunner().invoke(main, [str(each) for each in arguments], input=stdin, catch_exceptions=False)
    assert "stopped by a bug" not in result.stderr
    return result


def json_of(*arguments):
    return json.loads(mrdoctor(*arguments, "--format", "json").stdout)


def start(*arguments, under=(), **options):
    """`under` is a command such as `prlimit`. A `preexec_fn` can hang, as this process has threads when it forks."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*under, *COMMAND, *map(str, arguments)], **pipes | options)


def run_apart(*arguments, **options):
    """The exit code, output and errors of the command in a process of its own."""
    with start(*arguments, **options) as process:
        output, errors = process.communicate()
    return process.returncode, output, errors
