"""The asker's side of `session_ask`: send the question, wait for its answer, and never close a cycle of waits."""

import asyncio
import secrets

from session_messaging.errors import Refusal
from session_messaging.features.handoff.answering import ASK, NO_ANSWER
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging, Receipt
from session_messaging.messaging.hints import Hint
from session_messaging.messaging.waits import find_cycle
from session_messaging.runtime import Context
from session_messaging.values import Draft, Message, Result, Session, SessionId

_LATER = "Any answer arrives as a message, so do not wait or poll."


class Asking:
    def __init__(self, context: Context, messaging: Messaging) -> None:
        self._context, self._store, self._messaging = context, context.store, messaging

    async def ask(self, caller: Session, recipient: Session, question: str, seconds: int) -> Result:
        clock, store = self._context.clock, self._store
        call, until, arrived = secrets.token_hex(8), clock.now() + seconds, asyncio.Event()
        ask: Message | None = None
        with self._messaging.courier.expect(caller.id, lambda message: _settles(ask, message)) as arrival:
            arrival.add_done_callback(lambda _: arrived.set())
            try:
                draft = Draft(caller, recipient, question, kind=ASK, hint=Hint.ASK, reply="awaited")
                ask, repeat = await store.write(self._begin, draft, call, until)
                receipt = await self._messaging.receipt(ask, recipient, repeat=repeat)
                if worth_waiting := receipt.outcome not in ("held", "parked"):
                    await clock.wait(arrived, until)
            finally:  # Not awaited: a Stop must not come between taking the answer and returning it.
                store.write(store.run, "DELETE FROM handoff_waits WHERE call = ?", (call,))
            if arrival.done():
                return self._carry(caller, receipt, arrival.result())
        if not worth_waiting:
            return Result(f"{receipt.text} {_LATER}", receipt.value | {"answer": None})
        text = f"No answer from {recipient.label} within {seconds} s. Your question stands. {_LATER}"
        return Result(text, receipt.value | {"outcome": "timeout", "answer": None})

    @hookimpl
    def declare_waits(self, session: SessionId) -> list[SessionId]:
        """A wait is over once its answer is sent, so the other side may ask something in return at once."""
        clause = """WHERE id IN (SELECT ask FROM handoff_waits WHERE waiter = ? AND until > ?)
            AND (settled IS NULL OR unanswered)"""
        return [ask.recipient for ask in self._messaging.outbox.select(clause, (session, self._context.clock.now()))]

    def _begin(self, draft: Draft, call: str, until: float) -> tuple[Message, bool]:
        """One transaction, so that of two sessions that ask each other at once, exactly one is refused."""
        if cycle := find_cycle(self._context.hooks, draft.sender.id, draft.recipient.id):
            names = self._messaging.report_cycle(draft.sender, cycle)
            raise Refusal(
                "deadlock",
                f"Each of these would wait for the next: {names}. Answer or finish what you are awaited for,"
                " or use session_send_message, which does not wait.",
            )
        ask, repeat = self._messaging.outbox.post(draft)
        wait = (call, ask.sender, ask.id, until, self._context.peers.id)
        self._store.run("INSERT INTO handoff_waits VALUES (?, ?, ?, ?, ?)", wait)
        return ask, repeat

    def _carry(self, caller: Session, receipt: Receipt, message: Message) -> Result:
        """Framed like any relay, because it is another agent's text all the same."""
        text = self._context.hooks.turn_trigger(message, caller, message.delivery).text
        if message.is_notice or message.kind == NO_ANSWER:
            cause = message.id.rpartition(".")[2]
            value = {
                "outcome": cause if cause in ("held", "parked") else "unanswered",
                "reason": message.body,
                "answer": None,
            }
        else:
            value = {"outcome": "answered", "reason": "", "answer": message.body}
        return Result(text, receipt.value | value, (message.id,))


def _settles(ask: Message | None, message: Message) -> bool:
    """The answer, or a notice that none is coming for now. A notice's id begins with that of its cause."""
    if ask is None or message.sender != ask.recipient:
        return False
    return message.id.startswith(f"{ask.id}.") if message.is_notice else message.answers == ask.id
