"""The connection and its transactions.

Everything runs on the event loop's thread. A write is a plain function; those that arrive in one turn of the loop
share one commit, and so one disk sync. No transaction spans an `await`, so a read never sees uncommitted work.
"""

import asyncio
import logging
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from session_messaging.errors import StoreError
from session_messaging.store.faults import UNWRITABLE_CURE, explain
from session_messaging.store.owner_only import make_private
from session_messaging.store.sqlite_support import LEAST_VERSION, unfit_sqlite

P = ParamSpec("P")
T = TypeVar("T")
Parameters = Sequence[object] | Mapping[str, object]

#: Inside a home.
FOLDER = "session-messaging"
FILE = "messages.db"
#: How long a write waits for another program's lock before it is refused.
LOCK_SECONDS = 5.0
#: SQLite's own wait blocks the loop, so it covers only a neighbour's commit. Longer waits go through the loop.
_BLOCKING_SECONDS = 0.01
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",  # Otherwise each savepoint copies the pages that it changes to a temporary file.
)

#: A write, where its result goes, and until when it waits for a lock.
_Job = tuple[Callable[[], Any], asyncio.Future[Any], float]
_reserver: ContextVar[object] = ContextVar("reserver", default=None)

log = logging.getLogger(__name__)


class Transaction:
    """What a function needs in order to change the store. Only `Store.transact` and the hooks give one out."""

    def __init__(self, store: "Store") -> None:
        self._store = store

    def run(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """Run a statement. Gives the rows of a `RETURNING` clause, or of a query."""
        return self._store.run(sql, parameters)

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Call back once this work is on disk, or never if it is undone."""
        self._store.after_commit(callback)

    def atomically(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `job`, and undo its work alone if it raises."""
        return self._store.atomically(partial(job, *args, **kwargs))


class Store:
    """The database in `folder`, which only its owner can enter."""

    def __init__(self, folder: Path) -> None:
        _check_sqlite()
        self.folder = folder
        self.path = folder / FILE
        self._jobs: list[_Job] = []
        self._put_off: list[_Job] | None = None
        self._committed: list[Callable[[], object]] = []
        self._closed = False
        self._transaction = Transaction(self)
        #: How many calls of `atomically` are open, and how many of them have their savepoint.
        self._depth = self._saved = 0
        try:
            make_private(folder)
            if not self.path.exists():  # Closing a file that this process has open in SQLite would drop its locks.
                self.path.touch(mode=0o600)
            self._db = sqlite3.connect(self.path, timeout=_BLOCKING_SECONDS, isolation_level=None)
            # On macOS a plain sync leaves the data in the drive's cache, where a power cut loses it.
            self._db.executescript("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                "store_unwritable", f"The message store {self.path} cannot be opened: {error}.", UNWRITABLE_CURE
            ) from error

    @classmethod
    async def open(cls, folder: Path) -> "Store":
        """Open the store for writing, creating it if need be."""
        store = cls(folder)
        deadline = time.monotonic() + LOCK_SECONDS
        while True:
            try:
                for pragma in _PRAGMAS:
                    store.all(f"PRAGMA {pragma}")
                return store
            except StoreError as error:
                if error.code != "store_locked" or time.monotonic() > deadline:
                    store.close()
                    raise
                await asyncio.sleep(_BLOCKING_SECONDS)

    def close(self) -> None:
        """Writes that are still waiting fail, as does everything from now on."""
        self._closed = True
        self._db.close()

    def all(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """Every row of a query, as tuples."""
        try:
            return self._db.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            if self._closed:
                raise StoreError("store_closed", "The message store is closed: its host has shut down.") from None
            raise explain(error, self.path) from None

    def one(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.all(sql, parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """Change something, inside `write`. Gives the rows of a `RETURNING` clause."""
        if not self._db.in_transaction:
            raise RuntimeError("Store.run needs a transaction: call it from a function given to Store.write")
        while self._saved < self._depth:  # Only now, because most observers change nothing.
            self.all("SAVEPOINT job")
            self._saved += 1
        return self.all(sql, parameters)

    def write(self, job: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
        """Run `job` in a transaction, after those already waiting. Its result comes once it is on disk.

        If it raises, it changes nothing.
        """
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        entry = (partial(job, *args, **kwargs), future, time.monotonic() + LOCK_SECONDS)
        if self._put_off is None or _reserver.get() is self._put_off:
            self._enqueue([entry])
        else:
            self._put_off.append(entry)
        return future

    def transact(
        self, job: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]:
        """The same, for a `job` that takes the `Transaction` first."""
        return self.write(job, self._transaction, *args, **kwargs)

    @property
    def changes(self) -> int:
        """A count that rises whenever this process changes a row."""
        return 0 if self._closed else self._db.total_changes

    @property
    def transaction(self) -> Transaction:
        """The one that is open now."""
        if not self._db.in_transaction:
            raise RuntimeError("No transaction is open: call this from a function given to Store.write")
        return self._transaction

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """Put off everyone else's writes, those already waiting too, until the block ends."""
        put_off, self._jobs = self._jobs, []
        self._put_off, token = put_off, _reserver.set(put_off)
        try:
            yield
        finally:
            _reserver.reset(token)
            self._put_off = None
            self._enqueue(put_off)

    def after_commit(self, callback: Callable[[], object]) -> None:
        """Inside `write`: call back once this work is on disk, or never if it is undone."""
        self._committed.append(callback)

    def atomically(self, job: Callable[[], T]) -> T:
        """Inside `write`: run `job`, and undo its work alone if it raises."""
        mark = len(self._committed)
        self._depth += 1
        try:
            return job()
        except Exception:
            del self._committed[mark:]
            if self._saved == self._depth and self._db.in_transaction:
                self.all("ROLLBACK TO job")
            raise
        finally:
            self._depth -= 1
            if self._saved > self._depth:
                self._saved -= 1
                if self._db.in_transaction:
                    self.all("RELEASE job")

    def _enqueue(self, jobs: list[_Job]) -> None:
        if not self._jobs:
            asyncio.get_running_loop().call_soon(self._commit)
        self._jobs += jobs

    def _commit(self) -> None:
        if not self._jobs:
            return
        try:
            self.all("BEGIN IMMEDIATE")
        except StoreError as error:
            self._wait_or_fail(error)
            return
        jobs, self._jobs = self._jobs, []
        try:
            outcomes = [self._attempt(job, future) for job, future, _ in jobs if not future.cancelled()]
            self.all("COMMIT")
        except Exception as error:
            self._db.rollback()
            self._committed.clear()
            outcomes = [partial(future.set_exception, error) for _, future, _ in jobs if not future.cancelled()]
        callbacks, self._committed = self._committed, []
        for callback in (*outcomes, *callbacks):
            try:
                callback()
            except Exception:
                log.exception("A callback failed after its commit")

    def _attempt(self, job: Callable[[], T], future: asyncio.Future[T]) -> Callable[[], None]:
        try:
            return partial(future.set_result, self.atomically(job))
        except Exception as error:
            if not self._db.in_transaction:  # SQLite undid the whole batch, as it may when the disk is full.
                raise
            return partial(future.set_exception, error)

    def _wait_or_fail(self, error: StoreError) -> None:
        now = time.monotonic()
        for _, future, deadline in self._jobs:
            if not future.done() and (error.code != "store_locked" or now > deadline):
                future.set_exception(error)
        self._jobs = [job for job in self._jobs if not job[1].done()]
        if self._jobs:
            asyncio.get_running_loop().call_later(4 * _BLOCKING_SECONDS, self._commit)


def _check_sqlite() -> None:
    if found := unfit_sqlite():
        least = ".".join(map(str, LEAST_VERSION))
        raise StoreError(
            "old_sqlite",
            f"The message store needs SQLite {least} or newer, with JSON and FTS5,"
            f" and {sys.executable} has SQLite {found}.",
            "Install session-messaging in a Python that has a newer one, such as a Python from uv or python.org.",
        )
