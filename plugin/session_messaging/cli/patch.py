"""`session-messaging patch`."""

import click

from session_messaging.hosts.dsh.bundle import patch_path


@click.command()
def patch() -> None:
    """Print the path of a patch file that loads this installation, for `dsh --patch`."""
    click.echo(patch_path())
