"""Apply patch files again when they change."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from pathlib import Path

#: A file saved while the watcher was starting raises no event, so the first quiet spell counts as a change.
_FIRST_LOOK_MS = 500
RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


class Reloader:
    """Watches the folders, not the files: editors save by renaming a new file over the old one."""

    def __init__(self, files: Sequence[Path], reload: Callable[[], Awaitable[None]]) -> None:
        self._files = {name for file in files for name in (file.parent.resolve() / file.name, file.resolve())}
        self._reload = reload
        self._stop = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        self._stop.set()
        await self._task

    async def _run(self) -> None:
        """While the watcher cannot work, as when the system has no watches left, the files are read at each retry."""
        reported = ""
        while self._files and not self._stop.is_set():
            try:
                await self._watch()
            except Exception as error:
                if repr(error) != reported:
                    reported = repr(error)
                    log.warning("Cannot watch the patch files, so they are read every %g s: %r", RETRY_SECONDS, error)
                await self._apply()
                await self._pause()

    async def _watch(self) -> None:
        """Until it is closed, or a folder appears or goes: a watch does not pass to a new folder of the same name."""
        from watchfiles import awatch

        if not (folders := self._folders()):
            await self._pause()
            return
        watcher = awatch(
            *folders,
            watch_filter=lambda _, path: Path(path) in self._files or Path(path) in folders,
            recursive=False,
            stop_event=self._stop,
            step=100,
            rust_timeout=_FIRST_LOOK_MS,
            yield_on_timeout=True,
        )
        first = True
        async with aclosing(watcher):
            async for changes in watcher:
                if changes or first:
                    await self._apply()
                first = False
                if folders != self._folders() or any(Path(path) in folders for _, path in changes):
                    return

    def _folders(self) -> set[Path]:
        return {file.parent for file in self._files if file.parent.is_dir()}

    async def _apply(self) -> None:
        try:
            await self._reload()
        except Exception:
            log.exception("The patch files could not be applied")

    async def _pause(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stop.wait(), RETRY_SECONDS)
