"""`session-messaging purge`."""

import asyncio
import time
from pathlib import Path

import click

from session_messaging.commands import existing_store, home_option, json_option, moment, print_json
from session_messaging.errors import StoreError
from session_messaging.messaging.message_log import count_messages, is_in_use
from session_messaging.messaging.retention import delete_settled
from session_messaging.messaging.search.index import Index
from session_messaging.store import Store
from session_messaging.store.database import LOCK_SECONDS

#: A running host looks back at recent messages, to count a rate and to know one that arrives twice.
RECENT_SECONDS = 600
_POLL_SECONDS = 0.05


@click.command()
@click.option("--older-than", "before", type=moment, default="0s", metavar="WHEN", help="Such as 7d. Default: any age.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
@home_option
def purge(before: float, yes: bool, as_json: bool, home: Path) -> None:
    """Delete messages that were read or failed, settled tasks and the search index. Unread and held messages stay."""
    with existing_store(home) as store:
        if not yes:
            question = f"Delete settled messages and tasks, and the text kept for search, from {store.path}?"
            click.confirm(question, abort=True, err=True)
        counts = asyncio.run(_purge(store, before))
    if as_json:
        print_json(counts)
    else:
        kept = counts.pop("kept")
        deleted = [f"Deleted {name}: {count}." for name, count in counts.items()]
        click.echo(" ".join([*deleted, f"Messages kept: {kept}."]))


async def _purge(store: Store, before: float) -> dict[str, int]:
    store.all("PRAGMA foreign_keys = ON")
    settled_before = min(before, time.time() - RECENT_SECONDS) if is_in_use(store) else before
    deleted = await delete_settled(store, settled_before)
    if (index := Index(store)).exists():
        await store.transact(index.purge, before)
    await _erase(store)
    return {"messages": 0, "tasks": 0, **deleted, "kept": count_messages(store)}


async def _erase(store: Store) -> None:
    """SQLite leaves copies of deleted rows in the file and in its log. So rewrite the file, and empty the log."""
    store.all("VACUUM")
    store.all("PRAGMA busy_timeout = 0")  # A checkpoint that waits for a reader would hold up every writer.
    deadline = time.monotonic() + LOCK_SECONDS
    while store.one("PRAGMA wal_checkpoint(TRUNCATE)"):
        if time.monotonic() > deadline:
            cause = f"Another program is reading {store.path}, so the deleted text is still in its files."
            raise StoreError("store_locked", cause, "Close that program, then purge again.")
        await asyncio.sleep(_POLL_SECONDS)
