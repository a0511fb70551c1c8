"""A lock on a file, which the system releases when the process that holds it ends."""

import os
import sys
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import msvcrt

    def _lock(file: BinaryIO) -> None:
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(file: BinaryIO) -> None:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Lock(Enum):
    HELD = auto()
    FREE = auto()
    #: The file was deleted, or cannot be read.
    UNKNOWN = auto()


def hold(path: Path) -> BinaryIO:
    """Create and lock `path`. Closing the file releases it."""
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb")
    try:
        _lock(file)
    except OSError:
        file.close()
        raise
    return file


def look_at(path: Path) -> Lock:
    try:
        with path.open("rb") as file:
            try:
                _lock(file)
            except OSError:
                return Lock.HELD
    except OSError:
        return Lock.UNKNOWN
    return Lock.FREE
