"""The `session-messaging-hapi` row."""

from session_messaging.runtime import Context


class Hapi:
    def __init__(self, context: Context, config: object) -> None:
        self._context = context
