"""`session-messaging report`."""

from pathlib import Path

import click

from session_messaging.api import Clock, Refusal
from session_messaging.commands import existing_store, home_option, json_option, print_json
from session_messaging.features.coordination.counts import KEEP_DAYS, Event, totals

_CAUGHT: dict[Event, str] = {
    "collisions": "claims and file writes refused, because another session held the resource",
    "refutations": "statements that a peer checked and found false",
    "deadlocks": "cycles of sessions waiting for each other",
    "loops": "messages held for going past maxHops",
}


@click.command()
@click.option("--days", type=click.IntRange(1, KEEP_DAYS), default=30, show_default=True, help="How far to look back.")
@home_option
@json_option
def report(days: int, home: Path, as_json: bool) -> None:
    """Set the turns that messages cost against the problems that were caught."""
    with existing_store(home) as store:
        if not store.one("SELECT 1 FROM sqlite_master WHERE name = 'coordination_tally'"):
            raise Refusal(
                "switched_off", "Nothing has been counted.", "Switch on the row session-messaging-coordination."
            )
        counts = totals(store, days, Clock().now())
    caught = sum(counts[event] for event in _CAUGHT)
    if as_json:
        print_json({"days": days, "caught": caught} | counts)
        return
    click.echo(f"In the last {'day' if days == 1 else f'{days} days'}:\n")
    click.echo(f"{'Turns spent':<16}{counts['turns']:>6}  turns that a message or a notice started")
    click.echo(f"{'Problems caught':<16}{caught:>6}")
    for event, meaning in _CAUGHT.items():
        click.echo(f"  {event:<14}{counts[event]:>6}  {meaning}")
