"""Phrases that several tools share."""

from collections.abc import Sequence

from session_messaging.errors import Refusal
from session_messaging.messaging import Messaging
from session_messaging.values import Session, SessionId

STRANGER = "a session out of your reach"


def visible(messaging: Messaging, viewer: Session, session: SessionId) -> Session | None:
    """The session, if `viewer` may learn its title and its words."""
    found = messaging.directory.get(session)
    return found if found and messaging.reach.allows(viewer.place, found.place) else None


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def require_text(**arguments: str) -> None:
    for name, text in arguments.items():
        if not text.strip():
            raise Refusal("bad_arguments", f'"{name}" must not be blank. Correct this and call again.')
