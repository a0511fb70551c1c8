"""`session-messaging purge`."""

import asyncio
import json
import time
from pathlib import Path

import click

from session_messaging.cli.options import existing_store, home_option, json_option, moment, print_json
from session_messaging.features.tasks.records import purge_tasks, select_tasks
from session_messaging.store import Store

#: A running host looks back at recent messages, to count a rate and to know one that arrives twice.
RECENT_SECONDS = 600
_BATCH = 500


@click.command()
@click.option("--older-than", "before", type=moment, default="0s", metavar="WHEN", help="Such as 7d. Default: any age.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
@home_option
def purge(before: float, yes: bool, as_json: bool, home: Path) -> None:
    """Delete messages that were read or failed, and settled tasks. Unread and held messages stay."""
    with existing_store(home) as store:
        if not yes:
            click.confirm(f"Delete settled messages and tasks from {store.path}?", abort=True, err=True)
        if store.one("SELECT 1 FROM processes"):
            before = min(before, time.time() - RECENT_SECONDS)
        counts = asyncio.run(_purge(store, before))
    if as_json:
        print_json(counts)
    else:
        click.echo("Deleted messages: {messages}. Deleted tasks: {tasks}. Messages kept: {kept}.".format_map(counts))


async def _purge(store: Store, before: float) -> dict[str, int]:
    """In small transactions with pauses between, so that a running host can write meanwhile."""
    for pragma in ("foreign_keys = ON", "secure_delete = ON"):
        store.all(f"PRAGMA {pragma}")
    tasks, messages, after = await store.write(purge_tasks, store, before), 0, 0
    batch = f"SELECT max(seq) FROM (SELECT seq FROM messages WHERE seq > ? AND settled < ? LIMIT {_BATCH})"
    while last := store.one(batch, (after, before)):
        messages += await store.write(_delete, store, after, last, before)
        after = last
        await asyncio.sleep(0.01)
    store.all("PRAGMA busy_timeout = 0")
    store.all("PRAGMA wal_checkpoint(TRUNCATE)")
    return {"messages": messages, "tasks": tasks, "kept": store.one("SELECT count(*) FROM messages")}


def _delete(store: Store, after: int, last: int, before: float) -> int:
    """Except those that a turn in progress has read, or an open task rests on: their ends are still to be reported."""
    has_tasks = store.one("SELECT 1 FROM sqlite_master WHERE name = 'tasks'")
    tasks = select_tasks(store, "WHERE settled IS NULL") if has_tasks else []
    needed = [key for task in tasks for key in (task.relay, task.reminder, task.report) if key]
    sql = """DELETE FROM messages WHERE seq > ? AND seq <= ? AND settled < ? AND id NOT IN (
        SELECT value FROM json_each(?)
        UNION SELECT key FROM sessions, json_each(reading) WHERE reading IS NOT NULL) RETURNING 1"""
    return len(store.run(sql, (after, last, before, json.dumps(needed))))
