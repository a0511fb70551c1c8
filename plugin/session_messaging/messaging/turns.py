"""What happened in a session, as its host reports it, becomes message states, causes, hop counts and `turn_ended`."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve

from session_messaging.events import (
    Continued,
    Dropped,
    Edited,
    Ended,
    Event,
    FollowUpSet,
    PersonWrote,
    Read,
    Reloaded,
    Removed,
    Woken,
)
from session_messaging.messaging.causes import Causes, new_cause
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.interruptions import Interruptions, resumed
from session_messaging.messaging.notices import Notices
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.requests import Requests
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Attention, Capability, Message, Session, TurnEnd, TurnState


class TurnRecorder:
    def __init__(
        self,
        context: Context,
        directory: Directory,
        outbox: Outbox,
        causes: Causes,
        notices: Notices,
        requests: Requests,
        interruptions: Interruptions,
    ) -> None:
        self._hooks, self._clock = context.hooks, context.clock
        self._directory, self._outbox, self._causes = directory, outbox, causes
        self._notices, self._requests, self._interruptions = notices, requests, interruptions

    def record(self, tx: Transaction, session: Session, events: Iterable[Event], **facts: Any) -> Session:
        """`facts` are further fields of the session to change along the way."""
        stored = session
        if facts:
            session = session.changed(**facts)
        for event in events:
            match event:
                case PersonWrote():
                    stored = session = self._directory.save(stored, _prompted(session, event))
                    self._outbox.restart_hops(session.id)
                    self._unpark(session)
                case Continued():
                    session = session.changed(hop=max(session.turn.hop, session.turn.last_hop), continued=True)
                case FollowUpSet():
                    self._note_follow_up(tx, session, event)
                case Woken() if not session.turn.cause:
                    session = self._go_on(tx, session, event)
                case Read():
                    session = self._read(tx, session, event)
                case Removed() if not session.archived:  # Archiving empties an inbox too, and has its own news.
                    self._outbox.remove(event.id)
                case Edited():
                    self._outbox.note_edit(event.id, event.body)
                case Dropped():
                    self._outbox.count_attempt(event.id, "its turn ended before the model read it")
                case Ended():
                    session = self._end(tx, session, event)
                    read = tuple(session.turn.reading)
                    turn = TurnEnd(session, event.ending, event.at, event.text, read, event.background, event.tokens)
                    stored = session = self._directory.save(stored, _between_turns(session, event))
                    self._after_turn(tx, turn, event)
                case Reloaded() if session.turn.background_at and not session.turn.cause:  # Not in a turn.
                    with_jobs = session
                    stored = session = self._directory.save(stored, session.changed(background_at=0))
                    self._interruptions.after_lost_jobs(tx, with_jobs)
        return self._directory.save(stored, session)

    def _read(self, tx: Transaction, session: Session, event: Read) -> Session:
        message = self._outbox.mark_read(event.id, carried=event.carried)
        if message is None or event.carried:
            return session
        if not session.can(Capability.REPORT_TURNS):
            return self._read_without_turns(tx, session, message, event)
        turn = resumed(session.turn, message, started=event.started)
        cause = turn.cause
        if event.started and not cause and not self._outbox.parking(message, session):
            cause = message.cause
            self._causes.count_turn(tx, cause)
        elif self._causes.is_exempt_from_hops(message):  # Otherwise nothing would stop two turns that never end.
            self._causes.count_turn(tx, message.cause)
        if message.request:
            self._requests.open(tx, message, event.at, cause)
        reading = {**turn.reading, message.id: event.started}
        turn = evolve(turn, cause=cause, hop=max(turn.hop, message.hop), reading=reading)
        return evolve(session, turn=turn, active_at=_latest(session, event))

    def _read_without_turns(self, tx: Transaction, session: Session, message: Message, event: Read) -> Session:
        """Each message counts as a turn, and what the session sends next descends from it. So loops still stop."""
        if message.delivery != "context":
            self._causes.count_turn(tx, message.cause)
        if message.request:
            self._requests.open(tx, message, event.at, message.cause)
        return session.changed(cause=message.cause, hop=message.hop, active_at=_latest(session, event))

    def _note_follow_up(self, tx: Transaction, session: Session, event: FollowUpSet) -> None:
        """A reminder that a person asked for is not recorded, so it starts afresh each time that it fires."""
        turn = session.turn
        if event.reminder and turn.attended and turn.hop == 0:
            self._causes.forget_follow_up(tx, event.id)
        else:  # Outside a turn, a person has set a goal.
            self._causes.note_follow_up(tx, event.id, turn.cause or new_cause(), turn.hop)

    def _go_on(self, tx: Transaction, session: Session, event: Woken) -> Session:
        turn = session.turn
        if found := self._causes.follow_up(tx, event.follow_ups):
            cause, hop = found
        elif event.reminder or not turn.last_cause:
            cause, hop = new_cause(), 0
        else:
            cause, hop = turn.last_cause, turn.last_hop
        self._causes.count_turn(tx, cause, unless_in=session.id)  # Where the person wrote, it is their own work.
        return session.changed(cause=cause, hop=max(turn.hop, hop))

    def _end(self, tx: Transaction, session: Session, event: Ended) -> Session:
        if event.tokens:
            self._causes.count_tokens(tx, session.turn.cause, event.tokens)
        if event.ending == "stopped":
            self._directory.predate_prompts(event.at, self._clock.now())
            session = session.changed(stopped_at=event.at)
        unconfirmed = None
        if event.ending == "interrupted":
            last = self._outbox.last_sent(session.id)
            unconfirmed = last.id if last and last.cause == session.turn.cause else session.turn.unconfirmed
        if unconfirmed != session.turn.unconfirmed:
            session = session.changed(unconfirmed=unconfirmed)
        return session

    def _after_turn(self, tx: Transaction, turn: TurnEnd, event: Ended) -> None:
        self._hooks.turn_ended(tx, turn)
        is_paused = turn.session.turn.paused and event.ending == "interrupted"
        if is_paused and self._interruptions.after_paused_turn(turn):
            return
        if event.cut_short and self._interruptions.after_cut_turn(turn):
            return
        if event.ending == "failed" and self._interruptions.after_failed_turn(tx, turn, outage=event.outage):
            return
        self._outbox.stop_awaiting(turn.messages)
        told = self._requests.after_turn(tx, turn)
        self._notices.after_turn(tx, turn, told)

    def _unpark(self, sender: Session) -> None:
        """A person's word to a sender lets its mail wake a session that was stopped before."""
        for message in self._outbox.parked_by_stop(sender.id):
            self._outbox.requeue(message.id)


def _prompted(session: Session, event: PersonWrote) -> Session:
    """A person's word is a new cause, and ends a Stop."""
    afresh = session.changed(cause=new_cause(), hop=0, last_hop=0, attended=True)
    return afresh.changed(attention=Attention(person_at=event.at), active_at=_latest(session, event))


def _between_turns(session: Session, event: Ended) -> Session:
    ended = session.turn
    turn = TurnState(
        last_cause=ended.cause or ended.last_cause,
        last_hop=ended.hop,
        background_at=max(event.background, default=0),
        cancel_since=ended.cancel_since,
        unconfirmed=ended.unconfirmed,
    )
    return evolve(session, turn=turn, active_at=_latest(session, event))


def _latest(session: Session, event: PersonWrote | Read | Ended) -> float:
    return max(session.active_at, event.at)
