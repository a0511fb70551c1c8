"""The `session-messaging` command."""

import io
import sys
from importlib import import_module

import click

from session_messaging.cli.text import plain
from session_messaging.errors import Refusal

#: Each is a function in the module of its name, imported only when it is used.
_COMMANDS = ("patch", "install", "uninstall", "demo", "doctor", "log", "report", "purge")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name) if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(plain(refusal.text)) from refusal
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
