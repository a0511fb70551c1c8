"""The `session-messaging-nats` row."""

from session_messaging.runtime import Context


class Nats:
    def __init__(self, context: Context, config: object) -> None:
        self._context = context
