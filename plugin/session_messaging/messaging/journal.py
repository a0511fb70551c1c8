"""What happened in a session, as its host reports it, becomes message states, hop counts and `turn_ended`."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve, frozen

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Hooks
from session_messaging.values import Ending, MessageId, Session, TurnEnd


@frozen
class PersonWrote:
    at: float


@frozen
class Continued:
    """A job or a sub-agent that the session started has reported. That is no way out of the hop count."""


@frozen
class Read:
    """The message is in the session's durable history."""

    id: MessageId
    at: float
    #: It began the turn, and no person did.
    started: bool = False
    #: It came as a tool's result, which is no hop.
    carried: bool = False


@frozen
class Removed:
    """A person took the message out of the inbox."""

    id: MessageId


@frozen
class Dropped:
    """A turn took the message, then failed before it entered the history."""

    id: MessageId


@frozen
class Ended:
    ending: Ending
    at: float
    text: str = ""


Event = PersonWrote | Continued | Read | Removed | Dropped | Ended


class Journal:
    def __init__(self, hooks: Hooks, directory: Directory, outbox: Outbox) -> None:
        self._hooks, self._directory, self._outbox = hooks, directory, outbox

    def record(self, session: Session, events: Iterable[Event], **facts: Any) -> Session:
        """Inside `Store.write`, in the transaction that also notes how far the host has reported.

        `facts` are further fields of the session to change along the way.
        """
        stored, session = session, evolve(session, **facts) if facts else session
        for event in events:
            match event:
                case PersonWrote():
                    session = evolve(
                        session, person_at=event.at, stopped_at=0, hop=0, last_hop=0, active_at=_latest(session, event)
                    )
                    stored = self._save(stored, session, facts)
                    self._unpark(session)
                case Continued():
                    session = evolve(session, hop=max(session.hop, session.last_hop))
                case Read():
                    session = self._read(session, event)
                case Removed() if not session.archived:  # Archiving empties an inbox too, and has its own news.
                    self._outbox.fail(event.id, "removed", "a person removed it")
                case Dropped():
                    self._outbox.count_attempt(event.id, "its turn ended before the model read it")
                case Ended():
                    if event.ending == "stopped":
                        session = evolve(session, stopped_at=event.at)
                    turn = TurnEnd(session, event.ending, event.at, event.text, tuple(session.reading))
                    after = evolve(session, hop=0, last_hop=session.hop, reading={}, active_at=_latest(session, event))
                    stored = session = self._save(stored, after, facts)
                    self._outbox.stop_awaiting(turn.messages)
                    self._hooks.turn_ended(turn)
        return self._save(stored, session, facts)

    def _read(self, session: Session, event: Read) -> Session:
        message = self._outbox.mark_read(event.id, carried=event.carried)
        if message is None or event.carried:
            return session
        # What was sent before the person wrote is part of the exchange that they have just restarted.
        hop = max(session.hop, message.hop if message.created > session.person_at else 0)
        reading = {**session.reading, message.id: event.started}
        return evolve(session, hop=hop, reading=reading, active_at=_latest(session, event))

    def _unpark(self, sender: Session) -> None:
        """A person's word to a sender lets its mail wake a session that was stopped before."""
        clause = "INDEXED BY messages_unread WHERE settled IS NULL AND state = 'parked' AND sender = ? AND code = ?"
        for message in self._outbox.select(clause, (sender.id, "stopped")):
            self._outbox.requeue(message.id)

    def _save(self, stored: Session, session: Session, facts: Iterable[str]) -> Session:
        names = ("person_at", "stopped_at", "hop", "last_hop", "reading", "active_at", *facts)
        return self._directory.update(stored, **{name: getattr(session, name) for name in names})


def _latest(session: Session, event: PersonWrote | Read | Ended) -> float:
    return max(session.active_at, event.at)
