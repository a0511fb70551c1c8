"""Time, in one place so that tests can move it."""

import asyncio
import time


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
