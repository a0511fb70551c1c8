"""`session-messaging log`."""

import click


@click.command()
def log() -> None:
    """Not available yet."""
    raise click.ClickException("This command is not available yet.")
