"""One embedded session: its inbox, and the task that runs its turns."""

import asyncio
import logging
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, TypeVar

from attrs import define

from session_messaging.errors import Refusal, StoreError, Unreachable
from session_messaging.hosts.embedded.history import History
from session_messaging.hosts.embedded.turn import Turn
from session_messaging.messaging import Messaging
from session_messaging.messaging.journal import Ended, Event, PersonWrote, Read
from session_messaging.ports import Contents, Slot
from session_messaging.values import Ending, Entry, MessageId, Relay, Result, Session, SessionId, Status

if TYPE_CHECKING:
    from session_messaging.hosts.embedded.host import EmbeddedHost

T = TypeVar("T")

_RETRY_SECONDS = 1.0

log = logging.getLogger(__name__)


@define(eq=False)
class _Prompt:
    text: str
    answer: asyncio.Future[str]


def _stopped() -> Refusal:
    return Refusal("stopped", "The session was stopped before it answered.")


class Agent:
    """The inbox is only in memory: until a message is in the history, the outbox is its record."""

    def __init__(self, host: "EmbeddedHost", session: SessionId) -> None:
        self.host, self._id = host, session
        self._runtime, self._store = host.runtime, host.runtime.store
        self.history = History(self._store, session)
        self.runner: asyncio.Task[None] | None = None
        self._turn: asyncio.Future[str | None] | None = None
        self._inbox: dict[MessageId, Relay] = {}
        self._prompts: list[_Prompt] = []
        #: The messages in this turn's tool results, and those among them whose results the turn has saved.
        self._carried: set[MessageId] = set()
        self._saved: set[MessageId] = set()
        self._loaded = self._stopping = False

    async def open(self, *, load: bool) -> Contents | None:
        resumed = False
        if not self._loaded:
            if not load:
                return None
            resumed = await self._store.write(self.load)
        slots: dict[MessageId, Slot] = {
            key: "turn" if relay.delivery == "queue" else "step" for key, relay in self._inbox.items()
        }
        return Contents(slots, self.runner is not None, resumed)

    async def put(self, relays: Sequence[Relay], withdraw: Collection[MessageId]) -> bool:
        for key in (*withdraw, *(relay.message.id for relay in relays)):
            self._inbox.pop(key, None)
        self._inbox |= {relay.message.id: relay for relay in relays}
        if any(relay.delivery != "context" for relay in relays):
            self._wake()
        return True

    def rest(self) -> None:
        """A loaded session stays loaded until the process ends, as in DSH."""

    def load(self) -> bool:
        """Inside `Store.write`: take the session for this process. Says whether it was stored, rather than new."""
        session, me = self.host.session(self._id), self._runtime.peers.id
        if session.owner not in (None, me):
            raise Unreachable("another process has that session open")
        self.host.application.require(self._id)
        if session.opening is not None:
            self.history.begin(session.workspace, session.opening)
        self.recover(self.host.directory.update(session, owner=me, status="idle", opening=None))
        self._store.after_commit(lambda: setattr(self, "_loaded", True))
        return session.opening is None

    def recover(self, session: Session) -> Session:
        """Inside `Store.write`: report a turn whose end a crash, or messaging being off, left unreported."""
        if session.reading and self._turn is None:
            return self._record(session, [Ended(*self.history.last_ending())])
        return session

    async def prompt(self, text: str) -> str:
        if not self._loaded:
            await self._store.write(self._load_for_person)
        if messaging := self._runtime.find(Messaging):
            await messaging.courier.round(self._id)  # Parked mail goes in first, and is read with the prompt.
        if self.host.closing:
            raise _stopped()
        prompt = _Prompt(text, asyncio.get_running_loop().create_future())
        self._prompts.append(prompt)
        self._wake()
        return await prompt.answer

    async def call(self, name: str, arguments: object) -> Result:
        result = await self.host.call(self._id, name, arguments, by_agent=True)
        self._carried.update(result.carries)
        return result

    async def save(self, state: str) -> None:
        saved = self._saved = set(self._carried)
        await self._persist(lambda: self._save(state, saved))

    async def read(self) -> list[Entry]:
        if all(relay.delivery == "queue" for relay in self._inbox.values()):
            return []
        return (await self._persist(lambda: self._take(None, first=False)))[1]

    async def show(self, status: Status) -> None:
        await self._persist(lambda: self.host.directory.update(self.host.session(self._id), status=status))

    async def stop(self) -> None:
        """A person's Stop."""
        if self.runner:
            self._stopping = True
            if self._turn:
                self._turn.cancel()
            await asyncio.wait([self.runner])

    def _load_for_person(self) -> None:
        application = self.host.application
        if (name := application.of(self._id)) is None:
            application.adopt(self._id)
        elif not application.owns(self._id):
            cure = f"Write to it there. If that is this application, give Embedded name={name!r}, or call adopt."
            raise Refusal("other_application", f"That session belongs to the application {name!r}. {cure}")
        try:
            self.load()
        except Unreachable as error:
            raise Refusal("session_busy", "Another process has that session open. Write to it there.") from error

    def _wake(self) -> None:
        if not self.runner and not self.host.closing:
            self.runner = asyncio.create_task(self._run())

    async def _run(self) -> None:
        prompt = None
        try:
            while await self._may_go_on() and (self._prompts or self._has_waking_mail()):
                prompt = self._prompts[0] if self._prompts else None
                session, entries = await self._persist(lambda: self._take(prompt, first=True))  # noqa: B023
                if entries:
                    await self._run_turn(Turn(self, session, entries), prompt)
        finally:
            for unanswered in filter(None, (prompt, *self._prompts)):
                if not unanswered.answer.done():
                    unanswered.answer.set_exception(_stopped())
            self._prompts.clear()
            self.runner, self._stopping = None, False
        if self._inbox and (messaging := self._runtime.find(Messaging)):
            messaging.courier.kick(self._id)

    async def _may_go_on(self) -> bool:
        await self._runtime.steady.wait()
        return not (self._stopping or self.host.closing)

    def _has_waking_mail(self) -> bool:
        waking = any(relay.delivery != "context" for relay in self._inbox.values())
        return waking and self._runtime.find(Messaging) is not None

    async def _run_turn(self, turn: Turn, prompt: _Prompt | None) -> None:
        ending: Ending = "completed"
        text, failure = "", None
        self._turn = asyncio.ensure_future(self.host.run_turn(turn))
        try:
            if self._stopping:
                self._turn.cancel()
            text = (await self._turn or "").encode(errors="replace").decode()
        except asyncio.CancelledError:
            if self.host.closing:
                raise
            ending = "interrupted"
        except Exception as error:
            if not prompt:
                log.exception("A turn of %s failed", self._id)
            ending, failure = "failed", error
        if self._stopping:  # Also if the turn function caught the cancellation.
            ending = "stopped"
        await self._persist(lambda: self._end(ending, text, turn))
        if self._carried and (messaging := self._runtime.find(Messaging)):
            messaging.courier.kick(self._id)  # Those that are still unread now come as messages.
        self._turn, self._carried, self._saved = None, set(), set()
        if prompt and not prompt.answer.done():
            if failure:
                prompt.answer.set_exception(failure)
            elif ending == "completed":
                prompt.answer.set_result(text)
            else:
                prompt.answer.set_exception(_stopped())

    def _take(self, prompt: _Prompt | None, *, first: bool) -> tuple[Session, list[Entry]]:
        """Move into the history all that is ready for this step and, as a turn begins, one prompt or queued message."""
        session, now = self.recover(self.host.session(self._id)), self._runtime.clock.now()
        ready = [relay for relay in self._inbox.values() if relay.delivery != "queue"]
        if first and not prompt:
            ready += [relay for relay in self._inbox.values() if relay.delivery == "queue"][:1]
        relays = []
        if messaging := self._runtime.find(Messaging):
            self._store.after_commit(lambda: [self._inbox.pop(relay.message.id, None) for relay in ready])
            if not session.archived:
                # After a reload, the courier no longer knows what a tool's result has carried.
                unseen = [relay for relay in ready if relay.message.id not in self._carried]
                relays = [relay for relay in unseen if messaging.outbox.awaits(self._id, relay.message.id)]
        entries = [self.history.add_relay(relay, now) for relay in relays]
        events: list[Event] = [Read(relay.message.id, now, started=first and not prompt) for relay in relays]
        if prompt:
            self._store.after_commit(lambda: self._prompts.remove(prompt))
            entries.append(self.history.add_prompt(prompt.text, now))
            events.append(PersonWrote(now))
        return self._record(session, events, status="running") if entries else session, entries

    def _end(self, ending: Ending, text: str, turn: Turn) -> None:
        now = self._runtime.clock.now()
        self.history.add_ending(ending, text, now)
        self._save(turn.next_state, self._carried if ending == "completed" else self._saved)
        self._record(self.host.session(self._id), [Ended(ending, now, text, turn.tokens)], status="idle")

    def _save(self, state: str | None, carried: Collection[MessageId]) -> None:
        if state is not None:
            self.history.save_state(state)
        self.host.mark_carried(self._id, carried)

    def _record(self, session: Session, events: list[Event], **facts: object) -> Session:
        if messaging := self._runtime.find(Messaging):
            return messaging.journal.record(session, events, **facts)
        return self.host.directory.update(session, **facts)

    async def _persist(self, job: Callable[[], T]) -> T:
        """A turn can neither go on nor end without its record, so this outlasts a store that is locked or full."""
        while True:
            try:
                return await self._store.write(job)
            except StoreError as error:
                log.warning("%s", error)
                await asyncio.sleep(_RETRY_SECONDS)
