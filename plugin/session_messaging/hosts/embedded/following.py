"""Hands the events of turns to those who follow them. A turn never waits for a follower, or runs its code."""

import asyncio
import threading
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Self

from session_messaging.hosts.embedded.turn_events import EventsMissed, TurnEvent
from session_messaging.values import Session

#: The most events that wait for one follower. Past it, the oldest are dropped.
BACKLOG = 10_000


class Follower:
    """Read it with `async for`, on any event loop. It ends when it is closed, or when the application is."""

    def __init__(self, wants: Callable[[Session], bool]) -> None:
        self._wants = wants
        self._lock = threading.Lock()
        self._events: deque[TurnEvent] = deque()
        self._missed = 0
        self._closed = False
        #: One for each read that is waiting.
        self._readers: set[Future[None]] = set()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> TurnEvent | EventsMissed:
        while True:
            with self._lock:
                if self._missed:
                    missed, self._missed = self._missed, 0
                    return EventsMissed(missed)
                if self._events:
                    return self._events.popleft()
                if self._closed:
                    raise StopAsyncIteration
                news: Future[None] = Future()
                self._readers.add(news)
            try:
                await asyncio.wrap_future(news)
            finally:
                self._readers.discard(news)

    def close(self) -> None:
        """Take no more events. Those that have come can still be read."""
        with self._lock:
            self._closed = True
            self._wake_readers()

    def wants(self, session: Session) -> bool:
        return not self._closed and self._wants(session)

    def put(self, event: TurnEvent) -> None:
        with self._lock:
            if len(self._events) == BACKLOG:
                self._events.popleft()
                self._missed += 1
            self._events.append(event)
            self._wake_readers()

    def _wake_readers(self) -> None:
        readers, self._readers = self._readers, set()
        for news in tuple(readers):
            if news.set_running_or_notify_cancel():
                news.set_result(None)


class Followers:
    """They are held weakly, so one that the application drops, as by leaving its loop, stops following."""

    def __init__(self) -> None:
        self._references: set[weakref.ref[Follower]] = set()

    def __bool__(self) -> bool:
        return bool(self._references)

    def add(self, wants: Callable[[Session], bool]) -> Follower:
        follower = Follower(wants)
        self._references.add(weakref.ref(follower, self._references.discard))
        return follower

    def of(self, session: Session) -> list[Follower]:
        return [follower for follower in self._all() if follower.wants(session)]

    def publish(self, event: TurnEvent) -> None:
        for follower in self.of(event.session):
            follower.put(event)

    def close(self) -> None:
        for follower in self._all():
            follower.close()

    def _all(self) -> list[Follower]:
        """From a copy, because another thread may add or drop one meanwhile."""
        return [follower for reference in self._references.copy() if (follower := reference())]
