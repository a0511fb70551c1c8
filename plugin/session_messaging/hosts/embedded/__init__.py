"""The application as the host: sessions, inboxes and waking around its own turn function, in its own process."""

from session_messaging.hosts.embedded.app import Embedded
from session_messaging.hosts.embedded.turn import Turn

__all__ = ["Embedded", "Turn"]
