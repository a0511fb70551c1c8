"""Ask a person about each hold, once, and let holds expire."""

import asyncio
from contextlib import suppress

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.causes import Causes
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.hold_wording import HoldWording
from session_messaging.messaging.holds import Held, Holds
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.values import Answer, Message, Question, Session


class Questions:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox, causes: Causes, holds: Holds) -> None:
        self._context, self._store = context, context.store
        self._directory, self._outbox, self._causes, self._holds = directory, outbox, causes, holds
        self._wording = HoldWording(directory, causes)
        #: By the first message of what is asked about. A finished task stays, so that nobody is asked twice.
        self._asked: dict[str, asyncio.Task[None]] = {}
        self._look_again = asyncio.Event()
        self._any_held = self._any_put_off = False

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        may_end_a_hold = self._any_held and message.state in ("queued", "failed")
        if message.state == "held" or may_end_a_hold or self._any_put_off:
            tx.after_commit(self._look_again.set)
            tx.after_commit(self._context.peers.ring)

    @hookimpl
    def session_changed(self, tx: Transaction, before: Session | None, after: Session) -> None:
        if self._any_held and before and (before.owner != after.owner or before.status == "waiting"):
            tx.after_commit(self._look_again.set)

    @hookimpl
    def store_changed(self) -> None:
        self._look_again.set()

    async def run(self) -> None:
        await self._context.mounted()
        await self._context.scheduler.when_due(self._review, self._look_again)

    async def _review(self) -> float | None:
        """Gives the time when the next hold expires."""
        expiry = self._outbox.next_expiry()
        if expiry is not None and expiry <= self._context.clock.now():
            await self._store.transact(self._holds.expire)
        self._ask_all()
        return self._outbox.next_expiry()

    def _ask_all(self) -> None:
        waiting: dict[str, Held] = {f"{held.first.code} {held.first.id}": held for held in self._holds.waiting()}
        self._any_held, self._any_put_off = bool(waiting), False
        for settled in self._asked.keys() - waiting.keys():
            self._asked.pop(settled).cancel()
        for key, held in waiting.items():
            if key in self._asked:
                continue
            if held.is_allowance and self._causes.is_under_way(held.first.cause):
                self._any_put_off = True  # Until the turns that are allowed have started, so that the count is true.
            elif question := self._question(held):
                self._asked[key] = self._context.spawn(self._ask(held, question))

    def _question(self, held: Held) -> Question | None:
        """Asked beside the first open session that it concerns, by the process that has that session."""
        concerned = [held.first.sender, held.first.recipient]
        if held.is_allowance:
            concerned.insert(0, self._causes.cost(held.first.cause).session)
        sessions = filter(None, map(self._directory.get, concerned))
        where = next((each for each in sessions if each.owner and not each.machine), None)
        if where is None or where.owner != self._context.peers.id:
            return None
        if where.status == "waiting":  # Our question would take the place of the one that the person is reading.
            return None
        shown, say = self._wording.describe(held), self._context.host.say
        detail = "\n\n".join([say(shown.why), *shown.bodies])
        return Question(where, say(shown.question), detail, say(shown.wider) if shown.wider else "")

    async def _ask(self, held: Held, question: Question) -> None:
        asked = self._context.hooks.ask_person(question)
        if asked is not None and (answer := await asked) is not None:
            await self._record(held, answer)

    async def _record(self, held: Held, answer: Answer) -> None:
        """The person answers only once, so this outlasts a store that is locked or full."""
        with suppress(Refusal):  # It was settled another way.
            await self._context.scheduler.retry(lambda: self._store.transact(self._holds.decide, held, answer))
