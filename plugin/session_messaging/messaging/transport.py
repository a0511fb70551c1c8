"""What every transport needs: one process that holds the connection, a safe way in for mail, and news both ways."""

import asyncio
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, suppress
from functools import cached_property
from typing import Any

from attrs import evolve

from session_messaging.config.rows import importable
from session_messaging.errors import Refusal, StoreError
from session_messaging.markers import hookimpl
from session_messaging.messaging.message_queries import PARKED
from session_messaging.messaging.notices import ENDINGS
from session_messaging.messaging.parts import Parts
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import DAY
from session_messaging.values import (
    ANSWERS_NOTHING,
    Draft,
    Kind,
    Message,
    MessageId,
    Rights,
    Session,
    SessionId,
    Text,
)

_PLAIN = Kind("message")
_HELD_THERE = Text("It is held until a person on that machine allows it.", "已暂扣，须由那台机器上的人批准。")
#: A notice is in the library's voice, so the far side sends a code and the words are chosen here.
_FAILURES = {
    "not_found": "its machine does not offer that session",
    "archived": "that session was archived",
    "inbound_refused": "its machine takes no incoming messages",
    "too_large": "it is over its machine's maxMessageBytes",
    "inbox_full": "too much mail from this machine is waiting there",
    "refused": "a person refused it",
    "expired": "nobody approved it in time",
    "removed": "a person removed it",
    "undeliverable": "its machine tried to deliver it, and could not",
    "malformed": "its machine could not make sense of it",
    "forgotten": "its machine lost its record of it",
    "remote_refused": "its machine refused it",
}


class Transport:
    """`name` is the `Session.host` of the far side's sessions, and the `Message.via` of their mail.

    With `trust`, a sender has the rights that the transport gives it. Without, it has the narrowest.
    """

    def __init__(self, context: Context, parts: Parts, name: str, *, trust: bool) -> None:
        self.name = name
        #: No folder is spelt like this, so to `crossWorkspace`, `scope` and `allowCwds` the far side is elsewhere.
        self.place = f"{name}:"
        self._context, self._store, self._trust = context, context.store, trust
        self._parts, self._directory, self._outbox, self._leases = parts, parts.directory, parts.outbox, parts.leases
        self._rung = asyncio.Event()
        context.register(self)
        context.before_unmount(self._stop_leading)

    # One process for each home

    @property
    def is_leading(self) -> bool:
        """This process holds the connection."""
        return self._leases.holder(self.name) == self._context.peers.id

    @property
    def has_leader(self) -> bool:
        return self._leases.holder(self.name) is not None

    async def try_to_lead(self) -> bool:
        """Take the connection if no process holds it. Says whether this one does now."""
        if not self.has_leader:
            await self._store.transact(self._leases.take, self.name)
        return self.is_leading

    async def lead(self) -> None:
        """Wait until this process holds the connection, which it then does until the row stops or the process dies.

        When it ends, the far side's sessions leave the listings, until the next leader notes them again.
        """
        while not await self._context.scheduler.retry(self.try_to_lead):
            await self._rung.wait()
            self._rung.clear()

    def lease(self, job: str) -> AbstractAsyncContextManager[bool]:
        """Whether this process, alone among those of the home, has `job` until the block ends or it dies."""
        return self._leases.held(f"{self.name} {job}")

    def is_leased_elsewhere(self, job: str) -> bool:
        return self._leases.holder(f"{self.name} {job}") not in (None, self._context.peers.id)

    # Sessions

    def shared(self, limit: int) -> list[Session]:
        """This machine's sessions that the far side may know of, most recently active first."""
        return self._directory.local(self._parts.places(self.place), limit)

    def is_shared(self, session: Session) -> bool:
        return not session.machine and self._parts.reach.allows(self.place, session.place)

    def offered(self, key: str) -> Session:
        """Our session with this id, or `Refusal`. One that is out of the far side's reach does not exist for it."""
        session = self._directory.get(key)
        if session is None or not self.is_shared(session):
            raise Refusal("not_found", "No such session is offered to other machines.")
        return session

    def note(self, tx: Transaction, key: SessionId, machine: str, **facts: Any) -> Session:
        """Enter a session of the far side in the directory, or update it. `facts` are fields of `Session`."""
        if (known := self._directory.get(key)) and known.host != self.name:
            raise Refusal("ambiguous", f"{key} is also the id of {known.label}.", "Use session_send_message for that.")
        usual = {"place": self.place + machine, "machine": machine, "blank": False}
        return self._directory.note(key, self.name, **usual | facts)

    def forget(self, tx: Transaction, key: SessionId) -> None:
        """Remove a session of the far side. Its unread mail fails."""
        if (session := self._directory.get(key)) and session.host == self.name:
            self._directory.remove(session)

    def forget_unused(self, tx: Transaction, before: float) -> None:
        """Remove those that were last active before then, and have no unread mail either way."""
        for session in self._directory.unused(self.name, before):
            self._directory.remove(session)

    # Mail

    def names(self, message: Message) -> tuple[str, str]:
        """The names of the kind and the hint of an outgoing message, which the far side gives to `receive`."""
        kind = self._kind(message.kind)
        return kind.name, next((name for name, hint in kind.hints.items() if hint == message.hint), "")

    def receive(self, tx: Transaction, draft: Draft) -> tuple[Message, bool]:
        """Admit mail from the far side, as `Messaging.post` does, believing no more of it than is safe.

        In `draft`, `hint` is a hint's name, and `created` is by the far side's clock. Give it an `id`, so that a second
        copy is a repeat. Raises `Overloaded` if it should be offered again later, and any other `Refusal` if never.
        """
        return tx.atomically(lambda: self._outbox.post(self._checked(self._linked(draft))))

    def mark_forwarded(self, tx: Transaction, message: MessageId) -> None:
        """The far side is found to have a message whose hand-over had seemed to fail."""
        self._outbox.mark_delivered(message)

    def sender_waits(self, message: MessageId) -> bool:
        """Whether the call that sent it still waits for its receipt, and so would hear at once of a failure."""
        return message in self._parts.notices.awaited

    def hear(self, tx: Transaction, key: MessageId, event: str, code: str = "") -> None:
        """Take in the far side's `Report` on one of our messages: do what the core would, had it happened here."""
        message, notices = self._outbox.get(key), self._parts.notices
        recipient = message and self._directory.get(message.recipient)
        if not message or not recipient or recipient.host != self.name:
            return
        match event:
            case "read":
                self._outbox.mark_read_elsewhere(key)
            case "failed":
                code = code if code in _FAILURES else "remote_refused"
                self._outbox.withdraw_news(key, "held")
                self._outbox.fail(key, code, _FAILURES[code])
            case "parked":
                self._outbox.park(key, code if code in PARKED else "stopped")
            case "held":
                text = f"Your message to {recipient.label} is held until a person on that machine allows it."
                notices.tell_sender(tx, message, "held", text, wake=False, shown=_HELD_THERE)
            case "stalled":
                notices.turn_stalled(tx, message, code)
            case "ended" if code in ENDINGS:
                notices.turn_went_wrong(tx, message, code, self._context.clock.now())

    @hookimpl
    def store_changed(self) -> None:
        self._rung.set()

    def _linked(self, draft: Draft) -> Draft:
        """It may answer only a message that its own sender was sent by its recipient."""
        if not draft.answers:
            return draft
        asked = self._outbox.get(draft.answers)
        if asked is None or (asked.sender, asked.recipient) != (draft.recipient.id, draft.sender.id):
            return evolve(draft, answers=ANSWERS_NOTHING)
        self._outbox.mark_read_elsewhere(asked.id)  # The answer may come before the report that says so.
        return evolve(draft, cause=draft.cause or asked.cause)

    def _checked(self, draft: Draft) -> Draft:
        kind, now = self._kind(draft.kind), self._context.clock.now()
        # Rates go by our clock. Theirs is believed only where that makes the message wake no one.
        is_old = draft.created is not None and now - draft.created > DAY
        return evolve(
            draft,
            sender=draft.sender if self._trust else evolve(draft.sender, rights=Rights.READ_ONLY),
            kind=kind.name,
            hint=kind.hints.get(draft.hint, ""),
            hop=max(draft.hop or 0, 1),
            created=draft.created if is_old else now,
            via=self.name,
        )

    def _kind(self, name: str) -> Kind:
        """A row that is installed and off still knows the words for its kinds."""
        kind = self._context.kinds.get(name) or self._installed_kinds.get(name)
        return _PLAIN if kind is None or kind.local else kind

    @cached_property
    def _installed_kinds(self) -> Mapping[str, Kind]:
        return {kind.name: kind for plugin in importable().values() for kind in getattr(plugin, "kinds", ())}

    async def _stop_leading(self) -> None:
        with suppress(StoreError):  # It ends anyway once this process is gone.
            if self.is_leading:
                await self._store.transact(self._leases.abandon, self.name)
