"""HAPI's three tools over the sessions of this home."""

from session_messaging.api import (
    Capability,
    Context,
    Draft,
    Json,
    Messaging,
    Result,
    Session,
    age,
    check_readable,
    frame_transcript,
    quote,
)


def facts(session: Session, flavor: str) -> Json:
    """A session under HAPI's names."""
    return {
        "sessionId": session.id,
        "name": session.title,
        "active": session.status not in ("stored", "offline"),
        "thinking": session.status == "running",
        "flavor": flavor,
        "path": session.workspace,
        "updatedAt": int(session.active_at * 1000),
    }


def line(peer: Json, now: float) -> str:
    state = "thinking" if peer["thinking"] else "active" if peer["active"] else "inactive"
    since = f"{age(now - peer['updatedAt'] / 1000)} ago"
    return " | ".join(
        [peer["sessionId"], state, peer["flavor"] or "?", quote(peer["name"]), since, quote(peer["path"])]
    )


def listed(peers: list[Json], now: float, *, more: bool) -> Result:
    lines = [line(peer, now) for peer in peers]
    if more:
        lines.append("There are more: raise limit, or use an id.")
    return Result("\n".join(lines) or "No peer sessions.", {"peers": peers, "more": more})


def inspected(peer: Json, transcript: Result, now: float) -> Result:
    return Result(f"{line(peer, now)}\n{transcript.text}", peer | transcript.value)


class LocalPeers:
    def __init__(self, context: Context, messaging: Messaging) -> None:
        self._context, self._messaging = context, messaging

    async def list(self, caller: Session, limit: int) -> Result:
        sessions, total = self._messaging.recent(caller, limit)
        peers = [facts(session, session.host) for session in sessions]
        return listed(peers, self._context.clock.now(), more=total > len(peers))

    async def inspect(self, caller: Session, address: str, limit: int) -> Result:
        session = await self._messaging.find(caller, address)
        check_readable(caller, session, across_workspaces=False)
        self._context.host.require(Capability.TRANSCRIPT)
        entries, now = await self._context.host.transcript(session.id, limit), self._context.clock.now()
        return inspected(facts(session, session.host), frame_transcript(session.label, entries, now), now)

    async def ping(self, caller: Session, address: str, message: str) -> Result:
        return await self._send(caller, await self._messaging.find(caller, address), message)

    async def _send(self, caller: Session, recipient: Session, message: str) -> Result:
        receipt = await self._messaging.send(Draft(caller, recipient, message, kind="ping"))
        return Result(receipt.text, receipt.value | {"sessionId": recipient.id, "name": recipient.title})
