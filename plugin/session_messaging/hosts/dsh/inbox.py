"""The way into one DSH session: load it, fold its log, and hand it messages."""

import json
from collections.abc import Collection, Sequence
from copy import deepcopy
from typing import Any

import attrs

from session_messaging.errors import Refusal, Unreachable
from session_messaging.events import Dropped, Edited, Event, Read, Removed
from session_messaging.hosts.dsh.index import Index
from session_messaging.hosts.dsh.log import Position
from session_messaging.hosts.dsh.process import Process
from session_messaging.hosts.dsh.release import refusal
from session_messaging.hosts.dsh.wire import NO_SERVICE, BridgeError
from session_messaging.messaging import Messaging
from session_messaging.ports import Contents, Slot
from session_messaging.store import Transaction
from session_messaging.values import Json, MessageId, Relay, Session, SessionId


class DshInbox:
    def __init__(self, process: Process, index: Index, session: SessionId) -> None:
        self._process, self._index, self._id = process, index, session
        self._wire, self._sessions = process.wire, process.sessions
        #: The log has events that are not folded yet.
        self.behind = True
        self.loading = self.reading = False
        self._unfit = False
        self._position = Position()
        self._slots: dict[MessageId, Slot] = {}
        self._awake = self._borrowed = False

    async def open(self, *, load: bool) -> Contents | None:
        session, resumed = self._sessions.get(self._id), False
        assert session
        self._wait_for("deliver")
        if self._id not in self._index.live or session.origin.opening is not None:
            if not load and session.owner is None:
                return None
            await self._load(session)
            self._wait_for("deliver")  # What an agent lacks shows only once there is one.
            resumed = session.origin.opening is None
        if self.behind:
            await self._catch_up()
        return Contents(self._slots, self._awake, resumed)

    async def put(self, relays: Sequence[Relay], withdraw: Collection[MessageId]) -> bool:
        items = [self._item(relay) for relay in relays]
        expected = {"seq": self._position.seq, "awake": self._awake}
        try:
            done = await self._call("put", id=self._id, expected=expected, items=items, withdraw=list(withdraw))
        except BaseException:
            self.behind = True
            raise
        if not done:
            self.behind = True
            return False
        self._slots = {key: slot for key, slot in self._slots.items() if key not in withdraw}
        self._slots |= {relay.message.id: "turn" if relay.delivery == "queue" else "step" for relay in relays}
        self._awake = self._awake or any(relay.delivery != "context" for relay in relays)
        if withdraw:  # Now, while it is still held or failed. Later it might look like a person's removal.
            await self._catch_up()
        return True

    async def interrupt(self, *, turn: bool, jobs_since: float | None) -> None:
        since = None if jobs_since is None else jobs_since * 1000
        await self._call("interrupt", id=self._id, seq=self._position.seq, turn=turn, jobsSince=since)

    def rest(self) -> None:
        """The Python SDK cannot open a session that we resumed until we let go of it."""
        if self._borrowed and not self._awake and not self.behind:
            self._wire.notify("release", id=self._id)

    def _item(self, relay: Relay) -> Json:
        key = relay.message.id
        edited = self._position.edits.get(key)
        texts = [relay.head, relay.message.body, relay.tail] if edited is None else [edited]
        content = [{"type": "text", "text": text} for text in texts]
        message = {"id": key, "role": "user", "content": content, "source": relay.source}
        return {"delivery": relay.delivery, "message": message, "moved": key in self._slots}

    async def _load(self, session: Session) -> None:
        profile = self._process.profile
        self.loading = self.behind = True
        try:
            if profile.headless:
                raise Unreachable("a headless run wakes no other session; the next DSH that stays open delivers it")
            self._wait_for("resume")
            if session.origin.opening is not None:
                self._wait_for("create")
                self._require_presets(session.origin.opening.get("agentPreset"))
                await self._create(session)
            else:
                if not profile.presets:
                    self._unfit = self._unfit or bool(await self._wire.call("preset", id=self._id))
                    self._require_presets(self._unfit)
                await self._wire.call("resume", id=self._id)
            await self._index.save()
        except BridgeError as error:
            if error.code in ("session/not-found", "SESSION_QUERY_SESSION_NOT_FOUND"):
                raise Refusal("not_found", "that session no longer exists") from error
            if error.code == NO_SERVICE:
                raise Unreachable("this DSH profile cannot resume sessions; one that can delivers it") from error
            if error.code in ("session/writer-held", "SessionAlreadyOwnedError"):
                raise Unreachable("another DSH process has that session open", retry=True) from error
            raise
        finally:
            self.loading = False

    async def _call(self, method: str, **params: object) -> Any:
        """A `TypeError` means that DSH has changed in a way that the bridge's checks miss. No retry would help."""
        try:
            return await self._wire.call(method, **params)
        except BridgeError as error:
            if error.code != "TypeError":
                raise
            raise refusal("deliver", [f"something that the plugin expects ({error})"]) from error

    def _wait_for(self, capability: str) -> None:
        """New mail is refused without it. What was accepted before waits for a release that has it."""
        if not self._process.release.has(capability):
            raise Unreachable(self._process.release.lacking[capability].en.rstrip("."))

    def _require_presets(self, needed: object) -> None:
        if needed and not self._process.profile.presets:
            raise Unreachable("this DSH profile cannot restore that session's preset; DSH's web app delivers it")

    async def _create(self, session: Session) -> None:
        """DSH would give a second, parallel attempt another id, so the attempt is claimed in the store first."""
        store = self._process.runtime.store
        if not await store.transact(self._sessions.claim, self._id):
            raise Unreachable("another process is opening that session")
        where = {"cwd": session.workspace, "folder": session.cwd}
        await self._wire.call("create", id=self._id, title=session.title, settings=session.origin.opening, **where)
        await store.transact(lambda tx: self._sessions.update(tx, self._sessions.require(self._id), opening=None))

    async def _catch_up(self) -> None:
        store = self._process.runtime.store
        if self._position.seq is None and (
            saved := store.one("SELECT position FROM dsh_logs WHERE session = ?", (self._id,))
        ):
            self._position = Position(**json.loads(saved))
        self.behind, self.reading = False, True
        try:
            log = await self._call("read", id=self._id, seq=self._position.seq)
            if log is None:
                raise Unreachable("that session is stopping; it is delivered right after", retry=True)
            self._position = await store.transact(self._record, log)
        except BaseException:
            self.behind, self._position = True, Position()  # The store knows whether the commit happened.
            raise
        finally:
            self.reading = False
        self._slots, self._awake, self._borrowed = self._position.slots, log["awake"], log["borrowed"]

    def _record(self, tx: Transaction, log: Json) -> Position:
        self._process.runtime.require(Messaging)  # While it is off, the events would be lost.
        position = deepcopy(self._position)
        events = [event for event in position.advance(log["events"]) if self._counts(event)]
        position.seq, position.inbox = log["seq"], log["inbox"]
        if events and (session := self._sessions.get(self._id)):
            self._sessions.record(tx, session, events)
        tx.run("REPLACE INTO dsh_logs VALUES (?, ?)", (self._id, json.dumps(attrs.asdict(position))))
        return position

    def _counts(self, event: Event) -> bool:
        """A fork's log starts with copies of its origin's mail, which say nothing of the real ones."""
        if isinstance(event, Read):  # Also one that was held just too late, or a yes would have it read twice.
            return self._sessions.is_for(self._id, event.id)
        return not isinstance(event, Removed | Edited | Dropped) or self._sessions.is_due(self._id, event.id)
