"""Claims at work between tool calls: they expire on time, and the host's file tools respect them."""

import asyncio
import logging

from session_messaging.errors import Refusal, StoreError
from session_messaging.features.coordination.claims import Claims
from session_messaging.features.coordination.resources import Resource
from session_messaging.features.coordination.tally import Tally
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.framing import DAY
from session_messaging.runtime import Context
from session_messaging.values import FILE_CHANGE, Json, Session

_RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


class Keeper:
    def __init__(self, context: Context, messaging: Messaging, tally: Tally, *, enforce: bool) -> None:
        self._context, self._directory, self._enforce = context, messaging.directory, enforce
        self.claims = Claims(context, messaging, tally, self._changed)
        self._stirred = asyncio.Event()

    def watch(self) -> None:
        """While no path is claimed, the host does not ask at all."""
        self._context.watch_tools([FILE_CHANGE] if self._enforce and self.claims.any_path() else ())

    async def run(self) -> None:
        await self._context.mounted()
        clock = self._context.clock
        while True:
            try:
                self.watch()
                due = self.claims.next_expiry()
                if due is not None and due <= clock.now():
                    await self._context.store.write(self.claims.expire)
                    continue
            except StoreError as error:
                log.warning("%s", error)
                due = clock.now() + _RETRY_SECONDS
            await clock.wait(self._stirred, until=due or clock.now() + DAY)

    @hookimpl
    def store_changed(self) -> None:
        self._stirred.set()

    @hookimpl
    def before_host_tool(self, session: Session, name: str, arguments: Json) -> None:
        if not self._enforce or name != FILE_CHANGE:  # Another plugin may be watching too.
            return
        try:
            refusal = self._refusal(session, arguments["path"])
        except (Refusal, ValueError) as error:  # Neither a store fault nor an odd path may stop an edit.
            log.warning("A write was not checked against claims: %s", error)
        else:
            if refusal:
                raise refusal

    def _refusal(self, writer: Session, path: str) -> Refusal | None:
        session = writer
        while session.subagent and session.parent and (parent := self._directory.get(session.parent)):
            session = parent
        resource = Resource.of_path(writer, path)
        if not (rivals := self.claims.rivals(session.id, resource)):
            return None
        self._context.spawn(self._wait(session, resource))
        return self.claims.refusal(writer, resource, rivals)

    async def _wait(self, session: Session, resource: Resource) -> None:
        await self._context.store.write(self.claims.wait, session, resource)

    def _changed(self) -> None:
        """Watching starts at once, so a claim holds before its holder hears that it has it."""
        self._stirred.set()
        self._context.peers.ring()
        self.watch()
