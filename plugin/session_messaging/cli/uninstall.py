"""`session-messaging uninstall`."""

from pathlib import Path

import click

from session_messaging.commands import home_option, profile_option
from session_messaging.hosts.dsh import installer


@click.command()
@profile_option
@home_option
def uninstall(profile: str, home: Path) -> None:
    """Remove the plugin from a DSH profile. Settings and messages stay."""
    if installer.uninstall(home, profile):
        click.echo(f"Removed from the profile {profile}. Your settings and messages are still in {home}.")
    else:
        click.echo(f"It is not installed in the profile {profile} of {home}.")
