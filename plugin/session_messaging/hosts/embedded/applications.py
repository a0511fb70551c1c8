"""Several applications may share a home. Each session belongs to one, and no other runs its turns."""

import inspect
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from session_messaging.errors import Unreachable
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.runtime import Runtime
from session_messaging.store import Transaction
from session_messaging.values import Session, SessionId


def default_name(turn: object, caller: Mapping[str, Any]) -> str:
    """Where the turn function is, and what it is called. `caller` is the globals of the module that gave it.

    A closure, a method or a callable object may be a library's, and the same for every application. So it is placed
    in the module that gave it.
    """
    name: str = getattr(turn, "__qualname__", type(turn).__qualname__)
    top_level = inspect.isfunction(turn) and "." not in name and turn.__module__ in sys.modules
    module = vars(sys.modules[turn.__module__]) if top_level else caller
    return f"{_place(module)}:{name.replace('.<locals>', '')}"


def _place(module: Mapping[str, Any]) -> str:
    """A module of a package has a name of its own. Any other has only its path: many scripts are called main.py."""
    spec = module.get("__spec__")
    if spec and spec.parent:
        return str(spec.name)
    return str(Path(module.get("__file__", ".")).resolve())


class Application:
    """This process's application."""

    def __init__(self, runtime: Runtime, name: str) -> None:
        self._runtime, self._name = runtime, name

    def join(self, tx: Transaction, sessions: HostedSessions) -> None:
        """Say that this application is running, and take the sessions that belong to none.

        They are left alone while a process of no known application is running, as they may be its sessions.
        """
        peers = self._runtime.peers
        tx.run("INSERT INTO embedded_processes VALUES (?, ?)", (peers.id, self._name))
        known = {process for (process,) in tx.run("SELECT process FROM embedded_processes")}
        if known.issuperset(peers.running()):
            sql = "INSERT OR IGNORE INTO embedded_owners SELECT value, ? FROM json_each(?)"
            tx.run(sql, (self._name, json.dumps(sessions.ids())))

    def enter(self, tx: Transaction, session: Session) -> None:
        """A new session belongs to the application of the session that opened it, or else to this one."""
        creator = session.origin.creator
        name = self.of(creator) if creator else self._name
        if name:
            self._assign(tx, session.id, name)

    def adopt(self, tx: Transaction, session: SessionId) -> None:
        self._assign(tx, session, self._name)

    def of(self, session: SessionId) -> str | None:
        name: str | None = self._runtime.store.one(
            "SELECT application FROM embedded_owners WHERE session = ?", (session,)
        )
        return name

    def owns(self, session: SessionId) -> bool:
        return self.of(session) == self._name

    def require(self, session: SessionId) -> None:
        """Raise `Unreachable`, in words for a receipt, unless `session` is this application's."""
        if self.owns(session):
            return
        if self._runtime.store.one("SELECT 1 FROM embedded_processes WHERE application = ?", (self.of(session),)):
            raise Unreachable("another application runs that session, and delivers it")
        raise Unreachable("it is delivered when the application that runs that session next starts")

    def _assign(self, tx: Transaction, session: SessionId, name: str) -> None:
        tx.run("REPLACE INTO embedded_owners VALUES (?, ?)", (session, name))
