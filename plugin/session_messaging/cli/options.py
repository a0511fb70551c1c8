"""What the commands that look into a DSH home share."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from session_messaging.errors import Refusal
from session_messaging.store import FOLDER, Store
from session_messaging.store.database import FILE

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="DSH_HOME",
    default="~/.dsh",
    callback=lambda _context, _option, home: home.expanduser().absolute(),
    help="DSH's home, or the home given to Embedded. Default: $DSH_HOME, else ~/.dsh.",
)
profile_option = click.option("--profile", default="web", show_default=True, help="The DSH profile.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


@contextmanager
def existing_store(home: Path) -> Iterator[Store]:
    """The store of `home`, which a command never creates."""
    if not (home / FOLDER / FILE).exists():
        raise Refusal("no_store", f"There is no message store in {home}. Give the right folder with --home.")
    with closing(Store(home / FOLDER)) as store:
        yield store
