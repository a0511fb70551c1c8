"""One embedded session: its inbox, and the task that runs its turns."""

import asyncio
import contextvars
import inspect
import logging
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from attrs import define

from session_messaging.errors import Refusal, Unreachable
from session_messaging.events import Ended, Event, PersonWrote, Read
from session_messaging.hosts.embedded.applications import Application
from session_messaging.hosts.embedded.following import Followers
from session_messaging.hosts.embedded.history import History
from session_messaging.hosts.embedded.home_loop import HomeLoop
from session_messaging.hosts.embedded.outages import is_outage
from session_messaging.hosts.embedded.tool_calls import ToolCalls
from session_messaging.hosts.embedded.turn import Turn, TurnFunction
from session_messaging.hosts.embedded.turn_events import TextWritten, TurnFinished, TurnStarted
from session_messaging.messaging import Messaging
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.ports import Contents, Slot
from session_messaging.runtime import Runtime
from session_messaging.store import Transaction
from session_messaging.values import Ending, Entry, MessageId, Relay, Result, Session, SessionId, Status

T = TypeVar("T")

log = logging.getLogger(__name__)


@define(eq=False)
class Surroundings:
    """What all the agents of a process share."""

    runtime: Runtime
    sessions: HostedSessions
    tools: ToolCalls
    application: Application
    run_turn: TurnFunction
    home: HomeLoop
    followers: Followers
    #: The process is ending, so no turn may start.
    closing: bool = False


@define(eq=False)
class _Prompt:
    text: str
    answer: asyncio.Future[Any]
    #: The context variables of whoever wrote it.
    context: contextvars.Context


def _stopped() -> Refusal:
    return Refusal("stopped", "The session was stopped before it answered.")


class Agent:
    """The inbox is only in memory: until a message is in the history, the outbox is its record."""

    def __init__(self, shared: Surroundings, session: SessionId) -> None:
        self._shared, self._id, self.tools = shared, session, shared.tools
        self._runtime, self._store, self._sessions = shared.runtime, shared.runtime.store, shared.sessions
        self.home, self.followers = shared.home, shared.followers
        self.history = History(self._store, session)
        self.runner: asyncio.Task[None] | None = None
        self._turn: asyncio.Task[str] | None = None
        #: The turn whose function has not returned yet.
        self._running: Turn | None = None
        self._inbox: dict[MessageId, Relay] = {}
        self._prompts: list[_Prompt] = []
        #: The messages in this turn's tool results, and those among them whose results the turn has saved.
        self._carried: set[MessageId] = set()
        self._saved: set[MessageId] = set()
        self._loaded = self._stopping = False
        #: When its turn last showed a sign of life.
        self.active_at = 0.0

    async def open(self, *, load: bool) -> Contents | None:
        resumed = False
        if not self._loaded:
            if not load:
                return None
            resumed = await self._store.transact(self.load)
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

    def load(self, tx: Transaction) -> bool:
        """Take the session for this process. Says whether it was stored, rather than new."""
        session, me = self.session(), self._runtime.peers.id
        if session.owner not in (None, me):
            raise Unreachable("another process has that session open")
        self._shared.application.require(self._id)
        if session.origin.opening is not None:
            self.history.begin(tx, session.workspace, session.origin.opening)
        self.recover(tx, self._sessions.update(tx, session, owner=me, status="idle", opening=None))
        tx.after_commit(lambda: setattr(self, "_loaded", True))
        return session.origin.opening is None

    def recover(self, tx: Transaction, session: Session) -> Session:
        """Report a turn whose end a crash, or messaging being off, left unreported."""
        if session.turn.reading and self._turn is None:
            ending, at, text = self.history.last_ending()
            return self._sessions.record(tx, session, [Ended(ending, at, text, cut_short=ending == "interrupted")])
        return session

    async def prompt(self, text: str) -> Any:
        self.require_outside_turn("prompt")
        self._require_unarchived()
        if not self._loaded:
            await self._store.transact(self._load_for_person)
        await self._sessions.deliver(self._id)  # Parked mail goes in first, and is read with the prompt.
        if self._shared.closing:
            raise _stopped()
        self._require_unarchived()  # It may have been archived meanwhile.
        prompt = _Prompt(text, asyncio.get_running_loop().create_future(), contextvars.copy_context())
        self._prompts.append(prompt)
        self._wake()
        return await prompt.answer

    def session(self) -> Session:
        return self._sessions.require(self._id)

    def is_running(self, turn: Turn) -> bool:
        return turn is self._running

    def require_outside_turn(self, method: str) -> None:
        if self._turn is not None and self._turn is asyncio.current_task():
            cause = f"{method} would wait for the very turn that called it."
            raise Refusal("own_turn", cause, "Call it from a task of its own, and let the turn end.")

    async def call(self, name: str, arguments: object) -> Result:
        result = await self.tools.call(self._id, name, arguments, by_agent=True)
        self._carried.update(result.carries)
        return result

    async def save(self, state: str) -> None:
        self.note_life()
        saved = self._saved = set(self._carried)
        await self._persist(lambda tx: self._save(tx, state, saved))

    async def read(self) -> list[Entry]:
        self.note_life()
        if all(relay.delivery == "queue" for relay in self._inbox.values()):
            return []
        return (await self._persist(lambda tx: self._take(tx, None, first=False)))[1]

    async def show(self, status: Status, question: str = "") -> None:
        await self._persist(lambda tx: self._sessions.update(tx, self.session(), status=status, question=question))

    def note_life(self) -> None:
        self.active_at = self._runtime.clock.now()

    def interrupt(self) -> None:
        """End the running turn, unless another has begun since its work was cancelled or paused."""
        turn = self.session().turn
        if self._turn and (turn.cancelled or turn.paused):
            self._turn.cancel()

    async def stop(self) -> None:
        """A person's Stop."""
        if self.runner:
            self._stopping = True
            if self._turn:
                self._turn.cancel()
            await asyncio.wait([self.runner])

    def _require_unarchived(self) -> None:
        if self.session().archived:
            raise Refusal("archived", "That session is archived.", "Restore it with update(session, archived=False).")

    def _load_for_person(self, tx: Transaction) -> None:
        application = self._shared.application
        if (name := application.of(self._id)) is None:
            application.adopt(tx, self._id)
        elif not application.owns(self._id):
            cure = f"Write to it there. If that is this application, give Embedded name={name!r}, or call adopt."
            raise Refusal("other_application", f"That session belongs to the application {name!r}.", cure)
        try:
            self.load(tx)
        except Unreachable as error:
            raise Refusal("session_busy", "Another process has that session open.", "Write to it there.") from error

    def _wake(self) -> None:
        if not self.runner and not self._shared.closing:
            self.runner = asyncio.create_task(self._run())

    async def _run(self) -> None:
        prompt = None
        try:
            while await self._may_go_on() and (self._prompts or self._has_waking_mail()):
                prompt = self._prompts[0] if self._prompts else None
                session, entries = await self._persist(lambda tx: self._take(tx, prompt, first=True))  # noqa: B023
                if entries:
                    await self._run_turn(Turn(self, session, entries), prompt)
        finally:
            for unanswered in filter(None, (prompt, *self._prompts)):
                if not unanswered.answer.done():
                    unanswered.answer.set_exception(_stopped())
            self._prompts.clear()
            self.runner, self._stopping = None, False
        if self._inbox:
            self._sessions.deliver_soon(self._id)

    async def _may_go_on(self) -> bool:
        await self._runtime.steady.wait()
        return not (self._stopping or self._shared.closing)

    def _has_waking_mail(self) -> bool:
        waking = any(relay.delivery != "context" for relay in self._inbox.values())
        return waking and self._runtime.find(Messaging) is not None

    async def _run_turn(self, turn: Turn, prompt: _Prompt | None) -> None:
        ending: Ending = "completed"
        text, failure = "", None
        self._running = turn
        self.note_life()
        if self.followers:
            self.followers.publish(TurnStarted(turn.session, list(turn.messages)))
        # Never the context of whatever woke the session, which may be another session's turn.
        context = prompt.context if prompt else self.home.context.copy()
        self._turn = asyncio.create_task(self._last_words(turn), context=context)
        try:
            if self._stopping:
                self._turn.cancel()
            text = await self._turn
        except asyncio.CancelledError:
            if self._shared.closing:
                self._publish_end(turn, "interrupted", "", None, None)
                raise
            ending = "interrupted"
        except Exception as error:
            if not prompt:
                log.exception("A turn of %s failed", self._id)
            ending, failure = "failed", error
        finally:
            self._running = None
        if self._stopping:  # Also if the turn function caught the cancellation.
            ending = "stopped"
        await self._persist(lambda tx: self._end(tx, ending, text, turn, failure))
        if self._carried:
            self._sessions.deliver_soon(self._id)  # Those that are still unread now come as messages.
        self._turn, self._carried, self._saved = None, set(), set()
        output = getattr(turn, "output", text) if ending == "completed" else None
        self._publish_end(turn, ending, text, output, failure)
        if prompt and not prompt.answer.done():
            if failure:
                prompt.answer.set_exception(failure)
            elif ending == "completed":
                prompt.answer.set_result(output)
            else:
                prompt.answer.set_exception(_stopped())

    async def _last_words(self, turn: Turn) -> str:
        running = self._shared.run_turn(turn)
        if not inspect.isawaitable(running):
            raise Refusal("bad_turn", "The turn function is not async.", "Define it with `async def`.")
        words = await running or ""
        if not isinstance(words, str):
            cause = f"The turn function returned a {type(words).__name__}, which is not text."
            raise Refusal("bad_turn", cause, "Put the object in turn.output, and return its text form.")
        return words.encode(errors="replace").decode()

    def _publish_end(self, turn: Turn, ending: Ending, text: str, output: Any, error: Exception | None) -> None:
        if not self.followers:
            return
        if text and isinstance(output, str) and not turn.has_shown_text:
            self.followers.publish(TextWritten(turn.session, text))
        self.followers.publish(TurnFinished(turn.session, ending, text, output, error))

    def _take(self, tx: Transaction, prompt: _Prompt | None, *, first: bool) -> tuple[Session, list[Entry]]:
        """Move into the history all that is ready for this step and, as a turn begins, one prompt or queued message."""
        session, now = self.recover(tx, self.session()), self._runtime.clock.now()
        ready = self._ready(starts_turn=first and not prompt)
        tx.after_commit(lambda: self._drop(ready))
        # After a reload, the courier no longer knows what a tool's result has carried.
        unseen = [relay for relay in ready if relay.message.id not in self._carried and not session.archived]
        relays = [relay for relay in unseen if self._sessions.is_due(self._id, relay.message.id)]
        entries = [self.history.add_relay(tx, relay, now) for relay in relays]
        events: list[Event] = [Read(relay.message.id, now, started=first and not prompt) for relay in relays]
        if prompt:
            tx.after_commit(lambda: self._prompts.remove(prompt))
            entries.append(self.history.add_prompt(tx, prompt.text, now))
            events.append(PersonWrote(now))
        if entries:
            session = self._sessions.record(tx, session, events, status="running")
        return session, entries

    def _ready(self, *, starts_turn: bool) -> list[Relay]:
        """While messaging is off, mail stays in the inbox."""
        if self._runtime.find(Messaging) is None:
            return []
        ready = [relay for relay in self._inbox.values() if relay.delivery != "queue"]
        queued = [relay for relay in self._inbox.values() if relay.delivery == "queue"]
        return ready + queued[:1] if starts_turn else ready

    def _drop(self, relays: Sequence[Relay]) -> None:
        for relay in relays:
            self._inbox.pop(relay.message.id, None)

    def _end(self, tx: Transaction, ending: Ending, text: str, turn: Turn, failure: Exception | None) -> None:
        now = self._runtime.clock.now()
        self.history.add_ending(tx, ending, text, now)
        self._save(tx, turn.next_state, self._carried if ending == "completed" else self._saved)
        ended = Ended(ending, now, text, turn.tokens, outage=is_outage(failure))
        self._sessions.record(tx, self.session(), [ended], status="idle", question="")

    def _save(self, tx: Transaction, state: str | None, carried: Collection[MessageId]) -> None:
        if state is not None:
            self.history.save_state(tx, state)
        self.tools.mark_carried(tx, self._id, carried)

    async def _persist(self, job: Callable[[Transaction], T]) -> T:
        """A turn can neither go on nor end without its record, so this outlasts a store that is locked or full."""
        return await self._runtime.scheduler.retry(lambda: self._store.transact(job))
