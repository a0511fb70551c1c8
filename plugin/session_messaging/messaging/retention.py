"""What is deleted and what is kept, for the hourly pruning and for `session-messaging purge` alike.

It needs only a store. A plugin with tables takes part, even while its row is off, through two static methods of its
class, `delete_settled(tx, before)` and `needed_messages(tx)`.
"""

import asyncio
import json
import logging
from collections import Counter
from collections.abc import Iterable

from session_messaging.config.rows import with_tables
from session_messaging.errors import StoreError
from session_messaging.runtime import Context
from session_messaging.store import Store, Transaction
from session_messaging.timing import DAY

KEEP_DAYS = 30
_BATCH = 500
#: Between two batches, so that another process can write.
_PAUSE_SECONDS = 0.01

log = logging.getLogger(__name__)


async def prune(context: Context) -> None:
    """Delete what was settled over `KEEP_DAYS` ago."""
    before = context.clock.now() - KEEP_DAYS * DAY
    try:
        await context.store.transact(context.hooks.prune, before)
        await delete_settled(context.store, before)
    except StoreError:
        raise
    except Exception:
        log.exception("A plugin failed, so old messages were not deleted")


async def delete_settled(store: Store, before: float) -> Counter[str]:
    """Delete what was settled before this time and is no longer needed. Says how many of each sort were deleted."""
    plugins = with_tables(store).values()
    deleted: Counter[str] = Counter()
    for plugin in plugins:
        if delete := getattr(plugin, "delete_settled", None):
            deleted.update(await store.transact(delete, before))
    after = 0
    while last := _end_of_batch(store, after, before):
        deleted["messages"] += await store.transact(_delete_messages, plugins, after, last, before)
        after = last
        await asyncio.sleep(_PAUSE_SECONDS)
    return deleted


def _end_of_batch(store: Store, after: int, before: float) -> int | None:
    """Oldest first, and only as far as messages are old: the rest of the table is never read."""
    sql = "SELECT seq, created < ?1 OR settled < ?1 FROM messages WHERE seq > ?2 ORDER BY seq LIMIT ?3"
    batch = store.all(sql, (before, after, _BATCH))
    return batch[-1][0] if any(old for _, old in batch) else None


def _delete_messages(tx: Transaction, plugins: Iterable[type], after: int, last: int, before: float) -> int:
    """Except open requests, those that a plugin needs, and those that a turn in progress has read."""
    needed: list[str] = []
    if tx.run("SELECT 1 FROM sqlite_master WHERE name = 'requests'"):  # `purge` does not upgrade a store.
        needed += [key for (key,) in tx.run("SELECT message FROM requests")]
    for plugin in plugins:
        if needs := getattr(plugin, "needed_messages", None):
            needed += needs(tx)
    sql = """DELETE FROM messages WHERE seq > ? AND seq <= ? AND settled < ? AND id NOT IN (
        SELECT value FROM json_each(?)
        UNION SELECT key FROM sessions, json_each(reading) WHERE reading IS NOT NULL) RETURNING 1"""
    return len(tx.run(sql, (after, last, before, json.dumps(needed))))
