"""What the application's turn function is given."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Protocol

from session_messaging.errors import Refusal
from session_messaging.hosts.embedded import arguments as checked
from session_messaging.hosts.embedded.following import Followers
from session_messaging.hosts.embedded.history import History
from session_messaging.hosts.embedded.home_loop import HomeLoop, in_loop_thread, on_loop
from session_messaging.hosts.embedded.tool_calls import ToolCalls
from session_messaging.hosts.embedded.turn_events import (
    MessagesRead,
    TextWritten,
    ToolCalled,
    ToolReturned,
    TurnEvent,
)
from session_messaging.runtime import Tool
from session_messaging.values import Entry, Json, Result, Rights, Session, Status


class Runner(Protocol):
    """Whatever runs the turn."""

    history: History
    tools: ToolCalls
    home: HomeLoop
    followers: Followers

    def session(self) -> Session: ...

    def is_running(self, turn: "Turn") -> bool: ...

    async def call(self, name: str, arguments: object) -> Result: ...

    async def save(self, state: str) -> None: ...

    async def read(self) -> list[Entry]: ...

    async def show(self, status: Status, question: str = "") -> None: ...

    def note_life(self) -> None: ...


class Turn:
    """One turn of one session. The function returns the agent's last words, or None. Any thread may use it."""

    #: Set this to an object, and the application gets it in place of the last words. Other sessions get the words.
    output: Any

    def __init__(self, agent: Runner, session: Session, messages: list[Entry]) -> None:
        self._agent, self._home, self._followers = agent, agent.home, agent.followers
        self.session = session
        #: What began this turn: a person's prompt, relays, or both. They are in the history already.
        self.messages = messages
        self._next_state: str | None = None
        self._tokens = 0
        #: `show_text` has been given some text.
        self.has_shown_text = False

    @property
    def text(self) -> str:
        """`messages` as one prompt for a model."""
        return "\n".join(entry.text for entry in self.messages)

    @property
    def folder(self) -> Path:
        """Where the session works: its workspace, a folder inside it, or its own worktree."""
        return Path(self.session.cwd or self.session.workspace)

    @property
    @in_loop_thread
    def history(self) -> list[Entry]:
        """The whole conversation so far, `messages` included."""
        return self._agent.history.entries()

    @property
    @in_loop_thread
    def settings(self) -> Json:
        """What the application gave to `Embedded.open`. A session that an agent opens has its creator's."""
        return self._agent.history.settings()

    @property
    @in_loop_thread
    def model(self) -> str | None:
        """The model that was chosen for the session, or None for the application's default."""
        return self._agent.history.model()

    @property
    @in_loop_thread
    def rights(self) -> Rights:
        """The session's rights now, even if they were changed during this turn."""
        return Rights(self._agent.session().rights)

    @property
    @in_loop_thread
    def state(self) -> str | None:
        """The latest `next_state` that was saved."""
        return self._agent.history.state()

    @property
    def next_state(self) -> str | None:
        """Text to keep for the next turn, such as a framework's own transcript. It is saved as the turn ends."""
        return self._next_state

    @next_state.setter
    def next_state(self, state: str | None) -> None:
        self._next_state = None if state is None else checked.text("next_state", state)

    @property
    def tokens(self) -> int:
        """Add what each model request uses, so that a person can be told what a prompt has cost."""
        return self._tokens

    @tokens.setter
    def tokens(self, tokens: int) -> None:
        self._tokens = checked.count("tokens", tokens)

    @property
    @in_loop_thread
    def tools(self) -> list[Tool]:
        """The tools to offer the model now. Each has a `name`, a `description` and JSON Schema `parameters`."""
        return self._agent.tools.offered(self.session)

    @on_loop
    async def call(self, name: str, /, **arguments: object) -> Result:
        """Run one of `tools` as this session. A `Refusal`, as a string, is meant for the model."""
        call = self.show_call(name, arguments)
        try:
            result = await self._agent.call(name, arguments)
        except Refusal as refusal:
            self.show_result(call, str(refusal), failed=True)
            raise
        self.show_result(call, result.text)
        return result

    @on_loop
    async def save(self, state: str) -> None:
        """Set `next_state` and put it on disk now, so that it outlives a crash.

        It must hold the result of every `call` so far: the messages in those results now count as read.
        """
        self._require_running()
        self._next_state = checked.text("state", state)
        await self._agent.save(state)

    @on_loop
    async def read(self) -> list[Entry]:
        """Between two steps: take the messages that were steered in since. Those never taken start the next turn."""
        self._require_running()
        if entries := await self._agent.read():
            self._publish(MessagesRead(self.session, list(entries)))
        return entries

    @in_loop_thread
    def check(self, name: str, /, **arguments: object) -> None:
        """Before one of the application's own tools runs: raises `Refusal` if a plugin denies it."""
        self._agent.tools.check(self.session, checked.text("name", name), arguments)

    @asynccontextmanager
    async def waiting(self, question: str = "") -> AsyncIterator[None]:
        """Wrap a wait for a person, so that listings show it and whoever started the turn is told.

        The dispatcher of its task also gets the `question`.
        """
        await self._show_status("waiting", checked.text("question", question))
        try:
            yield
        finally:
            if self._agent.is_running(self):
                await self._show_status("running")

    @property
    def followed(self) -> bool:
        """Whether anyone follows this session now. If not, there is no need to stream."""
        return bool(self._followers.of(self.session))

    def show_text(self, text: str) -> None:
        """Give followers the next piece of what the agent writes. It is not stored."""
        if checked.piece("text", text):
            self.has_shown_text = True
            self._publish(TextWritten(self.session, text))

    def show_call(self, name: str, arguments: Json) -> ToolCalled:
        """Tell followers that one of the application's own tools begins. `call` does so for ours."""
        call = ToolCalled(self.session, checked.text("name", name), checked.named("arguments", arguments))
        self._publish(call)
        return call

    def show_result(self, call: ToolCalled, result: object, *, failed: bool = False) -> None:
        """Tell them how the `call` that `show_call` returned has ended."""
        if self._followers:
            self._publish(ToolReturned(self.session, call, str(result), failed))

    def _publish(self, event: TurnEvent) -> None:
        self._agent.note_life()
        if self._followers and self._agent.is_running(self):
            self._followers.publish(event)

    @on_loop
    async def _show_status(self, status: Status, question: str = "") -> None:
        self._require_running()
        await self._agent.show(status, question)

    def _require_running(self) -> None:
        if not self._agent.is_running(self):
            raise Refusal("turn_over", "That turn has ended.", "Use the Turn of the session's running turn.")


TurnFunction = Callable[[Turn], Awaitable[str | None]]
