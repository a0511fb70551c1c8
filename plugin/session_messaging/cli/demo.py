"""`session-messaging demo`."""

import tempfile
from pathlib import Path

import click


@click.command()
@click.option("--embedded", is_flag=True, help="Run in this process, with no DSH.")
def demo(embedded: bool) -> None:
    """Watch three sessions work together, with a scripted model and no key."""
    from session_messaging.cli.story import Story
    from session_messaging.testing import DshRig, EmbeddedRig

    with tempfile.TemporaryDirectory(prefix="demo-") as home, (EmbeddedRig if embedded else DshRig)(Path(home)) as rig:
        Story(rig).play("this Python process" if embedded else "real DeepSeek Harness")
