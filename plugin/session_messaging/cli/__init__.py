"""The `session-messaging` command."""

import io
import sys
from importlib import import_module
from importlib.metadata import entry_points

import click

from session_messaging.errors import Problem
from session_messaging.terminal import plain

#: Each is a function in the module of its name, imported only when it is used.
_COMMANDS = ("patch", "install", "uninstall", "demo", "doctor", "log", "report", "purge")
#: The entry points of this group are further commands.
_GROUP = "session_messaging.commands"


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_COMMANDS, *sorted(entry_points(group=_GROUP).names - set(_COMMANDS))]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = None
        if cmd_name in _COMMANDS:
            command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        elif point := next(iter(entry_points(group=_GROUP, name=cmd_name)), None):
            command = point.load()
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            raise click.ClickException(plain(problem.text)) from problem
        except OSError as error:
            if not error.filename:  # Such as a closed pipe, which click ends quietly.
                raise
            text = f"{error.filename}: {error.strerror}. Check its permissions and the free space on its disk."
            raise click.ClickException(text) from error


@click.group(cls=_Commands)
@click.version_option(package_name="session-messaging")
def main() -> None:
    """Let agent sessions find, message and open each other."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding on Windows may have no Chinese.
        sys.stdout.reconfigure(errors="backslashreplace")
