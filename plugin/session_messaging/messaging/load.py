"""How much one session may be sent: the limits on rate and on unread mail."""

import math

from session_messaging.errors import Overloaded
from session_messaging.messaging.config import Config
from session_messaging.store import Store
from session_messaging.timing import MINUTE, recently
from session_messaging.values import Draft


def check_load(store: Store, config: Config, draft: Draft, size: int, now: float) -> None:
    """Refuse `draft`, whose body has `size` bytes, if it is past a limit."""
    # A hold counts only against its own sender, or a session that is always held could shut others out.
    # Those for the allowance count against everyone, because one yes releases them all.
    [(unread, unread_bytes, oldest)] = store.all(
        """SELECT count(*), total(size),
            (SELECT created FROM messages WHERE sender = ?1 AND recipient = ?2 AND created > ?3 AND created < ?4
             AND digest IS NOT NULL ORDER BY created DESC LIMIT 1 OFFSET ?5)
        FROM messages INDEXED BY messages_unread
        WHERE recipient = ?2 AND settled IS NULL AND (state != 'held' OR sender = ?1 OR code = 'allowance')""",
        (draft.sender.id, draft.recipient.id, *recently(now), min(config.max_messages_per_minute, 1 << 62) - 1),
    )
    if oldest is not None:
        raise Overloaded(
            "rate_limited",
            f"You sent {draft.recipient.label} {config.max_messages_per_minute} messages in the last minute.",
            f"Retry in {math.ceil(oldest + MINUTE - now)} s, with one message that says it all.",
        )
    if unread >= config.max_unread:
        raise Overloaded(
            "inbox_full",
            f"{draft.recipient.label} has {unread} unread messages.",
            "It must read some before it can take more.",
        )
    if unread and unread_bytes + size > config.max_unread_bytes:
        raise Overloaded(
            "inbox_full",
            f"{draft.recipient.label} has {unread_bytes:.0f} bytes of unread messages, and this one would"
            f" take it past {config.max_unread_bytes} (maxUnreadBytes).",
            "Send less, such as a file's path, or try later.",
        )
