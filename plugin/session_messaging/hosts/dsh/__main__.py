"""The child that the bridge starts. It ends when its standard input does, so it never outlives DSH."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from session_messaging.hosts.dsh.service import Service
from session_messaging.hosts.dsh.wire import Wire


async def serve(home: Path, make: Callable[[Wire, Path], Service]) -> None:
    # The wire gets its own descriptors, so that a plugin's stray print or read cannot corrupt it.
    wire = Wire(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    service = make(wire, home)
    try:
        await wire.serve(service.methods)
    finally:
        await service.close()


def main(home: Path, make: Callable[[Wire, Path], Service] = Service) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for DSH, which then closes the wire.
    logging.basicConfig(format="session-messaging: %(message)s")
    asyncio.run(serve(home, make))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
