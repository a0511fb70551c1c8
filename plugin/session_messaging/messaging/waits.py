"""What a session waits for: the one graph of waits, and the one definition of a session that is finished."""

from collections.abc import Collection

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.values import Capability, Message, Session, SessionId

#: How many of its latest messages may be the question that a session waits to have answered.
_LATEST = 5


def is_in_turn(session: Session) -> bool:
    """It is running, or the end of its last turn is yet to be recorded."""
    return session.is_busy or bool(session.turn.reading)


def is_response(message: Message) -> bool:
    """It answers another message, or gives news of one."""
    return bool(message.answers or message.regarding)


class Waits:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox) -> None:
        self._store, self._hooks, self._directory, self._outbox = context.store, context.hooks, directory, outbox

    def find_cycle(self, waiter: SessionId, awaited: SessionId) -> list[SessionId]:
        """The shortest cycle that `waiter` would close by waiting for `awaited`, from `waiter` on. Empty if none."""
        reached_from = {awaited: waiter}
        frontier = [awaited]
        for session in frontier:
            if session == waiter:
                cycle = []
                while (session := reached_from[session]) != waiter:
                    cycle.append(session)
                return [waiter, *reversed(cycle)]
            for following in self._hooks.declare_waits(session):
                if following not in reached_from:
                    reached_from[following] = session
                    frontier.append(following)
        return []

    def is_finished(self, session: Session, since: float, earlier_waits: Collection[SessionId] = ()) -> bool:
        """Whether a session whose turn is over waits for nothing that it began after `since`.

        One whose host reports no turns is never known to be finished.
        """
        if not session.can(Capability.REPORT_TURNS):
            return False
        if self._has_unread_response(session) or self._may_get_an_answer(session, since):
            return False
        awaited = [key for key in self._hooks.unexplained_waits(session.id) if key not in earlier_waits]
        if any(self._is_working(key, session.id) for key in awaited):
            return False
        return not self._hooks.is_waiting(session, since)

    def _has_unread_response(self, session: Session) -> bool:
        responses = filter(is_response, self._outbox.unread(session.id))
        return any(each.state != "held" and not self._outbox.parking(each, session) for each in responses)

    def _may_get_an_answer(self, session: Session, since: float) -> bool:
        sent = self._outbox.latest_from(session.id, _LATEST)
        return any(message.created >= since and self._may_be_answered(message) for message in sent)

    def _may_be_answered(self, message: Message) -> bool:
        """A plugin follows its own unwatched messages, and speaks for them in `is_waiting`."""
        if not message.watched or message.delivery == "context" or message.state == "failed":
            return False
        if message.answers and (asked := self._outbox.get(message.answers)) and asked.request == "until_reply":
            return False
        reader = self._directory.get(message.recipient)
        if reader is None:
            return False
        if message.state != "read":  # One whose turn waits for the sender would never get to it.
            return not (reader.is_busy and self.find_cycle(message.sender, reader.id))
        if reader.machine:  # Another machine does not say which turn read it.
            return reader.is_busy
        return message.id in reader.turn.reading

    def _is_working(self, awaited: SessionId, waiter: SessionId) -> bool:
        """A wait for a session that is doing nothing, or that waits for the waiter, would never end."""
        session = self._directory.get(awaited)
        if session is None or self.find_cycle(waiter, awaited):
            return False
        has_open_request = self._store.one("SELECT 1 FROM requests WHERE reader = ?", (awaited,))
        return session.is_busy or bool(has_open_request) or self._outbox.will_wake(session)
