"""SQLite's errors, as a cause and a cure."""

import sqlite3
from pathlib import Path

from session_messaging.errors import StoreError

UNWRITABLE_CURE = "Check its permissions and the free space on its disk."
#: Each is a code, a cause and a cure.
_LOCKED = ("store_locked", "is locked by another program", "Close that program, then try again.")
_DAMAGED = ("store_corrupt", "is damaged, and was left as it is", "Restore it, or move it away to start afresh.")
_FULL = ("store_full", "cannot grow: the disk is full", "Free some space, then try again.")
_UNWRITABLE = ("store_unwritable", "cannot be written", UNWRITABLE_CURE)
_FAULTS = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: _UNWRITABLE,
    sqlite3.SQLITE_CANTOPEN: _UNWRITABLE,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
    sqlite3.SQLITE_PERM: _UNWRITABLE,
}


def explain(error: sqlite3.Error, path: Path) -> Exception:
    """A `StoreError` for a fault of the file or the disk. A mistake in a statement stays what it is."""
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if primary_code not in _FAULTS:
        return error
    code, cause, cure = _FAULTS[primary_code]
    return StoreError(code, f"The message store {path} {cause}.", cure)
