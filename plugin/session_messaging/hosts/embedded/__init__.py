"""The application as the host: sessions, inboxes and waking around its own turn function, in its own process."""

from session_messaging.hosts.embedded.app import Embedded
from session_messaging.hosts.embedded.following import Follower
from session_messaging.hosts.embedded.turn import Turn
from session_messaging.hosts.embedded.turn_events import (
    EventsMissed,
    MessagesRead,
    TextWritten,
    ToolCalled,
    ToolReturned,
    TurnEvent,
    TurnFinished,
    TurnStarted,
)

__all__ = [
    "Embedded",
    "EventsMissed",
    "Follower",
    "MessagesRead",
    "TextWritten",
    "ToolCalled",
    "ToolReturned",
    "Turn",
    "TurnEvent",
    "TurnFinished",
    "TurnStarted",
]
