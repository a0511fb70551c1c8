"""`session-messaging install`."""

from pathlib import Path

import click

from session_messaging.commands import home_option, profile_option
from session_messaging.hosts.dsh import installer


@click.command()
@profile_option
@home_option
def install(profile: str, home: Path) -> None:
    """Add this installation to a DSH profile, or upgrade it there."""
    folder = installer.install(home, profile)
    click.echo(f"Installed in {folder}. Start DSH, or restart it: dsh --profile {profile}")
