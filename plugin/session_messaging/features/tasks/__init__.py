"""The `session-messaging-tasks` row."""

from session_messaging.runtime import Context


class Tasks:
    def __init__(self, context: Context, config: object) -> None:
        self._context = context
