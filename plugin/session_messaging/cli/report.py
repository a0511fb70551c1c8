"""`session-messaging report`."""

from pathlib import Path

import click

from session_messaging.commands import existing_store, home_option, json_option, print_json
from session_messaging.config.rows import with_tables
from session_messaging.exports import Summary
from session_messaging.terminal import plain
from session_messaging.timing import DAY, Clock


@click.command()
@click.option("--days", type=click.IntRange(1, 365), default=30, show_default=True, help="How far to look back.")
@home_option
@json_option
def report(days: int, home: Path, as_json: bool) -> None:
    """Show the turns and tokens that each prompt and each task cost, and the problems that were caught."""
    since = Clock().now() - days * DAY
    with existing_store(home) as store:
        plugins = [plugin for _, plugin in sorted(with_tables(store).items())]
        summaries: list[Summary] = [plugin.summary(store, since) for plugin in plugins if hasattr(plugin, "summary")]
    if as_json:
        print_json({"days": days} | {key: value for summary in summaries for key, value in summary.value.items()})
        return
    heading = f"In the last {'day' if days == 1 else f'{days} days'}:"
    click.echo(plain("\n\n".join([heading, *("\n".join(summary.lines) for summary in summaries if summary.lines)])))
