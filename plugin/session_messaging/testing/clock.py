"""A clock that can be put forward, or back."""

import asyncio

from session_messaging.runtime import Clock


class FakeClock(Clock):
    """Real time plus an offset. It may be advanced from any thread."""

    def __init__(self) -> None:
        self._offset = 0.0
        self._sleepers: set[asyncio.Future[None]] = set()

    def now(self) -> float:
        return super().now() + self._offset

    async def sleep(self, seconds: float) -> None:
        end = self.now() + seconds
        while end > self.now():
            nudge: asyncio.Future[None] = asyncio.get_running_loop().create_future()
            self._sleepers.add(nudge)
            try:
                await asyncio.wait([nudge], timeout=end - self.now())
            finally:
                self._sleepers.discard(nudge)

    def advance(self, seconds: float) -> None:
        self._offset += seconds
        for nudge in self._sleepers.copy():
            nudge.get_loop().call_soon_threadsafe(nudge.cancel)
