"""Mail for hub sessions. The outbox stays the record, and the hub is asked what it has before anything is posted."""

import asyncio
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from attrs import Factory, define, evolve

from session_messaging.api import (
    Backoff,
    Contents,
    Context,
    Delivery,
    Inbox,
    Message,
    MessageId,
    Messaging,
    Refusal,
    Relay,
    Session,
    SessionId,
    Transaction,
    Transport,
    Unreachable,
    frame,
    hookimpl,
)
from session_messaging.remote.hapi.client import MAX_ROWS, Hub, HubError
from session_messaging.remote.hapi.records import HOST, NOBODY, Records
from session_messaging.remote.hapi.wire import HUB_ID, Peer, local_id

#: How long mail waits for a session that does not come up. After a restart of the hub, none is up at first.
WAKE_SECONDS = 60.0
#: How far before its last messages an agent's last words are looked for.
_SPARE_ROWS = 10
_BUSY = "another process is passing that session's mail to the hub"


class Outgoing:
    def __init__(
        self, context: Context, messaging: Messaging, transport: Transport, hub: Hub, records: Records, *, publish: bool
    ) -> None:
        self._context, self._messaging, self._hub, self._records = context, messaging, hub, records
        self._transport, self._publish = transport, publish
        self._inboxes: dict[SessionId, HubInbox] = {}

    async def check_receipts(self, session: SessionId) -> None:
        """Learn now what `session` has taken."""
        if inbox := self._inboxes.get(session):
            inbox.stop_waiting()
        await self._messaging.deliver(session, seconds=None)

    @hookimpl
    def session_resolve(self, session: Session) -> Inbox | None:
        if session.host != HOST:
            return None
        if session.id not in self._inboxes:
            self._inboxes[session.id] = HubInbox(
                self._context, self._messaging, self._transport, self._hub, self._records, session.id
            )
        return self._inboxes[session.id]

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        if message.state == "failed" and message.code == "removed":
            recipient = self._messaging.session(message.recipient)
            if recipient and recipient.host == HOST:
                tx.after_commit(lambda: self._context.spawn(self._take_back(message)))

    async def _take_back(self, message: Message) -> None:
        key = local_id(message, self._hub.access.hub_id(message.sender))
        await self._context.scheduler.retry(
            lambda: self._hub.cancel(self._records.current(message.recipient), key),
            on=HubError,
            report=self._hub.report,
        )

    @hookimpl
    def turn_trigger(self, message: Message, recipient: Session, delivery: Delivery) -> Relay | None:
        """The usual frame, but an agent on the hub has other means to answer."""
        if recipient.host != HOST:
            return None
        sender = self._messaging.session(message.sender)
        hint = "It cannot be pinged: answer in your own conversation, which it can read."
        if self._publish and sender and self._transport.is_shared(sender):
            hint = (
                f"If needed, reply with ping_peer to {self._hub.access.hub_id(sender.id)}; never just to acknowledge."
            )
        return Relay(
            message, delivery, *frame(evolve(message, hint=hint, reply="optional"), self._context.clock.now()), {}
        )


@define(eq=False)
class HubInbox:
    """What the hub holds cannot be moved, so it counts as being read."""

    _context: Context
    _messaging: Messaging
    _transport: Transport
    _hub: Hub
    _records: Records
    _session: SessionId
    _peer: Peer | None = None
    _down_since: float | None = None
    _check: asyncio.Task[None] | None = None
    _backoff: Backoff = Factory(lambda: Backoff(0.25, 60))

    async def open(self, *, load: bool) -> Contents:
        if self._session == NOBODY:
            raise Refusal("not_found", "the hub does not say who wrote, so there is nobody to answer")
        mail = self._mail()
        if not mail:
            self._down_since = None
        elif not self._check or any(message.state == "queued" for message in mail):
            with self._waiting_out_faults():
                self._peer = peer = await self._look_up()
                taken = await self._hub.taken(peer.id, [self._local_id(message) for message in mail])
                discarded = await self._discarded(taken)
            await self._context.store.transact(self._settle, peer, mail, taken, discarded)
        inside = [message.id for message in self._mail() if message.state != "queued"]
        return Contents(dict.fromkeys(inside, "taken"), awake=True, forwarding=self._forwarding())

    async def put(self, relays: Sequence[Relay], withdraw: Collection[MessageId]) -> bool:
        parked = [relay.message for relay in relays if relay.delivery == "context"]
        if quiet := [message for message in parked if not self._can_leave(message)]:
            return await self._fail(quiet, "send_failed", "the hub has no way to leave it without waking that session")
        if not relays:
            return True
        assert self._peer, "`open` looks it up whenever there is mail to post"
        async with self._transport.lease(self._session) as mine:
            if not mine:
                raise Unreachable(_BUSY, retry=True)
            with self._waiting_out_faults():
                return await self._post(self._peer, relays)

    def rest(self) -> None:
        if not self._check and self._mail():
            self._check = self._context.spawn(self._check_later())

    def stop_waiting(self) -> None:
        """Make the next round ask the hub. Between checks, a round with nothing new asks nothing."""
        if self._check:
            self._check.cancel()
        self._check = None
        self._backoff.reset()

    async def _check_later(self) -> None:
        await self._context.scheduler.pause(self._backoff)
        self._check = None
        self._messaging.deliver_soon(self._session)

    async def _look_up(self) -> Peer:
        if peer := await self._hub.session(key := self._records.current(self._session)):
            return peer
        if self._transport.is_leased_elsewhere(self._session) or key != self._records.current(self._session):
            raise Unreachable(_BUSY, retry=True)  # Resuming it may have given it another id.
        raise Refusal("not_found", "that session is no longer on the hub")

    def _forwarding(self) -> str:
        """What a receipt says of a message that the hub has accepted."""
        peer = self._peer
        if not (peer and peer.active):
            return "the hub resumed that session and has it"
        if peer.steerable:
            return "the hub has it"
        return "the hub has it, but cannot steer that agent, which reads it once any current turn has ended"

    def _can_leave(self, message: Message) -> bool:
        """Another home can take the quiet notice that a person refused its message, which it believes was read."""
        is_failure = message.topic == "failed"
        return is_failure and message.delivery == "context" and bool(self._peer and self._peer.published)

    async def _discarded(self, taken: dict[str, float]) -> set[str]:
        """When an agent ends, the hub marks its whole queue as taken. An agent that took a message writes after it."""
        if not any(taken.values()):
            return set()
        peer = await self._look_up()  # Again, as it may have ended just before `taken` was asked for.
        if peer.active or peer.published:  # A home fetches even what the hub has marked.
            return set()
        posts = await self._hub.latest(peer.id, min(len(taken) + _SPARE_ROWS, MAX_ROWS))
        last_words = max((post.at for post in posts if post.role == "agent"), default=0)
        return {key for key, at in taken.items() if at > last_words}

    def _settle(
        self, tx: Transaction, peer: Peer, mail: Sequence[Message], taken: dict[str, float], discarded: set[str]
    ) -> None:
        """`mail` was read before the hub was asked, so whatever it calls delivered has been on the hub."""
        self._records.note(tx, evolve(peer, id=self._session))
        for message in mail:
            key = self._local_id(message)
            if key in discarded:
                self._messaging.fail(tx, message.id, "session_ended", "that session ended before it got to it")
            elif taken.get(key):
                self._transport.hear(tx, message.id, "read")
            elif key in taken:  # If it is still queued, an attempt that seemed to fail had worked.
                if message.state == "queued":
                    self._transport.mark_forwarded(tx, message.id)
            elif message.state in ("delivered", "parked"):
                self._messaging.fail(tx, message.id, "removed", "a person removed it on the hub")

    async def _post(self, peer: Peer, relays: Sequence[Relay]) -> bool:
        # Another process may have posted some since `open`, and the hub would push a repeat to the agent again.
        posted = await self._hub.taken(peer.id, [self._local_id(relay.message) for relay in relays])
        due = {message.id for message in self._mail() if message.state == "queued"}
        relays = [each for each in relays if each.message.id in due and self._local_id(each.message) not in posted]
        if not relays:
            return True
        mail = [relay.message for relay in relays]
        if not peer.active:
            key, why = await self._hub.resume(peer.id)
            if not HUB_ID.fullmatch(key):
                return await self._give_up(mail, "resume_failed", f"the hub cannot resume that session ({why})")
            await self._context.store.transact(self._records.move, self._session, key)
            peer = await self._look_up()
        if not peer.ready:
            return await self._give_up(mail, "timeout", "that session has not finished starting")
        self._down_since = None
        self.stop_waiting()
        await self._context.store.transact(self._records.count_hops, mail)
        for relay in relays:
            mode = "steer" if relay.delivery == "steer" else "queue"
            body = {"text": relay.text, "localId": self._local_id(relay.message), "deliveryMode": mode}
            if not await self._hub.send(peer.id, body):
                return await self._fail([relay.message], "send_failed", "the hub refused it")
        return True

    async def _give_up(self, mail: Sequence[Message], code: str, reason: str) -> bool:
        """A sender who still waits for its receipt learns of a refusal at once. Other mail is tried for a while."""
        now = self._context.clock.now()
        self._down_since = self._down_since or now
        if now - self._down_since < WAKE_SECONDS:
            mail = [each for each in mail if code == "resume_failed" and self._transport.sender_waits(each.id)]
        if not mail:
            raise Unreachable(f"{reason}, and it is tried again for a minute", retry=True)
        return await self._fail(mail, code, reason)

    async def _fail(self, mail: Sequence[Message], code: str, reason: str) -> bool:
        """Gives what `put` must then answer."""
        await self._context.store.transact(
            lambda tx: [self._messaging.fail(tx, each.id, code, reason) for each in mail]
        )
        return False

    @contextmanager
    def _waiting_out_faults(self) -> Iterator[None]:
        try:
            yield
        except HubError as error:
            self._down_since = None
            self._hub.report(error)
            raise Unreachable(f"it is sent when the hub can be used again ({error.code})", retry=True) from None

    def _mail(self) -> list[Message]:
        return [message for message in self._messaging.unread(self._session) if message.state != "held"]

    def _local_id(self, message: Message) -> str:
        return local_id(message, self._hub.access.hub_id(message.sender))
