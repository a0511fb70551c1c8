"""The `session-messaging-hapi` row: HAPI's peer tools, over a HAPI hub or over local sessions."""

from session_messaging.remote.hapi.plugin import Hapi

__all__ = ["Hapi"]
