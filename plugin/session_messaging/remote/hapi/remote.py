"""HAPI's three tools over a hub. Importing this module loads the libraries of the `hapi` extra."""

from collections.abc import Iterable

from session_messaging.api import (
    Context,
    Json,
    Messaging,
    Refusal,
    Result,
    Session,
    SessionId,
    Text,
    Trouble,
    frame_transcript,
    hookimpl,
    quote,
)
from session_messaging.remote.hapi.client import MAX_ROWS, Hub, HubError
from session_messaging.remote.hapi.config import Access, Config, own_hub_session
from session_messaging.remote.hapi.incoming import Parts
from session_messaging.remote.hapi.local import LocalPeers, facts, inspected, listed
from session_messaging.remote.hapi.outgoing import Outgoing
from session_messaging.remote.hapi.publisher import Publisher
from session_messaging.remote.hapi.records import HOST, STEPS, Records
from session_messaging.remote.hapi.wire import HUB_ID, Peer, entry_of

_CANDIDATES = 5


class HubPeers(LocalPeers):
    """A session that this home published is still reached as the local one that it is, under the local rules."""

    def __init__(self, context: Context, messaging: Messaging, access: Access, config: Config) -> None:
        super().__init__(context, messaging)
        self._hub, self._config = Hub(access), config
        context.defer(self._hub.http.close)
        self._transport = messaging.transport(context, HOST, trust=config.trust)
        self._records = Records(context, messaging, self._transport, access.url)

    async def start(self) -> None:
        """Nothing here waits for the network."""
        context, config = self._context, self._config
        shared = (context, self._messaging, self._transport, self._hub, self._records)
        await context.migrate(STEPS)
        outgoing = Outgoing(*shared, publish=config.publish)
        context.register(self)
        context.register(self._records)
        context.register(outgoing)
        if config.publish:
            publisher = Publisher(Parts(*shared, outgoing.check_receipts))
            context.register(publisher)
            context.spawn(publisher.run())

    @hookimpl
    def row_troubles(self) -> Iterable[Trouble]:
        failure = self._hub.failure
        return [Trouble(self._context.row, Text(failure.text, failure.zh or failure.text))] if failure else []

    async def list(self, caller: Session, limit: int) -> Result:
        self._check_reach(caller)
        own = (self._hub.access.hub_id(caller.id), own_hub_session())
        peers = [_facts(peer) for peer in await self._hub.sessions(limit + len(own) + 1) if peer.id not in own]
        return listed(peers[:limit], self._context.clock.now(), more=len(peers) > limit)

    async def inspect(self, caller: Session, address: str, limit: int) -> Result:
        key = await self._resolve(caller, address)
        if local := self._records.published_as(key):
            return await super().inspect(caller, local, limit)
        peer = await self._load(key)
        posts = await self._hub.latest(key, min(4 * limit, MAX_ROWS))  # Many are tool calls, which are not shown.
        entries, now = [entry_of(post) for post in posts if post.text][-limit:], self._context.clock.now()
        return inspected(_facts(peer), frame_transcript(f"{quote(peer.name)} ({key})", entries, now), now)

    async def ping(self, caller: Session, address: str, message: str) -> Result:
        key = await self._resolve(caller, address)
        if local := self._records.published_as(key):
            return await super().ping(caller, local, message)
        if key == own_hub_session():
            raise Refusal("self", "That hub session is this program itself.", "Choose another from list_peers.")
        try:
            recipient = await self._context.store.transact(self._records.note, await self._load(key))
        except HubError as error:
            known = self._messaging.session(key)
            if error.code != "unavailable" or not known or known.host != HOST:
                raise
            recipient = known  # Its mail can wait for the hub.
        result = await self._send(caller, recipient, message)
        current = self._records.current(key)
        text = result.text
        if current != key:
            text += f" Its id is now {current}."
        if not self._config.publish:
            text += " It cannot ping back: read any answer later with inspect_peer."
        return Result(text, result.value | {"sessionId": current})

    def _check_reach(self, caller: Session) -> None:
        if not self._messaging.may_reach(caller, self._transport.place):
            raise Refusal(
                "out_of_scope",
                "The hub's sessions are outside this workspace, and crossWorkspace, scope or allowCwds put"
                " them out of reach.",
                "Use session_list, or ask the user.",
            )

    async def _resolve(self, caller: Session, prefix: str) -> str:
        """The hub looks up only whole ids."""
        self._check_reach(caller)
        if HUB_ID.fullmatch(prefix):
            return self._records.current(prefix)
        matches = [peer for peer in await self._hub.sessions() if peer.id.startswith(prefix)]
        if len(matches) > 1:
            some = "; ".join(f"{quote(peer.name)} ({peer.id})" for peer in matches[:_CANDIDATES])
            raise Refusal("ambiguous", f"{quote(prefix)} starts {len(matches)} ids: {some}.", "Use a longer prefix.")
        if not matches:
            raise _not_found(prefix)
        return matches[0].id

    async def _load(self, key: str) -> Peer:
        if (peer := await self._hub.session(key)) is None:
            raise _not_found(key)
        return peer


async def probe(access: Access) -> None:
    """Raises `Refusal` unless the hub answers and takes the token."""
    hub = Hub(access)
    async with hub.http:
        await hub.sessions(1)


def _facts(peer: Peer) -> Json:
    session = Session(SessionId(peer.id), HOST, peer.name, peer.path, status=peer.status, active_at=peer.updated)
    return facts(session, peer.flavor)


def _not_found(prefix: str) -> Refusal:
    return Refusal(
        "not_found", f"No session on the hub has an id that starts {quote(prefix[:100])}.", "See list_peers."
    )
