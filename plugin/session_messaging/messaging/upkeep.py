"""Keep the store bounded."""

import logging

from session_messaging.errors import StoreError
from session_messaging.messaging.framing import DAY
from session_messaging.runtime import Context

KEEP_DAYS = 30
_EVERY_SECONDS = 3600.0
_BATCH = 500

log = logging.getLogger(__name__)


async def prune_forever(context: Context) -> None:
    """Delete what was settled over `KEEP_DAYS` ago, in batches small enough not to hold up a send."""
    store = context.store
    await context.mounted()
    while True:
        before, after = context.clock.now() - KEEP_DAYS * DAY, 0
        try:
            await store.write(context.hooks.prune, before)
            # Oldest first, and only as far as messages are old: the rest of the table is never read.
            while batch := store.all("SELECT seq, created FROM messages WHERE seq > ? LIMIT ?", (after, _BATCH)):
                if all(created >= before for _, created in batch):
                    break
                sql = "DELETE FROM messages WHERE seq BETWEEN ? AND ? AND settled < ?"
                await store.write(store.run, sql, (after, after := batch[-1][0], before))
        except StoreError as error:
            log.warning("%s", error)
        await context.clock.sleep(_EVERY_SECONDS)
