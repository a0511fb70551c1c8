"""What a mounted plugin is given. Whatever it starts through this is undone when it is switched off."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from session_messaging.ports import Host
from session_messaging.runtime.hooks import Hooks
from session_messaging.store import Peers, Store, migrate
from session_messaging.timing import Clock, Scheduler
from session_messaging.values import Kind

T = TypeVar("T")

_CANCEL_AGAIN_SECONDS = 2.0

log = logging.getLogger(__name__)


class Shared(Protocol):
    """What the runtime shares among its plugins."""

    store: Store
    peers: Peers
    hooks: Hooks
    host: Host
    clock: Clock
    scheduler: Scheduler
    steady: asyncio.Event
    kinds: dict[str, Kind]

    def require(self, plugin: type[T]) -> T: ...

    def watched_tools_changed(self) -> None: ...


class Context:
    """One plugin's view of the runtime, from mount to unmount."""

    def __init__(self, runtime: Shared, row: str) -> None:
        self.row = row
        self.store, self.peers = runtime.store, runtime.peers
        self.hooks, self.host, self.clock = runtime.hooks, runtime.host, runtime.clock
        self.scheduler = runtime.scheduler
        #: The kinds of message that the rows which are on have declared.
        self.kinds: Mapping[str, Kind] = runtime.kinds
        self.watched_tools: frozenset[str] = frozenset()
        self._runtime = runtime
        self._undo: list[Callable[[], object]] = []
        self._last_work: list[Callable[[], object]] = []
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closed = False

    def require(self, plugin: type[T]) -> T:
        """The mounted instance of a plugin that comes earlier, such as `Messaging`."""
        return self._runtime.require(plugin)

    async def migrate(self, steps: Sequence[Sequence[str]]) -> None:
        """Create or upgrade this plugin's tables. Each step is a list of statements, and runs once for a store."""
        await migrate(self.store, self.row, steps)

    async def mounted(self) -> None:
        """Wait until every row is mounted, so that no policy or observer is missing."""
        await self._runtime.steady.wait()

    def defer(self, undo: Callable[[], object]) -> None:
        """Call `undo`, which may be async, at unmount. Later ones run first."""
        self._undo.append(undo)

    def before_unmount(self, work: Callable[[], object]) -> None:
        """As `defer`, but before any plugin's hooks are removed, so that every observer sees what `work` changes."""
        self._last_work.append(work)

    def register(self, plugin: object) -> None:
        """Add the hook implementations of a further object."""
        self.defer(self.hooks.register(plugin, f"{self.row}:{len(self._undo)}"))

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `work` in the background until it ends or the plugin is unmounted. A failure is logged."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        if self._closed:
            task.cancel()
        return task

    def watch_tools(self, names: Collection[str]) -> None:
        """Have `before_host_tool` called for these tools of the host, in place of those named before."""
        if frozenset(names) != self.watched_tools:
            self.watched_tools = frozenset(names)
            self._runtime.watched_tools_changed()

    async def halt(self) -> None:
        """End the plugin's tasks. Libraries and task groups can swallow a cancellation, so it is repeated."""
        self._closed = True
        while tasks := [task for task in self._tasks if task.cancel()]:
            await asyncio.wait(tasks, timeout=_CANCEL_AGAIN_SECONDS)

    async def finish(self) -> None:
        """Do the work that was given to `before_unmount`."""
        await self._call_in_reverse(self._last_work)

    async def close(self) -> None:
        await self.halt()
        await self.finish()
        await self._call_in_reverse(self._undo)

    async def _call_in_reverse(self, callbacks: list[Callable[[], object]]) -> None:
        while callbacks:
            try:
                if inspect.isawaitable(result := callbacks.pop()()):
                    await result
            except Exception:
                log.exception("An undo of the plugin %s failed", self.row)

    def _reap(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("A task of the plugin %s failed", self.row, exc_info=error)
