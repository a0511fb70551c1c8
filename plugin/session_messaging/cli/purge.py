"""`session-messaging purge`."""

import click


@click.command()
def purge() -> None:
    """Not available yet."""
    raise click.ClickException("This command is not available yet.")
