"""What happened in a session, as its host reports it, becomes message states, causes, hop counts and `turn_ended`."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve, frozen

from session_messaging.messaging.causes import Causes, new_cause
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.values import NO_CAUSE, Ending, MessageId, Session, TurnEnd


@frozen
class PersonWrote:
    at: float


@frozen
class Continued:
    """A job or a sub-agent that the session started has reported. That is no way out of the hop count."""


@frozen
class FollowUpSet:
    """The turn set a reminder or a goal, which will start later turns."""

    id: str
    reminder: bool


@frozen
class Woken:
    """A turn began with no word from a person. Unless mail started it, it goes on with earlier work."""

    #: The reminders or the goal that started it, if any did.
    follow_ups: tuple[str, ...] = ()
    reminder: bool = False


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
    tokens: int = 0


Event = PersonWrote | Continued | FollowUpSet | Woken | Read | Removed | Dropped | Ended


_RECORDED = (
    *("person_at", "stopped_at", "active_at", "reading", "attended", "unconfirmed"),
    *("cause", "hop", "last_cause", "last_hop"),
)


class Journal:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox, causes: Causes) -> None:
        self._hooks, self._clock = context.hooks, context.clock
        self._directory, self._outbox, self._causes = directory, outbox, causes

    def record(self, session: Session, events: Iterable[Event], **facts: Any) -> Session:
        """Inside `Store.write`, in the transaction that also notes how far the host has reported.

        `facts` are further fields of the session to change along the way.
        """
        stored, session = session, evolve(session, **facts) if facts else session
        for event in events:
            match event:
                case PersonWrote():
                    stored = session = self._save(stored, _prompted(session, event), facts)
                    self._outbox.restart_hops(session.id)
                    self._unpark(session)
                case Continued():
                    session = evolve(session, hop=max(session.hop, session.last_hop))
                case FollowUpSet():
                    self._note_follow_up(session, event)
                case Woken() if not session.cause:
                    session = self._go_on(session, event)
                case Read():
                    session = self._read(session, event)
                case Removed() if not session.archived:  # Archiving empties an inbox too, and has its own news.
                    self._outbox.fail(event.id, "removed", "a person removed it")
                case Dropped():
                    self._outbox.count_attempt(event.id, "its turn ended before the model read it")
                case Ended():
                    session = self._end(session, event)
                    turn = TurnEnd(session, event.ending, event.at, event.text, tuple(session.reading))
                    stored = session = self._save(stored, _between_turns(session), facts)
                    self._outbox.stop_awaiting(turn.messages)
                    self._hooks.turn_ended(turn)
        return self._save(stored, session, facts)

    def _read(self, session: Session, event: Read) -> Session:
        message = self._outbox.mark_read(event.id, carried=event.carried)
        if message is None or event.carried:
            return session
        cause = session.cause
        if event.started and not cause and not self._outbox.parking(message, session):
            cause = message.cause
            self._causes.count_turn(cause)
        hop, reading = max(session.hop, message.hop), {**session.reading, message.id: event.started}
        return evolve(session, cause=cause, hop=hop, reading=reading, active_at=_latest(session, event))

    def _note_follow_up(self, session: Session, event: FollowUpSet) -> None:
        """A reminder that a person asked for is not recorded, so it starts afresh each time that it fires."""
        if event.reminder and session.attended and session.hop == 0:
            self._causes.forget_follow_up(event.id)
        else:  # Outside a turn, a person has set a goal.
            self._causes.note_follow_up(event.id, session.cause or new_cause(), session.hop)

    def _go_on(self, session: Session, event: Woken) -> Session:
        if found := self._causes.follow_up(event.follow_ups):
            cause, hop = found
        elif event.reminder or not session.last_cause:
            cause, hop = new_cause(), 0
        else:
            cause, hop = session.last_cause, session.last_hop
        self._causes.count_turn(cause, unless_in=session.id)  # Where the person wrote, it is their own work.
        return evolve(session, cause=cause, hop=max(session.hop, hop))

    def _end(self, session: Session, event: Ended) -> Session:
        if event.tokens:
            self._causes.count_tokens(session.cause, event.tokens)
        if event.ending == "stopped":
            self._directory.predate_prompts(event.at, self._clock.now())
            session = evolve(session, stopped_at=event.at)
        unconfirmed = None
        if event.ending == "interrupted":
            last = self._outbox.last_sent(session.id)
            unconfirmed = last.id if last and last.cause == session.cause else session.unconfirmed
        return evolve(session, unconfirmed=unconfirmed, active_at=_latest(session, event))

    def _unpark(self, sender: Session) -> None:
        """A person's word to a sender lets its mail wake a session that was stopped before."""
        clause = "INDEXED BY messages_unread WHERE settled IS NULL AND state = 'parked' AND sender = ? AND code = ?"
        for message in self._outbox.select(clause, (sender.id, "stopped")):
            self._outbox.requeue(message.id)

    def _save(self, stored: Session, session: Session, facts: Iterable[str]) -> Session:
        return self._directory.update(stored, **{name: getattr(session, name) for name in (*_RECORDED, *facts)})


def _prompted(session: Session, event: PersonWrote) -> Session:
    """A person's word is a new cause, and ends a Stop."""
    afresh = evolve(session, cause=new_cause(), hop=0, last_hop=0, attended=True)
    return evolve(afresh, person_at=event.at, stopped_at=0, active_at=_latest(session, event))


def _between_turns(session: Session) -> Session:
    last_cause = session.cause or session.last_cause
    return evolve(
        session, cause=NO_CAUSE, hop=0, last_cause=last_cause, last_hop=session.hop, reading={}, attended=False
    )


def _latest(session: Session, event: PersonWrote | Read | Ended) -> float:
    return max(session.active_at, event.at)
