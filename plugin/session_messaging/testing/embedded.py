"""The embedded host as a `Rig`, on an event loop in a thread of its own."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from session_messaging.errors import Refusal
from session_messaging.hosts.embedded import Embedded, Turn
from session_messaging.testing.clock import FakeClock
from session_messaging.testing.model import Call, Model, Step
from session_messaging.testing.rig import Rig, Rows
from session_messaging.values import Entry, MessageId, Result, Rights, SessionId

T = TypeVar("T")


class EmbeddedRig(Rig):
    app: Embedded

    def __init__(
        self,
        home: Path,
        rows: Rows | None = None,
        model: Model | None = None,
        *,
        clock: FakeClock | None = None,
        plugins: Iterable[object] = (),
    ) -> None:
        super().__init__(home, rows, model)
        self.clock, self._plugins = clock or FakeClock(), list(plugins)
        self._loop: asyncio.AbstractEventLoop | None = None

    def run(self, work: Callable[[], Awaitable[T]]) -> T:
        """Await something on the host's loop, such as `lambda: rig.app.prompt(session, "hi")`."""
        assert self._loop, "the host is not running"

        async def call() -> T:
            return await work()

        return asyncio.run_coroutine_threadsafe(call(), self._loop).result()

    def look(self, read: Callable[[], T]) -> T:
        """Call a plain function on the host's loop."""
        return self.run(lambda: asyncio.sleep(0, read()))

    def start(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._prompts: set[asyncio.Task[None]] = set()
        self._requests = ThreadPoolExecutor(256)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.app = Embedded(self._turn, self.home, patches=[self.patch], plugins=self._plugins, clock=self.clock)
        try:
            self.run(self.app.__aenter__)
        except BaseException:
            self._end_loop()
            raise

    def quit(self) -> None:
        if self._loop:
            self.run(self.app.__aexit__)
            self._end_loop()

    def kill(self) -> None:
        async def crash() -> None:
            self.app.runtime.store.close()
            await self.app.__aexit__()

        self.run(crash)
        self._end_loop()

    def configure(self, rows: Rows) -> None:
        self._write_rows(rows)
        self.run(self.app.reload)

    def open(self, title: str, workspace: str = "main", rights: Rights = Rights.WORKSPACE_WRITE) -> SessionId:
        """Open a session that has had no turn."""
        return self.run(lambda: self.app.open(title, self.workspace(workspace), rights=rights))

    def session(self, title: str, workspace: str = "main", rights: Rights = Rights.WORKSPACE_WRITE) -> str:
        session = self.open(title, workspace, rights)
        self.run(lambda: self.app.prompt(session, "hello"))
        return session

    def prompt(self, session: str, text: str) -> None:
        async def write() -> None:
            with suppress(Exception):  # As in DSH, how the turn ends is not this call's business.
                await self.app.prompt(SessionId(session), text)

        self.look(lambda: self._prompts.add(asyncio.create_task(write())))

    def call(self, session: str, name: str, /, **arguments: object) -> Result:
        return self.run(lambda: self.app.call(SessionId(session), name, **arguments))

    def history(self, session: str) -> list[Entry]:
        return self.look(lambda: self.app.history(SessionId(session)))

    def stop(self, session: str) -> None:
        self.run(lambda: self.app.stop(SessionId(session)))

    def rename(self, session: str, title: str) -> None:
        self.run(lambda: self.app.update(SessionId(session), title=title))

    def archive(self, session: str) -> None:
        self.run(lambda: self.app.archive(SessionId(session)))

    def remove(self, session: str, message: str) -> None:
        self.run(lambda: self.app.remove(MessageId(message)))

    def decide(self, session: str, message: str, *, allow: bool, always: bool = False) -> None:
        self.look(self.app.held)
        self.run(lambda: self.app.decide(MessageId(message), allow=allow, always=always))

    def idle(self) -> None:
        self.run(lambda: asyncio.gather(*self._prompts))
        self.run(self.app.idle)

    async def _turn(self, turn: Turn) -> str:
        text, result, loop = turn.text, None, asyncio.get_running_loop()
        while True:
            step = Step(turn.session.id, text, result, [tool.name for tool in turn.tools])
            answer = await loop.run_in_executor(self._requests, self.model.answer, step)
            turn.tokens += 2  # As the model server reports to DSH.
            result = await _use(turn, answer) if isinstance(answer, Call) else None
            text = "".join(entry.text for entry in await turn.read())
            if isinstance(answer, str) and not text:
                return answer

    def _end_loop(self) -> None:
        assert self._loop
        self.run(lambda: asyncio.gather(*self._prompts))
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._requests.shutdown(wait=False, cancel_futures=True)
        self._loop = None


async def _use(turn: Turn, call: Call) -> str:
    try:
        result = await turn.call(call.name, **call.arguments)
    except Refusal as refusal:
        return f"Error: {refusal}"
    if result.carries:  # As in DSH, which logs a result before the model reads it.
        await turn.save(result.text)
    return result.text
