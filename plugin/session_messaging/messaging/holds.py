"""Messages that wait for a person: one question for each pair of sessions, the answer, and expiry."""

import asyncio
import logging
from collections.abc import Sequence

from session_messaging.errors import Refusal, StoreError
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.framing import DAY
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Context
from session_messaging.values import Message, MessageId, Question, Session, SessionId, quote

_RETRY_SECONDS = 5.0
_COVERS = "The answer also covers any messages that follow it. / 你的回答同样适用于随后的消息。"
_HELD = "INDEXED BY messages_held WHERE state = 'held'"

log = logging.getLogger(__name__)


class Holds:
    def __init__(self, context: Context, directory: Directory, outbox: Outbox) -> None:
        self._context, self._store = context, context.store
        self._directory, self._outbox = directory, outbox
        #: By the first held message of a pair. A finished task stays, so that nobody is asked twice.
        self._questions: dict[MessageId, asyncio.Task[None]] = {}
        self._stirred = asyncio.Event()
        self._any = False

    def waiting(self, session: SessionId | None = None) -> list[list[Message]]:
        """The held messages, to or from `session` if given, in one list for each pair."""
        pairs: dict[tuple[SessionId, SessionId], list[Message]] = {}
        for message in self._outbox.select(
            f"{_HELD} AND (?1 IS NULL OR ?1 IN (sender, recipient)) ORDER BY seq", (session,)
        ):
            pairs.setdefault((message.sender, message.recipient), []).append(message)
        return list(pairs.values())

    def decide(self, message: str, *, allow: bool) -> int:
        """Inside `Store.write`, and only on a person's word: settle the holds of the pair that `message` is in."""
        self._expire()
        first = self._outbox.get(message)
        if first is None or first.state != "held":
            raise Refusal("not_held", "That message is no longer held.")
        held = self._pair(first)
        for each in held:
            if allow:
                self._outbox.release(each.id)
            else:
                self._outbox.fail(each.id, "refused", "a person refused it")
        return len(held)

    @hookimpl
    def message_changed(self, message: Message) -> None:
        if message.state == "held" or (self._any and (message.released or message.state == "failed")):
            self._store.after_commit(self._stirred.set)
            self._store.after_commit(self._context.peers.ring)

    @hookimpl
    def session_changed(self, before: Session | None, after: Session) -> None:
        if self._any and before and before.owner != after.owner:
            self._store.after_commit(self._stirred.set)

    @hookimpl
    def store_changed(self) -> None:
        self._stirred.set()

    async def run(self) -> None:
        await self._context.mounted()
        clock = self._context.clock
        while True:
            try:
                expiry = self._store.one(f"SELECT min(expires) FROM messages {_HELD}")
                if expiry is not None and expiry <= clock.now():
                    await self._store.write(self._expire)
                    continue
                self._ask_all()
            except StoreError as error:
                log.warning("%s", error)
                expiry = clock.now() + _RETRY_SECONDS
            await clock.wait(self._stirred, until=expiry or clock.now() + DAY)

    def _pair(self, message: Message) -> list[Message]:
        clause = f"{_HELD} AND sender = ? AND recipient = ? ORDER BY seq"
        return self._outbox.select(clause, (message.sender, message.recipient))

    def _expire(self) -> None:
        for message in self._outbox.select(f"{_HELD} AND expires <= ?", (self._context.clock.now(),)):
            self._outbox.fail(message.id, "expired", "nobody approved it in time")

    def _ask_all(self) -> None:
        pairs = {held[0].id: held for held in self.waiting()}
        self._any = bool(pairs)
        for settled in self._questions.keys() - pairs.keys():
            self._questions.pop(settled).cancel()
        for key, held in pairs.items():
            if key not in self._questions and (question := self._question(held)):
                self._questions[key] = self._context.spawn(self._ask(key, question))

    def _question(self, held: Sequence[Message]) -> Question | None:
        """Asked beside the sender if that is open, else beside the recipient, by the process that has it."""
        first = held[0]
        sender, recipient = self._directory.get(first.sender), self._directory.get(first.recipient)
        where = next((each for each in (sender, recipient) if each and each.owner and not each.machine), None)
        if recipient is None or where is None or where.owner != self._context.peers.id:
            return None
        origin, target = quote(first.sender_title), quote(recipient.title)
        why = f"Held because {first.reason}.\nWorkspace: {recipient.workspace}\n{_COVERS}"
        detail = "\n\n".join([why, *(message.body for message in held)])
        return Question(where, f"Let {origin} message {target}? / 允许 {origin} 给 {target} 发消息吗？", detail)

    async def _ask(self, key: MessageId, question: Question) -> None:
        asked = self._context.hooks.ask_person(question)
        if asked is not None and (answer := await asked) is not None:
            await self._store.write(self.decide, key, allow=answer)
