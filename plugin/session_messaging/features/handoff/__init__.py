"""The `session-messaging-handoff` row."""

from session_messaging.runtime import Context


class Handoff:
    def __init__(self, context: Context, config: object) -> None:
        self._context = context
