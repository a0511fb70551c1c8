"""What the application's turn function is given."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Protocol

from session_messaging.hosts.embedded.history import History
from session_messaging.hosts.embedded.tool_calls import ToolCalls
from session_messaging.runtime import Tool
from session_messaging.values import Entry, Json, Result, Session, Status


class Runner(Protocol):
    """Whatever runs the turn."""

    history: History
    tools: ToolCalls

    async def call(self, name: str, arguments: object) -> Result: ...

    async def save(self, state: str) -> None: ...

    async def read(self) -> list[Entry]: ...

    async def show(self, status: Status) -> None: ...


class Turn:
    """One turn of one session. The function returns the agent's last words, or None."""

    def __init__(self, agent: Runner, session: Session, messages: list[Entry]) -> None:
        self._agent = agent
        self.session = session
        #: What began this turn: a person's prompt, relays, or both. They are in the history already.
        self.messages = messages
        #: Text to keep for the next turn, such as a framework's own transcript. It is saved as the turn ends.
        self.next_state: str | None = None
        #: Add what each model request uses, so that a person can be told what a prompt has cost.
        self.tokens = 0

    @property
    def text(self) -> str:
        """`messages` as one prompt for a model."""
        return "\n".join(entry.text for entry in self.messages)

    @property
    def history(self) -> list[Entry]:
        """The whole conversation so far, `messages` included."""
        return self._agent.history.entries()

    @property
    def settings(self) -> Json:
        """What the application gave to `Embedded.open`. A session that an agent opens has its creator's."""
        return self._agent.history.settings()

    @property
    def state(self) -> str | None:
        """The latest `next_state` that was saved."""
        return self._agent.history.state()

    @property
    def tools(self) -> list[Tool]:
        """The tools to offer the model now. Each has a `name`, a `description` and JSON Schema `parameters`."""
        return self._agent.tools.offered(self.session)

    async def call(self, name: str, /, **arguments: object) -> Result:
        """Run one of `tools` as this session. A `Refusal`, as a string, is meant for the model."""
        return await self._agent.call(name, arguments)

    async def save(self, state: str) -> None:
        """Set `next_state` and put it on disk now, so that it outlives a crash.

        It must hold the result of every `call` so far: the messages in those results now count as read.
        """
        self.next_state = state
        await self._agent.save(state)

    async def read(self) -> list[Entry]:
        """Between two steps: take the messages that were steered in since. Those never taken start the next turn."""
        return await self._agent.read()

    def check(self, name: str, /, **arguments: object) -> None:
        """Before one of the application's own tools runs: raises `Refusal` if a plugin denies it."""
        self._agent.tools.check(self.session, name, arguments)

    @asynccontextmanager
    async def waiting(self) -> AsyncIterator[None]:
        """Wrap a wait for a person, so that listings show it and whoever started the turn is told."""
        await self._agent.show("waiting")
        try:
            yield
        finally:
            await self._agent.show("running")


TurnFunction = Callable[[Turn], Awaitable[str | None]]
