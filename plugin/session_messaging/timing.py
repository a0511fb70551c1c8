"""Time, timers and retries, in one place so that tests can move them."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import NoReturn, TypeVar

from session_messaging.errors import Problem, StoreError

T = TypeVar("T")

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR

log = logging.getLogger(__name__)


def age(seconds: float) -> str:
    """A length of time in its largest whole unit, such as `3h`."""
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(int(seconds), 0)}s"


def recently(now: float) -> tuple[float, float]:
    """The span of the last minute. It has an end, because a clock that was put back leaves times in the future."""
    return now - MINUTE, now + 1


class Clock:
    """Wall-clock time, which processes and restarts share."""

    def now(self) -> float:
        return time.time()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def wait(self, event: asyncio.Event, until: float) -> None:
        """Return when `event` is set or the time is `until`, and leave the event clear."""
        waits = [asyncio.create_task(event.wait()), asyncio.create_task(self.sleep(until - self.now()))]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        event.clear()


class Backoff:
    """Pauses that double, from `first` up to `longest` seconds."""

    def __init__(self, first: float = 0.2, longest: float = 5.0) -> None:
        self._first, self._longest = first, longest
        self.reset()

    def reset(self) -> None:
        self.seconds = min(self._first, self._longest)

    def grow(self) -> None:
        self.seconds = min(2 * self.seconds, self._longest)


def _warn(problem: Problem) -> None:
    log.warning("%s", problem)


class Scheduler:
    """Work that is repeated, and work that must outlast a fault. Each outlasts a store that is locked or full."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock

    async def pause(self, backoff: Backoff) -> None:
        """Wait for the current pause of `backoff`, and make the next one longer."""
        await self._clock.sleep(backoff.seconds)
        backoff.grow()

    async def retry(
        self,
        work: Callable[[], Awaitable[T]],
        *,
        on: type[Problem] = StoreError,
        backoff: Backoff | None = None,
        report: Callable[[Problem], None] = _warn,
    ) -> T:
        """Call `work` until it does not raise `on`. Each failure goes to `report`, and is followed by a pause."""
        while True:
            try:
                return await work()
            except on as problem:
                report(problem)
            backoff = backoff or Backoff()
            await self.pause(backoff)

    async def every(self, seconds: float, work: Callable[[], Awaitable[object]]) -> NoReturn:
        """Call `work` now, and then at this interval."""
        while True:
            started = self._clock.now()
            await self.retry(work)
            await self._clock.sleep(min(started + seconds - self._clock.now(), seconds))

    async def when_due(self, work: Callable[[], Awaitable[float | None]], changed: asyncio.Event) -> NoReturn:
        """Call `work` now, then whenever `changed` is set, or the time that it last returned has come."""
        while True:
            due = await self.retry(work)
            await self._clock.wait(changed, until=self._clock.now() + DAY if due is None else due)
