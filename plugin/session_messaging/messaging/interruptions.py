"""Work that mail started, and that a crash or a quit cut short, carries on after the restart.

A notice wakes the session. The turn that reads it takes the place of the one that was cut short.
"""

from attrs import evolve

from session_messaging.markers import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.notices import Notices
from session_messaging.messaging.open_requests import OpenRequests
from session_messaging.messaging.outbox import Outbox, notice_id
from session_messaging.messaging.requests import Requests
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import DAY
from session_messaging.values import Capability, Message, MessageId, Session, TurnEnd, TurnState

#: This ends work that itself causes the crashes.
MAX_RESUMPTIONS = 3
_TOPIC = "resume"
_TURN_CUT = "A restart cut your last turn short. Carry on with it, and check what was done before you repeat anything."
_JOBS_LOST = "A restart ended your background jobs and sub-agents. Carry on with the work that was waiting for them."


def resumed(turn: TurnState, message: Message, *, started: bool) -> TurnState:
    """`turn` as it reads `message`. If that is the word to carry on, it has read all that the old turn had."""
    if not _is_resumption(message):
        return turn
    earlier = {key: started and was_starter for key, was_starter in message.data["reading"].items()}
    return evolve(turn, reading=earlier | dict(turn.reading), attended=turn.attended or message.data["attended"])


class Interruptions:
    def __init__(
        self,
        context: Context,
        directory: Directory,
        outbox: Outbox,
        notices: Notices,
        table: OpenRequests,
        requests: Requests,
    ) -> None:
        self._clock, self._directory, self._outbox = context.clock, directory, outbox
        self._notices, self._table, self._requests = notices, table, requests

    def after_cut_turn(self, turn: TurnEnd) -> bool:
        """Says whether the turn will carry on."""
        work = self._work_of(turn.session)
        return work is not None and self._resume(turn.session, work, _TURN_CUT, turn.at)

    def after_lost_jobs(self, tx: Transaction, session: Session) -> None:
        """`session` is as it was while it had them."""
        waiting = [each for each in self._table.of(session.id) if each.since <= session.turn.background_at]
        if waiting:
            first = waiting[0]
            as_before = session.changed(cause=first.cause, hop=session.turn.last_hop)
            if not self._resume(as_before, first.message, _JOBS_LOST, first.at):
                self._requests.interrupt(tx, waiting)

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        """If the word to carry on is never read, as when the session is archived, the senders are told after all."""
        if (
            message.state == "failed"
            and _is_resumption(message)
            and (session := self._directory.get(message.recipient))
        ):
            cut = session.changed(reading=message.data["reading"])
            requests = [each for each in self._table.of(session.id) if each.since <= message.created]
            self._requests.interrupt(tx, requests)
            self._notices.after_turn(tx, TurnEnd(cut, "interrupted", message.created, "", ()), ())

    def _work_of(self, session: Session) -> MessageId | None:
        """The message that the session's turn is for, if it is for one."""
        if starters := self._outbox.starters(session):
            return starters[0].regarding if _is_resumption(starters[0]) else starters[0].id
        if session.turn.continued and not session.turn.attended:
            return next((each.message for each in self._table.of(session.id)), None)
        return None

    def _resume(self, session: Session, work: MessageId, text: str, at: float) -> bool:
        if session.archived or not session.can(Capability.WAKE) or self._clock.now() - at > DAY:
            return False
        keys = (notice_id(work, f"{_TOPIC}{number}") for number in range(1, MAX_RESUMPTIONS + 1))
        if (key := next((key for key in keys if not self._outbox.get(key)), None)) is None:
            return False
        turn = session.turn
        self._notices.notify(
            key,
            session.id,
            text,
            about=session,
            hop=turn.hop,
            cause=turn.cause,
            at=at,
            regarding=work,
            topic=_TOPIC,
            data={"reading": dict(turn.reading), "attended": turn.attended},
        )
        return True


def _is_resumption(message: Message) -> bool:
    return message.is_notice and message.topic == _TOPIC and message.sender == message.recipient
