"""The `session-messaging-coordination` row: claims, statuses, verification and decisions."""

from session_messaging.features.coordination.plugin import Coordination

__all__ = ["Coordination"]
