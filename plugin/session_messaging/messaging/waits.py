"""What a session waits for: the one graph of waits, and the one definition of a session that is finished."""

from collections.abc import Callable, Collection, Iterable

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.open_requests import OpenRequests
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.values import Capability, Message, Session, SessionId, Wait


def is_in_turn(session: Session) -> bool:
    """It is running, or the end of its last turn is yet to be recorded."""
    return session.is_busy or bool(session.turn.reading)


def is_response(message: Message) -> bool:
    """It answers another message, or gives news of one."""
    return bool(message.answers or message.regarding)


def shortest_cycle(
    waiter: SessionId, awaited: SessionId, waits_of: Callable[[SessionId], Iterable[SessionId]]
) -> list[SessionId]:
    reached_from = {awaited: waiter}
    frontier = [awaited]
    for session in frontier:
        if session == waiter:
            cycle = []
            while (session := reached_from[session]) != waiter:
                cycle.append(session)
            return [waiter, *reversed(cycle)]
        for following in waits_of(session):
            if following not in reached_from:
                reached_from[following] = session
                frontier.append(following)
    return []


class Waits:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox, requests: OpenRequests) -> None:
        self._hooks, self._directory, self._outbox, self._requests = context.hooks, directory, outbox, requests

    def find_cycle(self, waiter: SessionId, awaited: SessionId) -> list[SessionId]:
        """The shortest cycle that `waiter` would close by waiting for `awaited`, from `waiter` on. Empty if none."""
        return shortest_cycle(waiter, awaited, self._hooks.declare_waits)

    def graph(self, session: SessionId | None = None) -> dict[SessionId, list[SessionId]]:
        """Whom each session waits for: all that wait, or `session` and those that it waits for, however indirectly."""
        graph: dict[SessionId, list[SessionId]] = {}
        waiters = [session] if session else self._hooks.list_waiters()
        for waiter in waiters:
            if waiter not in graph:
                graph[waiter] = list(dict.fromkeys(self._hooks.declare_waits(waiter)))
                waiters += graph[waiter]
        return graph

    def of(self, session: Session, since: float, earlier_waits: Collection[SessionId] = ()) -> Wait | None:
        """What a session whose turn is over still waits for, of all that it began after `since`. None: it is finished.

        One whose host reports no turns is never known to be finished.
        """
        if not session.can(Capability.REPORT_TURNS) or self._has_unread_response(session):
            return "bounded"
        for_answers = {self._for_answer(message) for message in self._outbox.sent_since(session.id, since)}
        if "bounded" in for_answers:
            return "bounded"
        awaited = [key for key in self._hooks.unexplained_waits(session.id) if key not in earlier_waits]
        for_plugins = self._hooks.is_waiting(session, since)
        if "bounded" in for_plugins or any(self._is_working(key, session.id) for key in awaited):
            return "bounded"
        has_job = session.turn.background_at and session.turn.background_at >= since
        return "open_ended" if has_job or "open_ended" in (*for_answers, *for_plugins) else None

    def is_working_for_others(self, session: Session, sender: SessionId) -> bool:
        if session.turn.attended:
            return True
        in_hand = [*session.turn.reading, *(each.message for each in self._requests.of(session.id))]
        waking = [each for each in self._outbox.unread(session.id) if self._outbox.wakes(each, session)]
        mail = [*filter(None, map(self._outbox.get, in_hand)), *waking]
        asking = [
            each for each in mail if each.request or not (each.is_notice or each.answers or each.delivery == "context")
        ]
        return any(each.sender != sender for each in asking)

    def _has_unread_response(self, session: Session) -> bool:
        responses = filter(is_response, self._outbox.unread(session.id))
        return any(each.wakes_at or self._outbox.wakes(each, session) for each in responses)

    def _for_answer(self, message: Message) -> Wait | None:
        reader = self._directory.get(message.recipient)
        if reader is None or self._is_answer(message):
            return None
        if message.state != "read":
            return self._for_reading(message, reader)
        if reader.machine:  # Another machine does not say which turn read it, and may never send last words.
            if reader.is_busy:
                return "bounded"
            return "open_ended" if message.wants_last_words and not self._outbox.has_heard_back(message) else None
        if message.id in reader.turn.reading:
            return "bounded"
        if request := self._requests.get(message.id):
            return "open_ended" if request.delayed else "bounded"
        return None

    def _for_reading(self, message: Message, reader: Session) -> Wait | None:
        if reader.is_busy and self.find_cycle(message.sender, reader.id):  # Its turn waits for the sender.
            return None
        needs_person = not self._outbox.wakes(message, reader)
        return "open_ended" if needs_person or reader.status == "offline" else "bounded"

    def _is_answer(self, message: Message) -> bool:
        """It answers a request, and asks for nothing in return."""
        asked = self._outbox.get(message.answers) if message.answers and not message.request else None
        return asked is not None and asked.request == "until_reply"

    def _is_working(self, awaited: SessionId, waiter: SessionId) -> bool:
        """A wait for a session that is doing nothing, or that waits for the waiter, would never end."""
        session = self._directory.get(awaited)
        if session is None or self.find_cycle(waiter, awaited):
            return False
        return session.is_busy or bool(self._requests.of(awaited)) or self._outbox.will_wake(session)
