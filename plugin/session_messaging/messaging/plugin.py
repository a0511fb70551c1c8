"""The plugin of the `session-messaging` row: its three tools, and the service that other plugins build on."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Annotated

from session_messaging.errors import Refusal, StoreError
from session_messaging.messaging import tables
from session_messaging.messaging.addressing import MAX_ADDRESS
from session_messaging.messaging.answers import ANSWER, INTERIM, NO_ANSWER
from session_messaging.messaging.choices import Choices, RightsName
from session_messaging.messaging.config import MAX_LISTED
from session_messaging.messaging.config import Config as Settings
from session_messaging.messaging.cost_summary import cost_summary
from session_messaging.messaging.listing import listing
from session_messaging.messaging.parts import Parts
from session_messaging.messaging.queries import Queries
from session_messaging.messaging.receipts import Receipt
from session_messaging.messaging.retention import prune
from session_messaging.messaging.transitions import Transitions
from session_messaging.messaging.transport import Transport
from session_messaging.messaging.workers import Workers
from session_messaging.runtime import About, Context, tool
from session_messaging.timing import HOUR, Backoff
from session_messaging.values import Delivery, Draft, Kind, Message, Result, Session, SessionId

#: How long a send waits to learn what became of its message, which is safe on disk by then.
RECEIPT_SECONDS = 10.0
_WAITS_FOR_PERSON = "it is read only once the user answers an approval or a question there, so tell the user"

Address = Annotated[str, About("Id, id prefix, alias or exact title", 1, MAX_ADDRESS)]

log = logging.getLogger(__name__)


class Messaging(Queries, Transitions, Workers):
    """The only way to the core's state. Other plugins get it with `context.require(Messaging)`."""

    Config = Settings
    steps = tables.STEPS
    summary = staticmethod(cost_summary)
    kinds = (Kind("message"), ANSWER, INTERIM, NO_ANSWER)

    def __init__(self, context: Context, config: Settings) -> None:
        self._context, self.config = context, config
        self._parts = parts = Parts(context, config)
        self.directory, self.outbox = parts.directory, parts.outbox
        self.notices, self.courier = parts.notices, parts.courier
        self._ready = asyncio.Event()

    async def start(self) -> None:
        context = self._context
        await context.migrate(self.steps)
        for part in self._parts.with_hooks:
            context.register(part)
        await context.store.transact(self._parts.leases.clear_abandoned)
        context.defer(self._ready.set)
        self._parts.search.start(self._ready)
        for work in (self._recover(), self._parts.questions.run(), self._review_requests(), self._prune()):
            context.spawn(work)
        context.spawn(self._parts.worktrees.sweep())
        context.spawn(self._parts.interruptions.run())

    async def ready(self) -> None:
        """Wait until the directory has been reconciled with the host."""
        await self._ready.wait()

    async def find(self, caller: Session, address: str) -> Session:
        """The session that `caller` means by `address`, checked with the host. Raises `Refusal` if there is none."""
        try:
            found = self.resolve(caller, address)
            if found.owner or found.host != self._context.host.name:  # Its owner's events keep that entry current.
                return found
            address = found.id
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
        await self._context.host.refresh(SessionId(address.strip()))
        return self._parts.addressing.resolve(caller, address, suggest=True)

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
            with suppress(StoreError):  # It is accepted, so a store that fails now must not make the send look failed.
                message = self.outbox.get(message.id) or message
            if message.state == "failed":
                raise Refusal(message.code, f"The message to {recipient.label} failed: {message.reason}.")
            outcome = "parked" if message.state == "parked" else message.outcome
            reason = message.reason or reason
        if outcome in ("steered", "queued") and recipient.status == "waiting":
            outcome, reason = "queued", _WAITS_FOR_PERSON
        advice = self._context.host.how_to_allow if outcome == "held" else self._advice(message)
        return Receipt(message, recipient, outcome, reason, repeat, advice)

    @tool("List other sessions that you can message, most recently active first.")
    async def session_list(
        self,
        caller: Session,
        query: Annotated[str, About("Keywords from its title or what it did", most=MAX_ADDRESS)] = "",
        all_workspaces: Annotated[bool, About("Default: this workspace only")] = False,
        limit: Annotated[int | None, About(least=1, most=MAX_LISTED)] = None,
    ) -> Result:
        places = self._parts.places(caller.place) if all_workspaces else [caller.place]
        listed = await self._parts.search.find(caller, places, query, limit or self.config.list_limit)
        return listing(self._context, caller, listed, wide=all_workspaces)

    @tool(
        "Message another session. It sees none of this conversation, so be complete."
        " Returns a receipt. Its answer wakes you later, so end your turn: do not wait or poll."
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
        reply: Annotated[
            bool | None, About("Get its answer. Default true, but false when you reply to it: set true to ask back")
        ] = None,
    ) -> Result:
        recipient = await self.find(caller, session_id)
        draft = Draft(caller, recipient, message, delivery, reply=self.choose_reply(caller, recipient, reply, delivery))
        return (await self.send(draft)).result

    @tool(
        "Open a new session with your model and rights by default, and start it on a message."
        " It sees none of this conversation. Its result wakes you later."
    )
    async def session_create(
        self,
        caller: Session,
        title: str,
        message: str,
        workspace: Annotated[str, About("Absolute path. Default: this workspace")] = "",
        reply: Annotated[bool, About("Get its result. Default true")] = True,
        model: Annotated[str, About(most=MAX_ADDRESS)] = "",
        rights: RightsName | None = None,
        worktree: Annotated[bool, About("Give it its own git worktree and branch")] = False,
    ) -> Result:
        choices = Choices(model, rights, worktree)
        answer = self.choose_reply(caller, caller, reply)  # The new session has the same host.
        session, first, repeat = await self._parts.creation.create(caller, title, message, workspace, answer, choices)
        receipt = await self.receipt(first, session, repeat=repeat)
        result = receipt.result
        if receipt.outcome in ("started", "resumed"):
            opened = "Repeat: already opened" if repeat else "Opened"
            text = f"{opened} {session.label} and started its first turn."
            result = Result(text, receipt.value | {"outcome": "started"})
        result = self.with_worktree(result, session.id)
        if self._parts.addressing.is_title_shared(caller, session):
            result = Result(f"{result.text} Another session has this title too, so use the id.", result.value)
        return result

    async def last_active(self, session: Session) -> float:
        """When it last showed a sign of life within a turn. 0 unless this process has it open."""
        is_here = session.owner == self._context.peers.id and session.host == self._context.host.name
        return await self._context.host.last_active(session.id) if is_here else 0

    def deliver_soon(self, session: SessionId) -> None:
        """Have a round of delivery run for `session`, because its inbox has changed or can be reached again."""
        self.courier.kick(session)

    async def deliver(self, *sessions: SessionId, seconds: float | None = RECEIPT_SECONDS) -> None:
        """The same, and wait up to `seconds` for those rounds to end."""
        await asyncio.wait([self.courier.round(session) for session in sessions], timeout=seconds)

    def expect(
        self, session: SessionId, match: Callable[[Message], bool]
    ) -> AbstractContextManager[asyncio.Future[Message]]:
        """Inside the block, take the first message for `session` that matches, in place of its inbox.

        Name it in `Result.carries`. If that result never reaches the history, it is delivered after all.
        The future fails with `Refusal` if messaging is switched off meanwhile.
        """
        return self.courier.expect(session, match)

    def transport(self, context: Context, name: str, *, trust: bool = False) -> Transport:
        """What a row needs to carry mail to and from other machines. `context` is that row's own."""
        return Transport(context, self._parts, name, trust=trust)

    def search_across_workspaces(self) -> Callable[[], None]:
        """Let `session_list` match and quote the conversations of every workspace within reach. Returns the undo."""
        return self._parts.search.across_workspaces()

    def report_cycle(self, viewer: Session, cycle: Sequence[SessionId]) -> str:
        """Tell observers of a deadlock, and name it for `viewer`, who learns no title that is out of its reach."""
        self._context.hooks.deadlock_found(cycle)
        names = []
        for member in map(self.session, (*cycle, cycle[0])):
            names.append(
                member.label if member and self.may_reach(viewer, member.place) else "a session out of your reach"
            )
        return " → ".join(names)

    def _advice(self, message: Message) -> str:
        with suppress(StoreError):
            return self._parts.answers.advice(message)
        return ""

    async def _recover(self) -> None:
        await self._context.mounted()
        backoff = Backoff(first=1, longest=10)
        while True:
            try:
                await self._context.host.reconcile()
                return self.courier.store_changed()
            except Exception as error:
                log.warning("Cannot recover yet: %s", error)
            finally:
                self._ready.set()
            await self._context.scheduler.pause(backoff)

    async def _review_requests(self) -> None:
        await self.ready()
        await self._context.scheduler.when_due(self._parts.requests.review_all, asyncio.Event())

    async def _prune(self) -> None:
        await self._context.mounted()
        await self._context.scheduler.every(HOUR, lambda: prune(self._context))
