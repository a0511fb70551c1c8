"""A session that was refused a resource waits for those who hold it."""

from session_messaging.api import Messaging, Session, SessionId, Wait, hookimpl
from session_messaging.features.coordination.claims import Claims


class ClaimWaits:
    def __init__(self, messaging: Messaging, claims: Claims) -> None:
        self._messaging, self._claims = messaging, claims

    @hookimpl
    def declare_waits(self, session: SessionId) -> list[SessionId]:
        return self._claims.awaited_by(session, since=0)

    @hookimpl
    def list_waiters(self) -> list[SessionId]:
        return [waiter for waiter, _ in self._claims.wanted()]

    @hookimpl
    def is_waiting(self, session: Session, since: float) -> Wait | None:
        """Open-ended, because it may have done without the resource. In a deadlock, waiting would not help."""
        holders = self._claims.awaited_by(session.id, since)
        return "open_ended" if any(not self._messaging.find_cycle(session.id, holder) for holder in holders) else None
