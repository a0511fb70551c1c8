"""Which of our sessions the other machines see, and theirs as rows of our directory."""

import json
from collections.abc import Collection, Mapping, Sequence

from session_messaging.api import (
    Context,
    Messaging,
    Rights,
    Session,
    SessionId,
    Transaction,
    Transport,
    fold,
    hookimpl,
)
from session_messaging.remote.nats import tables, wire


class SessionLists:
    def __init__(self, context: Context, messaging: Messaging, transport: Transport, name: str) -> None:
        self._store, self._clock = context.store, context.clock
        self._messaging, self._transport, self._name = messaging, transport, name

    def ours(self) -> list[wire.Listed]:
        """The most recently active sessions that another machine could message."""
        sessions = self._transport.shared(wire.MAX_SESSIONS)
        aliases = {key: facts.get("alias", "") for key, facts in self._messaging.describe(sessions).items()}
        return [
            wire.Listed(each.id, each.title, each.workspace, each.status, int(each.active_at), aliases[each.id])
            for each in sessions
            if wire.SESSION.fullmatch(each.id)
        ]

    def sender(self, tx: Transaction, machine: str, listed: wire.Listed) -> Session:
        """The row of a session that wrote to us. It can be answered, but it is listed only if its machine lists it."""
        known = self._messaging.session(tables.session_id(machine, listed.id))
        return known or self._note(tx, machine, listed, shown=False)

    def show(
        self, tx: Transaction, machine: str, sessions: Sequence[wire.Listed], unchanged: Collection[wire.Listed]
    ) -> None:
        """`machine` is online, with these sessions."""
        tx.run("UPDATE nats_machines SET online = 1 WHERE name = ?", (machine,))
        for listed in sessions:
            if listed not in unchanged:
                self._note(tx, machine, listed, shown=True)
        current = {tables.session_id(machine, listed.id) for listed in sessions}
        for key in self._ids("machine = ? AND shown", machine):
            if key not in current:
                tx.run("UPDATE nats_sessions SET shown = 0, folded = '' WHERE id = ?", (key,))
                self._transport.note(tx, key, machine, status="offline", blank=True)
        for key in self._ids("machine = ? AND NOT shown", machine):
            if not self._messaging.has_mail(key):
                self._transport.forget(tx, key)

    def list_again(self, tx: Transaction) -> None:
        """A process holds the connection again. The sessions were hidden while none did."""
        for key, machine in self._store.all("SELECT id, machine FROM nats_sessions WHERE shown"):
            self._transport.note(tx, key, machine, status="offline")

    def online(self) -> set[str]:
        return {name for (name,) in self._store.all("SELECT name FROM nats_machines WHERE online")}

    def silence(self, tx: Transaction, machines: Collection[str]) -> None:
        for machine in machines:
            tx.run("UPDATE nats_machines SET online = 0 WHERE name = ?", (machine,))
            for key in self._ids("machine = ? AND shown", machine):
                self._transport.note(tx, key, machine, status="offline")

    def forget(self, tx: Transaction, machine: str) -> None:
        """The courier then fails whatever mail was waiting for it."""
        for key in self._ids("machine = ?", machine):
            self._transport.forget(tx, key)
        tx.run("DELETE FROM nats_machines WHERE name = ?", (machine,))

    @hookimpl
    def find_alias(self, alias: str) -> SessionId | None:
        """An alias that one remote session has, or one of our ids as the other machines write it."""
        if alias.endswith(f"@{self._name}"):
            return SessionId(alias.rpartition("@")[0])
        found = self._store.all("SELECT id FROM nats_sessions WHERE folded = ? AND folded != '' LIMIT 2", (alias,))
        return SessionId(found[0][0]) if len(found) == 1 else None

    @hookimpl
    def describe_sessions(self, sessions: Sequence[Session]) -> Mapping[SessionId, Mapping[str, str]]:
        remote = json.dumps([session.id for session in sessions if session.host == tables.HOST])
        sql = "SELECT id, alias FROM nats_sessions WHERE id IN (SELECT value FROM json_each(?)) AND alias != ''"
        return {key: {"alias": alias} for key, alias in self._store.all(sql, (remote,))}

    def _note(self, tx: Transaction, machine: str, listed: wire.Listed, *, shown: bool) -> Session:
        """Its rights are for its own machine to guard, so here it is always the narrowest."""
        session = self._transport.note(
            tx,
            tables.session_id(machine, listed.id),
            machine,
            title=listed.title,
            workspace=listed.workspace,
            status=listed.status if shown else "offline",
            rights=Rights.READ_ONLY,
            blank=not shown,
            active_at=min(listed.active_at, self._clock.now()),
        )
        folded = fold(listed.alias).removeprefix("@") if shown else ""
        sql = "REPLACE INTO nats_sessions VALUES (?, ?, ?, ?, ?)"
        tx.run(sql, (session.id, machine, shown, listed.alias, folded))
        return session

    def _ids(self, condition: str, machine: str) -> list[SessionId]:
        return [key for (key,) in self._store.all(f"SELECT id FROM nats_sessions WHERE {condition}", (machine,))]
