"""The event loop that the application was started on. Every call runs there, wherever it was made."""

import asyncio
import concurrent.futures
import contextvars
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar

from session_messaging.errors import Refusal, StoreError

P = ParamSpec("P")
T = TypeVar("T")

#: How long a call from elsewhere waits for the loop to take it up. The loop may be waiting for that very caller.
PICK_UP_SECONDS = 30.0

_KEEP_LOOP = "Enter Embedded on an event loop that keeps running, in one thread, until you leave it."


def _closed() -> Refusal:
    return Refusal("closed", "This Embedded has been closed.", "Make a new one.")


class HomeLoop:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread: int | None = None
        self._starting = self._closed = False
        self._visits: set[asyncio.Task[Any]] = set()
        #: The context variables of whoever started the application.
        self.context = contextvars.Context()

    @property
    def is_open(self) -> bool:
        return self._loop is not None and not self._closed

    @contextmanager
    def opening(self) -> Iterator[None]:
        """Calls are taken once the block has ended. If it raises, the start may be tried again."""
        self.require_not_closed()
        if self._starting or self._loop:
            raise Refusal("already_started", "This Embedded is running already.", "Enter it once, and share it.")
        self._starting = True
        try:
            yield
        finally:
            self._starting = False
        self._thread, self._loop = threading.get_ident(), asyncio.get_running_loop()
        self.context = contextvars.copy_context()

    async def close(self) -> None:
        """Calls from elsewhere that are still under way are refused."""
        self._closed = True
        await asyncio.sleep(0)  # Those on their way arrive.
        visits = self._visits - {asyncio.current_task()}
        for visit in visits:
            visit.cancel()
        await asyncio.gather(*visits, return_exceptions=True)

    def require_not_closed(self) -> None:
        if self._closed:
            raise _closed()

    def is_here(self) -> bool:
        """Whether the calling coroutine runs on the loop, while the application is open."""
        return self._loop is asyncio.get_running_loop() and self._thread == threading.get_ident() and not self._closed

    def call(self, work: Callable[[], T]) -> T:
        """Run a plain function in the loop's thread, and block until it returns."""
        if self._thread == threading.get_ident():
            self.require_not_closed()
            return work()

        async def run() -> T:
            return work()

        visit = self._send(run)
        concurrent.futures.wait([visit.outcome], PICK_UP_SECONDS)
        visit.require_picked_up()
        return visit.outcome.result()

    async def visit(self, work: Callable[[], Awaitable[T]]) -> T:
        """From another loop: await `work` on this one. Cancelling the caller cancels it."""
        visit = self._send(work)
        outcome = asyncio.wrap_future(visit.outcome)
        try:
            await asyncio.wait([outcome], timeout=PICK_UP_SECONDS)
            visit.require_picked_up()
            return await outcome
        except asyncio.CancelledError:
            outcome.cancel()
            visit.cancel()
            raise

    def _send(self, work: Callable[[], Awaitable[T]]) -> "_Visit[T]":
        self.require_not_closed()
        if self._loop is None:
            raise Refusal("not_started", "This Embedded has not been started.", "Use it inside `async with`.")
        if not self._loop.is_running():
            raise Refusal("loop_stopped", "The event loop that started this Embedded is not running.", _KEEP_LOOP)
        with suppress(RuntimeError):  # A plain thread has no loop.
            if asyncio.get_running_loop() is self._loop:
                raise _moved()
        visit = _Visit(self._loop, partial(self._receive, work))
        self._loop.call_soon_threadsafe(visit.start, self._visits)
        return visit

    async def _receive(self, work: Callable[[], Awaitable[T]]) -> T:
        self.require_not_closed()
        if self._thread != threading.get_ident():
            raise _moved()
        return await work()


def _moved() -> Refusal:
    return Refusal("loop_moved", "The event loop that started this Embedded now runs in another thread.", _KEEP_LOOP)


class _Visit(Generic[T]):
    """One call from another thread or another loop."""

    def __init__(self, loop: asyncio.AbstractEventLoop, work: Callable[[], Coroutine[Any, Any, T]]) -> None:
        self._loop, self._work = loop, work
        self._task: asyncio.Task[T] | None = None
        self.outcome: concurrent.futures.Future[T] = concurrent.futures.Future()

    def start(self, running: set[asyncio.Task[Any]]) -> None:
        if self.outcome.set_running_or_notify_cancel():
            self._task = asyncio.create_task(self._work())
            running.add(self._task)
            self._task.add_done_callback(running.discard)
            self._task.add_done_callback(self._finish)

    def require_picked_up(self) -> None:
        if self.outcome.cancel():
            cause = f"The event loop of this Embedded was blocked for {PICK_UP_SECONDS:g} seconds, so nothing was done."
            raise Refusal("loop_blocked", cause, "Do not wait for a thread on that loop: use asyncio.to_thread.")

    def cancel(self) -> None:
        if not self.outcome.cancel() and not self.outcome.done():
            self._loop.call_soon_threadsafe(self._cancel_task)

    def _cancel_task(self) -> None:
        assert self._task
        self._task.cancel()

    def _finish(self, task: asyncio.Task[T]) -> None:
        if task.cancelled():
            self.outcome.set_exception(_closed())
        elif error := task.exception():
            self.outcome.set_exception(error)
        else:
            self.outcome.set_result(task.result())


class _Owner(Protocol):
    @property
    def _home(self) -> HomeLoop: ...


S = TypeVar("S", bound=_Owner)


def on_loop(
    method: Callable[Concatenate[S, P], Awaitable[T]],
) -> Callable[Concatenate[S, P], Coroutine[Any, Any, T]]:
    """For a public `async def`: it may be awaited on any loop, and a fault of the store is a `Refusal`."""

    @wraps(method)
    async def run(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            if self._home.is_here():
                return await method(self, *args, **kwargs)
            return await self._home.visit(partial(method, self, *args, **kwargs))
        except StoreError as error:
            raise Refusal.of(error) from error

    return run


def in_loop_thread(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """The same for a plain `def`, which may be called in any thread."""

    @wraps(method)
    def run(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return self._home.call(partial(method, self, *args, **kwargs))
        except StoreError as error:
            raise Refusal.of(error) from error

    return run
