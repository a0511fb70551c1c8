"""What a command of `session-messaging` needs to look into a home. It is public, for the commands of plugins."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

import click

from session_messaging.config.rows import importable
from session_messaging.errors import Refusal, StoreError
from session_messaging.hosts.dsh import tables as dsh_tables
from session_messaging.hosts.embedded import history as embedded_tables
from session_messaging.store import FOLDER, Store
from session_messaging.store.database import FILE
from session_messaging.terminal import plain

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_HOST_STEPS = {"dsh": dsh_tables.STEPS, "embedded": embedded_tables.STEPS}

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


def moment(given: str) -> float:
    """An option's value: an age such as `2h`, or a date and perhaps a time, local unless it names a zone."""
    if age := re.fullmatch(r"(\d{1,9})([smhdw])", given):
        return time.time() - int(age[1]) * _UNITS[age[2]]
    try:
        return datetime.fromisoformat(given).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError("Give an age such as 30m, 2h or 7d, or a time such as 2026-10-01T09:00.") from None


def print_json(value: object) -> None:
    click.echo(plain(json.dumps(value, ensure_ascii=False)).encode())  # UTF-8 on every system.


@contextmanager
def existing_store(home: Path) -> Iterator[Store]:
    """The store of `home`, which a command never creates or upgrades."""
    missing = Refusal("no_store", f"There is no message store in {home}.", "Give the right folder with --home.")
    if not (home / FOLDER / FILE).exists():
        raise missing
    with closing(Store(home / FOLDER)) as store:
        store.all("PRAGMA busy_timeout = 5000")
        if not store.one("SELECT 1 FROM sqlite_master WHERE name = 'messages'"):
            raise missing
        check_versions(store.path, store.all("SELECT owner, version FROM versions"))
        yield store


def check_versions(path: Path, versions: Iterable[tuple[str, int]]) -> None:
    stored = dict(versions)
    steps = _HOST_STEPS | {row: getattr(plugin, "steps", None) for row, plugin in importable(stored).items()}
    for owner, version in stored.items():
        if (known := steps.get(owner)) is not None and version > len(known):
            cause = f"The message store {path} was written by a newer release."
            raise StoreError("store_newer", cause, "Upgrade session-messaging.")
