"""Keep the store bounded."""

import logging

from session_messaging.errors import StoreError
from session_messaging.messaging.framing import DAY
from session_messaging.messaging.retention import delete_settled
from session_messaging.runtime import Context

KEEP_DAYS = 30
_EVERY_SECONDS = 3600.0

log = logging.getLogger(__name__)


async def prune_forever(context: Context) -> None:
    """Delete what was settled over `KEEP_DAYS` ago."""
    await context.mounted()
    while True:
        started = context.clock.now()
        before = started - KEEP_DAYS * DAY
        try:
            await context.store.write(context.hooks.prune, before)
            await delete_settled(context.store, before)
        except StoreError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("A plugin failed, so old messages were not deleted")
        await context.clock.sleep(min(started + _EVERY_SECONDS - context.clock.now(), _EVERY_SECONDS))
