"""Apply patch files again when they change."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

#: A file saved while the watcher was starting raises no event, so the first quiet spell counts as a change.
_FIRST_LOOK_MS = 500


class Reloader:
    """Watches the folders, not the files: editors save by renaming a new file over the old one."""

    def __init__(self, files: Sequence[Path], reload: Callable[[], Awaitable[None]]) -> None:
        self._files = {name for file in files for name in (file.parent.resolve() / file.name, file.resolve())}
        self._reload = reload
        self._stop = asyncio.Event()
        self._task = asyncio.create_task(self._watch())

    async def close(self) -> None:
        self._stop.set()
        with suppress(FileNotFoundError):
            await self._task

    async def _watch(self) -> None:
        if not (folders := {file.parent for file in self._files if file.parent.is_dir()}):
            return
        from watchfiles import awatch

        first = True
        async for changes in awatch(
            *folders,
            watch_filter=lambda _, path: Path(path) in self._files,
            recursive=False,
            stop_event=self._stop,
            step=100,
            rust_timeout=_FIRST_LOOK_MS,
            yield_on_timeout=True,
        ):
            if changes or first:
                await self._reload()
            first = False
