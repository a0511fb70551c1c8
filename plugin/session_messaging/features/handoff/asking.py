"""The asker's side of `session_ask`: send the question, wait for its answer, and never close a cycle of waits."""

import asyncio
import secrets

from session_messaging.api import (
    Context,
    Draft,
    Message,
    Messaging,
    Receipt,
    Refusal,
    Result,
    Session,
    SessionId,
    Transaction,
    hookimpl,
)
from session_messaging.features.handoff.kinds import ASK, ASK_HINT

_LATER = "Any answer arrives as a message, so do not wait or poll."


class Asking:
    def __init__(self, context: Context, messaging: Messaging) -> None:
        self._context, self._store, self._messaging = context, context.store, messaging

    async def ask(self, caller: Session, recipient: Session, question: str, seconds: int) -> Result:
        clock, store = self._context.clock, self._store
        call, until, arrived = secrets.token_hex(8), clock.now() + seconds, asyncio.Event()
        ask: Message | None = None
        with self._messaging.expect(caller.id, lambda message: _settles(ask, message)) as arrival:
            arrival.add_done_callback(lambda _: arrived.set())
            try:
                draft = Draft(caller, recipient, question, kind=ASK.name, hint=ASK_HINT, reply="awaited")
                ask, repeat = await store.transact(self._begin, draft, call, until)
                receipt = await self._messaging.receipt(ask, recipient, repeat=repeat)
                if worth_waiting := receipt.outcome not in ("held", "parked"):
                    await clock.wait(arrived, until)
            finally:  # Not awaited: a Stop must not come between taking the answer and returning it.
                store.transact(Transaction.run, "DELETE FROM handoff_waits WHERE call = ?", (call,))
            if arrival.done():
                return self._carry(caller, receipt, arrival.result())
        if not worth_waiting:
            return Result(f"{receipt.text} {_LATER}", receipt.value | {"answer": None})
        text = f"No answer from {recipient.label} within {seconds} s. Your question stands. {_LATER}"
        return Result(text, receipt.value | {"outcome": "timeout", "answer": None})

    @hookimpl
    def declare_waits(self, session: SessionId) -> list[SessionId]:
        """A wait is over once its answer is sent, so the other side may ask something in return at once."""
        sql = "SELECT DISTINCT ask FROM handoff_waits WHERE waiter = ? AND until > ?"
        asks = [self._messaging.message(key) for (key,) in self._store.all(sql, (session, self._context.clock.now()))]
        return [ask.recipient for ask in asks if ask and self._messaging.awaits_answer(ask.id)]

    @hookimpl
    def list_waiters(self) -> list[SessionId]:
        return [waiter for (waiter,) in self._store.all("SELECT waiter FROM handoff_waits")]

    def _begin(self, tx: Transaction, draft: Draft, call: str, until: float) -> tuple[Message, bool]:
        """One transaction, so that of two sessions that ask each other at once, exactly one is refused."""
        if cycle := self._messaging.find_cycle(draft.sender.id, draft.recipient.id):
            names = self._messaging.report_cycle(draft.sender, cycle)
            raise Refusal(
                "deadlock",
                f"Each of these would wait for the next: {names}.",
                "Answer or finish what you are awaited for, or use session_send_message, which does not wait.",
            )
        ask, repeat = self._messaging.post(tx, draft)
        wait = (call, ask.sender, ask.id, until, self._context.peers.id)
        tx.run("INSERT INTO handoff_waits VALUES (?, ?, ?, ?, ?)", wait)
        return ask, repeat

    def _carry(self, caller: Session, receipt: Receipt, message: Message) -> Result:
        """Framed like any relay, because it is another agent's text all the same."""
        text = self._context.hooks.turn_trigger(message, caller, message.delivery).text
        if message.is_notice or message.kind == "no_answer":
            outcome = message.topic if message.topic in ("held", "parked") else "unanswered"
            value = {"outcome": outcome, "reason": message.body, "answer": None}
        else:
            value = {
                "outcome": "interim" if message.kind == "interim" else "answered",
                "reason": "",
                "answer": message.body,
            }
        return Result(text, receipt.value | value, (message.id,))


def _settles(ask: Message | None, message: Message) -> bool:
    """The answer, or a notice that none is coming for now."""
    if ask is None or message.sender != ask.recipient:
        return False
    return ask.id in (message.regarding, message.answers)
