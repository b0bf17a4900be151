"""The `mrdoctor` command. Exit 0: done. Exit 1: the gate failed. Exit 2: could not do what was asked."""

import signal
import sys
import traceback
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from analyzer.cli.output import say
from analyzer.config.spelling import suggestion
from analyzer.errors import MrDoctorError

# Each is the `command` of the module of that name, imported only when it is run or listed.
COMMANDS = ("report", "compare", "whatif", "keys", "fleet", "export", "serve", "explain", "check")

COULD_NOT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:  # a shell is completing the word
                return None
            ctx.fail(f"no command is called {cmd_name!r}: {suggestion(cmd_name, COMMANDS)}")
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # A cancelled CI job unwinds as Ctrl-C does, and so takes its drafts and unpacked archives with it.
        on_term = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            say("interrupted")
            ctx.exit(INTERRUPTED)
        except (MrDoctorError, OSError) as error:
            say(str(error))
            ctx.exit(COULD_NOT)
        except Exception as error:
            if isinstance(error, click.ClickException | click.exceptions.Exit | click.Abort) or sys.flags.dev_mode:
                raise
            say(_bug_report(error))  # Python would exit 1, which says that the gate failed
            ctx.exit(COULD_NOT)
        finally:
            signal.signal(signal.SIGTERM, on_term)


def _bug_report(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"stopped by a bug in mrdoctor, at {Path(place.filename).name}:{place.lineno}: {type(error).__name__}: {error}."
        " PYTHONDEVMODE=1 shows more"
    )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="mrdoctor", prog_name="mrdoctor")
def main() -> None:
    """Find out why a Hadoop MapReduce or Tez job was slow, stuck or dead, and what to change.

    Start with `mrdoctor report INPUT`, where INPUT is whatever you have: a history file, logs, a folder, an archive,
    a job's URL, or `-` to paste a console.

    Exit 0: done. Exit 1: the gate failed. Exit 2: could not do what was asked.
    """
