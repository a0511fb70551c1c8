"""`session-messaging doctor`."""

import click


@click.command()
def doctor() -> None:
    """Not available yet."""
    raise click.ClickException("This command is not available yet.")
