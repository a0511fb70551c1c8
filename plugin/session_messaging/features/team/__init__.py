"""The `session-messaging-team` row."""

from session_messaging.runtime import Context


class Team:
    def __init__(self, context: Context, config: object) -> None:
        self._context = context
