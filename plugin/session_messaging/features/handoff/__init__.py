"""The `session-messaging-handoff` row: read another session, hand it work, or ask it and wait."""

from session_messaging.features.handoff.plugin import Handoff

__all__ = ["Handoff"]
