"""Work that mail started carries on after a restart or a pause has cut it short, or its model request has failed.

A notice wakes the session. The turn that reads it takes the place of the one that ended.
"""

import asyncio
from collections.abc import Sequence

from attrs import evolve

from session_messaging.markers import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.notices import Notices
from session_messaging.messaging.open_requests import OpenRequests
from session_messaging.messaging.outbox import Outbox, new_message_id, notice_id
from session_messaging.messaging.requests import Requests
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import DAY
from session_messaging.values import Capability, Message, MessageId, Session, SessionId, Text, TurnEnd, TurnState

#: This ends work that itself causes the crashes.
MAX_RESUMPTIONS = 3
#: The seconds before each retry of a turn that an outage ended. They add up to nearly four hours.
OUTAGE_PAUSES = (10, 30, 60, 120, 300, 600, *[1800] * 7)
#: The same for any other failure, in a session that has a task or the like in hand.
FAULT_PAUSES = (10, 30, 60)
_TOPIC = "resume"
#: Each is what the model reads, and what a person is shown.
_Reason = tuple[str, Text]
_CARRY_ON = "Carry on with it, and check what was done before you repeat anything."
_TURN_CUT = (
    f"A restart cut your last turn short. {_CARRY_ON}",
    Text("A restart cut the last turn short. Its work carries on.", "上一轮因重启而中断，工作将继续。"),
)
_JOBS_LOST = (
    "A restart ended your background jobs and sub-agents. Carry on with the work that was waiting for them.",
    Text(
        "A restart ended the background jobs and sub-agents. The work carries on.",
        "后台任务和子代理因重启而结束，工作将继续。",
    ),
)
_TURN_FAILED = (
    f"An error ended your last turn. {_CARRY_ON}",
    Text("An error ended the last turn. It is tried again.", "上一轮出错，将自动重试。"),
)
_TURN_PAUSED = (
    f"A person paused all work, which stopped your last turn. {_CARRY_ON}",
    Text(
        "Pause all stopped the last turn. Its work carries on from here.",
        "上一轮因「全部暂停」而停止，工作从这里继续。",
    ),
)


def resumed(turn: TurnState, message: Message, *, started: bool) -> TurnState:
    """`turn` as it reads `message`. If that is the word to carry on, it has read all that the old turn had."""
    if not is_resumption(message):
        return turn
    earlier = {key: started and was_starter for key, was_starter in message.data["reading"].items()}
    return evolve(turn, reading=earlier | dict(turn.reading), attended=turn.attended or message.data["attended"])


def is_resumption(message: Message) -> bool:
    return message.is_notice and message.topic == _TOPIC and message.sender == message.recipient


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
        self._context, self._clock, self._directory, self._outbox = context, context.clock, directory, outbox
        self._notices, self._table, self._requests = notices, table, requests
        self._look_again = asyncio.Event()

    async def run(self) -> None:
        """Start each retry when its time comes."""
        await self._context.mounted()
        await self._context.scheduler.when_due(self._start_retries, self._look_again)

    def next_retry(self, session: SessionId) -> float | None:
        return next((each.wakes_at for each in self._outbox.deferred() if each.recipient == session), None)

    def work_of(self, session: Session) -> MessageId | None:
        """The message that the session's turn is for, if it is for one."""
        if session.turn.cancelled:
            return None
        if starters := self._outbox.starters(session):
            return starters[0].regarding if is_resumption(starters[0]) else starters[0].id
        if session.turn.continued and not session.turn.attended:
            return next((each.message for each in self._table.of(session.id)), None)
        return None

    def after_cut_turn(self, turn: TurnEnd) -> bool:
        """Says whether the turn will carry on."""
        work = self.work_of(turn.session)
        return work is not None and self._resume(turn.session, work, _TURN_CUT, turn.at)

    def after_paused_turn(self, turn: TurnEnd) -> bool:
        """Says whether the turn will carry on. A person may pause it any number of times."""
        work = self.work_of(turn.session)
        if work is None or turn.session.archived:
            return False
        self._notify(turn.session, new_message_id(), work, _TURN_PAUSED, self._clock.now())
        return True

    def after_failed_turn(self, tx: Transaction, turn: TurnEnd, *, outage: bool) -> bool:
        """Says whether the turn will be retried. Until then, any other turn takes up its work."""
        session, work = turn.session, self.work_of(turn.session)
        if work is None or session.turn.attended or not self._may_wake(session, turn.at):
            return False
        pauses, retries = self._pauses(session, outage=outage), self._retries_so_far(turn)
        if retries >= len(pauses):
            return False
        due = self._clock.now() + pauses[retries]
        self._notify(session, new_message_id(), work, _TURN_FAILED, turn.at, retries=retries, wakes_at=due)
        tx.after_commit(self._look_again.set)
        return True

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
        if message.state == "failed" and is_resumption(message) and (session := self._directory.get(message.recipient)):
            cut = session.changed(reading=message.data["reading"])
            requests = [each for each in self._table.of(session.id) if each.since <= message.created]
            self._requests.interrupt(tx, requests)
            self._notices.after_turn(tx, TurnEnd(cut, "interrupted", message.created, "", ()), ())

    @hookimpl
    def store_changed(self) -> None:
        self._look_again.set()

    async def _start_retries(self) -> float | None:
        """Gives the time of the next."""
        deferred = self._outbox.deferred()
        if deferred and deferred[0].wakes_at <= self._clock.now():
            await self._context.store.transact(self._end_deferrals)
            deferred = self._outbox.deferred()
        return deferred[0].wakes_at if deferred else None

    def _end_deferrals(self, tx: Transaction) -> None:
        for notice in self._outbox.deferred():
            if notice.wakes_at <= self._clock.now():
                self._outbox.end_deferral(notice)

    def _pauses(self, session: Session, *, outage: bool) -> Sequence[float]:
        if outage:
            return OUTAGE_PAUSES
        requests = (self._outbox.get(each.message) for each in self._table.of(session.id))
        return FAULT_PAUSES if any(each and each.request == "until_closed" for each in requests) else ()

    def _retries_so_far(self, turn: TurnEnd) -> int:
        """A turn that other mail started before a pause was over does not count."""
        notices = [each for each in map(self._outbox.get, turn.messages) if each and is_resumption(each)]
        counts = [
            each.data["retries"] + (0 if each.delivery == "context" else 1)
            for each in notices
            if "retries" in each.data
        ]
        return max(counts, default=0)

    def _may_wake(self, session: Session, at: float) -> bool:
        return not session.archived and session.can(Capability.WAKE) and self._clock.now() - at <= DAY

    def _resume(self, session: Session, work: MessageId, reason: _Reason, at: float) -> bool:
        keys = (notice_id(work, f"{_TOPIC}{number}") for number in range(1, MAX_RESUMPTIONS + 1))
        key = next((key for key in keys if not self._outbox.get(key)), None)
        if key is None or not self._may_wake(session, at):
            return False
        self._notify(session, key, work, reason, at)
        return True

    def _notify(
        self,
        session: Session,
        key: MessageId,
        work: MessageId,
        reason: _Reason,
        at: float,
        wakes_at: float = 0,
        **more: int,
    ) -> None:
        turn, (text, shown) = session.turn, reason
        self._notices.notify(
            key,
            session.id,
            text,
            shown=shown,
            about=session,
            wake=not wakes_at,
            hop=turn.hop,
            cause=turn.cause,
            at=at,
            regarding=work,
            topic=_TOPIC,
            data={"reading": dict(turn.reading), "attended": turn.attended, **more},
            wakes_at=wakes_at,
        )
