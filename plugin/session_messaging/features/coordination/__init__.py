"""The `session-messaging-coordination` row."""

from session_messaging.runtime import Context


class Coordination:
    def __init__(self, context: Context, config: object) -> None:
        self._context = context
