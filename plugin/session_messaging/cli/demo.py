"""`session-messaging demo`."""

import signal
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from session_messaging.testing import DshRig


@click.command()
@click.option("--embedded", is_flag=True, help="Run in this process, with no DSH.")
@click.option("--team", is_flag=True, help="Watch a lead give three new sessions a task each.")
@click.option("--web", is_flag=True, help="Then leave it open in DSH's page, until Ctrl-C.")
@click.option("--no-open", is_flag=True, help="With --web: print the page's address, and start no browser.")
def demo(embedded: bool, team: bool, web: bool, no_open: bool) -> None:
    """Watch sessions work together, with a scripted model and no key."""
    from session_messaging.cli import story, team_story
    from session_messaging.testing import DshRig, EmbeddedRig

    if embedded and web:
        raise click.UsageError("The page is DSH's, so --web cannot go with --embedded.")
    for ending in signal.Signals.__members__.keys() & {"SIGTERM", "SIGHUP"}:  # DSH must not be left behind.
        signal.signal(signal.Signals[ending], signal.default_int_handler)
    rows, play = (team_story.ROWS, team_story.play) if team else (None, story.play)
    with (
        tempfile.TemporaryDirectory(prefix="demo-") as home,
        EmbeddedRig(Path(home), rows) if embedded else DshRig(Path(home), rows, installed=True) as rig,
    ):
        play(rig, "this Python process" if embedded else "real DeepSeek Harness")
        if web and isinstance(rig, DshRig):
            _stay(rig, no_open)


def _stay(rig: "DshRig", no_open: bool) -> None:
    from session_messaging.cli.chat import chat

    rig.model.script = chat
    with suppress(KeyboardInterrupt):
        click.echo(
            f"\nThe demo is open at {rig.dsh.url}\nType in any session. Ctrl-C ends it and deletes its sessions."
        )
        if not no_open:
            click.launch(rig.dsh.url)
        rig.dsh.process.wait()
