"""SQLite's errors, as a cause and a cure."""

import sqlite3
from pathlib import Path

from session_messaging.errors import StoreError

_LOCKED = ("store_locked", "is locked by another program. Close that program, then try again.")
_DAMAGED = ("store_corrupt", "is damaged, and was left as it is. Restore it, or move it away to start afresh.")
_FAULTS = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: ("store_full", "cannot grow: the disk is full. Free some space, then try again."),
    **dict.fromkeys(
        (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM),
        ("store_unwritable", "cannot be written. Check its permissions and the free space on its disk."),
    ),
}


def explain(error: sqlite3.Error, path: Path) -> Exception:
    """A `StoreError` for a fault of the file or the disk. A mistake in a statement stays what it is."""
    fault = _FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
    return StoreError(fault[0], f"The message store {path} {fault[1]}") if fault else error
