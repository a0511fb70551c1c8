"""The main row: the directory, the outbox and its guards, and the three tools."""

from session_messaging.messaging.plugin import Address, Messaging
from session_messaging.messaging.receipts import Receipt

__all__ = ["Address", "Messaging", "Receipt"]
