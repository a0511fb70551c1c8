"""Claims at work between tool calls: they expire on time, and the host's file tools respect them."""

import asyncio
import logging

from session_messaging.api import (
    FILE_CHANGE,
    Context,
    Json,
    Messaging,
    Problem,
    Refusal,
    Session,
    hookimpl,
)
from session_messaging.features.coordination.claims import Claims
from session_messaging.features.coordination.counts import EventCounts
from session_messaging.features.coordination.resources import Resource

log = logging.getLogger(__name__)


class Enforcement:
    def __init__(self, context: Context, messaging: Messaging, counts: EventCounts, *, enforce: bool) -> None:
        self._context, self._messaging, self._enforce = context, messaging, enforce
        self.claims = Claims(context, messaging, counts, self._changed)
        self._look_again = asyncio.Event()

    def watch(self) -> None:
        """While no path is claimed, the host does not ask at all."""
        self._context.watch_tools([FILE_CHANGE] if self._enforce and self.claims.any_path() else ())

    async def run(self) -> None:
        await self._context.mounted()
        await self._context.scheduler.when_due(self._expire, self._look_again)

    async def _expire(self) -> float | None:
        """Gives the time when the next claim expires."""
        due = self.claims.next_expiry()
        if due is not None and due <= self._context.clock.now():
            await self._context.store.transact(self.claims.expire)
        self.watch()
        return self.claims.next_expiry()

    @hookimpl
    def store_changed(self) -> None:
        self._look_again.set()

    @hookimpl
    def before_host_tool(self, session: Session, name: str, arguments: Json) -> None:
        if not self._enforce or name != FILE_CHANGE:  # Another plugin may be watching too.
            return
        try:
            refusal = self._refusal(session, arguments["path"])
        except (Problem, ValueError) as error:  # Neither a store fault nor an odd path may stop an edit.
            log.warning("A write was not checked against claims: %s", error)
        else:
            if refusal:
                raise refusal

    def _refusal(self, writer: Session, path: str) -> Refusal | None:
        session = self._top_session(writer)
        resource = Resource.of_path(writer, path)
        if not (rivals := self.claims.rivals(session.id, resource)):
            return None
        self._context.spawn(self._wait(session, resource))
        return self.claims.refusal(writer, resource, rivals)

    def _top_session(self, session: Session) -> Session:
        """A sub-agent writes under the claims of the session that it belongs to."""
        parent = self._messaging.session(session.origin.parent) if session.subagent and session.origin.parent else None
        return self._top_session(parent) if parent else session

    async def _wait(self, session: Session, resource: Resource) -> None:
        await self._context.store.transact(self.claims.wait, session, resource)

    def _changed(self) -> None:
        """Watching starts at once, so a claim holds before its holder hears that it has it."""
        self._look_again.set()
        self._context.peers.ring()
        self.watch()
