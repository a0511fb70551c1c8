"""The plugin of the `session-messaging` row: its three tools, and the service that other plugins build on."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from session_messaging.errors import Refusal
from session_messaging.messaging import tables
from session_messaging.messaging.addressing import MAX_ADDRESS, Addressing
from session_messaging.messaging.capabilities import Capabilities
from session_messaging.messaging.causes import Causes
from session_messaging.messaging.config import MAX_LISTED
from session_messaging.messaging.config import Config as Settings
from session_messaging.messaging.courier import Courier
from session_messaging.messaging.creation import Creation
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.framing import Framing
from session_messaging.messaging.guards import Guards
from session_messaging.messaging.hold_wording import HoldWording
from session_messaging.messaging.holds import Holds
from session_messaging.messaging.journal import Journal
from session_messaging.messaging.listing import listing
from session_messaging.messaging.notices import Notices
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.places import Reach
from session_messaging.messaging.questions import Questions
from session_messaging.messaging.receipts import Receipt
from session_messaging.messaging.sections import Sections
from session_messaging.messaging.trust import Trust
from session_messaging.messaging.upkeep import prune_forever
from session_messaging.runtime import About, Context, tool
from session_messaging.values import Delivery, Draft, Message, Result, Session, SessionId

#: How long a send waits to learn what became of its message, which is safe on disk by then.
RECEIPT_SECONDS = 10.0
_RETRY_SECONDS = 10.0

Address = Annotated[str, About("Id, id prefix, alias or exact title", 1, MAX_ADDRESS)]

log = logging.getLogger(__name__)


class Messaging:
    """Other plugins get it with `context.require(Messaging)`."""

    Config = Settings

    def __init__(self, context: Context, config: Settings) -> None:
        self._context, self.config = context, config
        self.reach = Reach(config)
        self.directory = directory = Directory(context.store, context.hooks)
        self.causes = causes = Causes(context, config.max_turns)
        self._trust = Trust(context, config)
        self.outbox = outbox = Outbox(context, config, directory, causes)
        self.addressing = Addressing(directory, context.hooks, self.reach)
        self.notices = Notices(context.clock, config, directory, outbox)
        self.journal = Journal(context, directory, outbox, causes)
        self.courier = Courier(context, directory, outbox)
        self.holds = Holds(directory, outbox, causes, self._trust)
        self.hold_wording = HoldWording(directory, causes)
        self.capabilities = Capabilities(context)
        self._creation = Creation(context, config, directory, outbox, self.reach)
        self._ready = asyncio.Event()

    async def start(self) -> None:
        context = self._context
        await context.migrate(tables.STEPS)
        policies = (Guards(self.config, self.reach, self._trust), self.capabilities, Framing(context.clock))
        questions = Questions(context, self.directory, self.outbox, self.causes, self.holds)
        for part in (*policies, self.causes, self.notices, self.courier, questions, self._creation):
            context.register(part)
        context.register(Sections(self.directory, self.outbox, self.holds, self.hold_wording, self._trust, self.places))
        context.spawn(self._recover())
        context.defer(self._ready.set)
        context.spawn(questions.run())
        context.spawn(prune_forever(context))

    async def ready(self) -> None:
        """Wait until the directory has been reconciled with the host."""
        await self._ready.wait()

    async def find(self, caller: Session, address: str) -> Session:
        """The session that `caller` means by `address`, checked with the host. Raises `Refusal` if there is none."""
        try:
            found = self.addressing.resolve(caller, address)
            if found.owner or found.host != self._context.host.name:  # Its owner's events keep that entry current.
                return found
            address = found.id
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
        await self._context.host.refresh(SessionId(address.strip()))
        return self.addressing.resolve(caller, address)

    async def send(self, draft: Draft) -> Receipt:
        """Admit a message, put it on disk, and deliver it as far as can be done now."""
        message, repeat = await self._context.store.write(self.outbox.post, draft)
        return await self.receipt(message, draft.recipient, repeat=repeat)

    async def receipt(self, message: Message, recipient: Session, *, repeat: bool = False) -> Receipt:
        """What became of a message that was just posted."""
        outcome, reason = None, ""
        if message.state == "queued":
            self.notices.awaited.add(message.id)
            try:
                async with asyncio.timeout(RECEIPT_SECONDS):
                    outcome, reason = await self.courier.round(message.recipient, message.id)
            except TimeoutError:
                reason = "that session is slow to take it"
            finally:
                self.notices.awaited.discard(message.id)
        if outcome is None:
            with suppress(Refusal):  # It is accepted, so a store that fails now must not make the send look failed.
                message = self.outbox.get(message.id) or message
            if message.state == "failed":
                raise Refusal(message.code, f"The message to {recipient.label} failed: {message.reason}.")
            outcome, reason = "parked" if message.state == "parked" else message.outcome, message.reason or reason
        return Receipt(message, recipient, outcome, reason, repeat)

    @tool("List other sessions that you can message, most recently active first.")
    async def session_list(
        self,
        caller: Session,
        query: Annotated[str, About("Text in the title", most=MAX_ADDRESS)] = "",
        all_workspaces: Annotated[bool, About("Default: this workspace only")] = False,
        limit: Annotated[int | None, About(least=1, most=MAX_LISTED)] = None,
    ) -> Result:
        places = self.places(caller) if all_workspaces else [caller.place]
        sessions, total = self.directory.recent(caller, places, query, limit or self.config.list_limit)
        return listing(self._context, caller, sessions, total, wide=all_workspaces)

    @tool(
        "Message another session. It sees none of this conversation, so be complete."
        " Returns a receipt; any answer arrives later as a message, so do not wait or poll."
    )
    async def session_send_message(
        self,
        caller: Session,
        session_id: Address,
        message: str,
        delivery: Annotated[
            Delivery,
            About("steer (default): read next, waking it. queue: after its current turn. context: never wakes it"),
        ] = "steer",
    ) -> Result:
        recipient = await self.find(caller, session_id)
        return (await self.send(Draft(caller, recipient, message, delivery))).result

    @tool(
        "Open a new session with your model and permissions, and start it on a message."
        " It sees none of this conversation. Ask it to report back if you need the result."
    )
    async def session_create(
        self,
        caller: Session,
        title: str,
        message: str,
        workspace: Annotated[str, About("Absolute path. Default: this workspace")] = "",
    ) -> Result:
        session, first, repeat = await self._creation.create(caller, title, message, workspace)
        receipt = await self.receipt(first, session, repeat=repeat)
        if receipt.outcome in ("started", "resumed"):
            opened = "Repeat: already opened" if repeat else "Opened"
            return Result(
                f"{opened} {session.label} and started its first turn.", receipt.value | {"outcome": "started"}
            )
        return receipt.result

    def places(self, caller: Session) -> list[str] | None:
        """The workspaces that `caller` may reach, or None for all."""
        if self.reach.unbounded:
            return None
        return [place for place in self.directory.places() if self.reach.allows(caller.place, place)]

    def report_cycle(self, viewer: Session, cycle: Sequence[SessionId]) -> str:
        """Tell observers of a deadlock, and name it for `viewer`, who learns no title that is out of its reach."""
        self._context.hooks.deadlock_found(cycle)
        members = (self.directory.get(key) for key in (*cycle, cycle[0]))
        hidden = "a session out of your reach"
        return " → ".join(
            each.label if each and self.reach.allows(viewer.place, each.place) else hidden for each in members
        )

    async def _recover(self) -> None:
        await self._context.mounted()
        while True:
            try:
                await self._context.host.reconcile()
                return self.courier.store_changed()
            except Exception as error:
                log.warning("Cannot recover yet: %s", error)
            finally:
                self._ready.set()
            await self._context.clock.sleep(_RETRY_SECONDS)
