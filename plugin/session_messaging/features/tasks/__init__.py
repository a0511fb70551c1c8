"""The `session-messaging-tasks` row: work that is queued, reported on and shown on a board."""

from session_messaging.features.tasks.plugin import Tasks

__all__ = ["Tasks"]
