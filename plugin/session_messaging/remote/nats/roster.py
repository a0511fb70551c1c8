"""Which of our sessions the other machines see, and theirs as rows of our directory."""

import json
from collections.abc import Collection, Mapping, Sequence

from session_messaging.errors import Refusal
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.directory import fold
from session_messaging.remote.nats import tables, wire
from session_messaging.runtime import Context
from session_messaging.values import Rights, Session, SessionId

#: To `crossWorkspace`, `scope` and `allowCwds`, every other machine is one more workspace.
_OUTSIDER = Session(SessionId(""), tables.HOST, place=tables.place(""))


class Roster:
    """Methods that change something run inside `Store.write`."""

    def __init__(self, context: Context, messaging: Messaging, name: str) -> None:
        self._store, self._hooks, self._clock = context.store, context.hooks, context.clock
        self._messaging, self._directory, self._name = messaging, messaging.directory, name

    def ours(self) -> list[wire.Listed]:
        """The most recently active sessions that another machine could message."""
        places = self._messaging.places(_OUTSIDER)
        within = "?1 IS NULL" if places is None else "place IN (SELECT value FROM json_each(?1))"
        sessions = self._directory.select(
            f"WHERE listed AND machine IS NULL AND {within} ORDER BY active_at DESC LIMIT {wire.MAX_SESSIONS}",
            (None if places is None else json.dumps(places),),
        )
        notes = self._hooks.describe_sessions(sessions)
        aliases = {key: facts["alias"] for note in notes for key, facts in note.items() if "alias" in facts}
        return [
            wire.Listed(each.id, each.title, each.workspace, each.status, int(each.active_at), aliases.get(each.id, ""))
            for each in sessions
            if wire.SESSION.fullmatch(each.id)
        ]

    def offered(self, key: str) -> Session:
        """Our session with this id. One that is out of the far side's reach does not exist for it."""
        session = self._directory.get(key)
        if session is None or session.machine or not self._messaging.reach.allows(_OUTSIDER.place, session.place):
            raise Refusal("not_found", "No such session is offered to other machines.")
        return session

    def sender(self, machine: str, listed: wire.Listed) -> Session:
        """The row of a session that wrote to us. It can be answered, but only its machine's roster lists it."""
        return self._directory.get(tables.session_id(machine, listed.id)) or self._note(machine, listed, shown=False)

    def show(self, machine: str, sessions: Sequence[wire.Listed], unchanged: Collection[wire.Listed]) -> None:
        """`machine` is online, with these sessions."""
        self._store.run("UPDATE nats_machines SET online = 1 WHERE name = ?", (machine,))
        for listed in sessions:
            if listed not in unchanged:
                self._note(machine, listed, shown=True)
        current = {tables.session_id(machine, listed.id) for listed in sessions}
        for (key,) in self._store.all("SELECT id FROM nats_sessions WHERE machine = ? AND shown", (machine,)):
            if key not in current:
                self._store.run("UPDATE nats_sessions SET shown = 0, folded = '' WHERE id = ?", (key,))
                self._directory.note(key, tables.HOST, status="offline", blank=True)
        self._drop(
            """machine = ? AND NOT shown AND NOT EXISTS (SELECT 1 FROM messages WHERE sender = nats_sessions.id)
            AND NOT EXISTS (SELECT 1 FROM messages WHERE recipient = nats_sessions.id)""",
            machine,
        )

    def online(self) -> set[str]:
        return {name for (name,) in self._store.all("SELECT name FROM nats_machines WHERE online")}

    def silence(self, machines: Collection[str]) -> None:
        for machine in machines:
            self._store.run("UPDATE nats_machines SET online = 0 WHERE name = ?", (machine,))
            for session in self._rows("machine = ? AND shown", machine):
                self._directory.update(session, status="offline")

    def forget(self, machine: str) -> None:
        """The courier then fails whatever mail was waiting for it."""
        self._drop("machine = ?", machine)
        self._store.run("DELETE FROM nats_machines WHERE name = ?", (machine,))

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

    def _note(self, machine: str, listed: wire.Listed, *, shown: bool) -> Session:
        """Its rights are for its own machine to guard, so here it is always the narrowest."""
        session = self._directory.note(
            tables.session_id(machine, listed.id),
            tables.HOST,
            title=listed.title,
            workspace=listed.workspace,
            place=tables.place(machine),
            status=listed.status if shown else "offline",
            rights=Rights.READ_ONLY,
            machine=machine,
            blank=not shown,
            active_at=min(listed.active_at, self._clock.now()),
        )
        folded = fold(listed.alias).removeprefix("@") if shown else ""
        sql = "REPLACE INTO nats_sessions VALUES (?, ?, ?, ?, ?)"
        self._store.run(sql, (session.id, machine, shown, listed.alias, folded))
        return session

    def _rows(self, condition: str, machine: str) -> list[Session]:
        return self._directory.select(f"WHERE id IN (SELECT id FROM nats_sessions WHERE {condition})", (machine,))

    def _drop(self, condition: str, machine: str) -> None:
        for session in self._rows(condition, machine):
            self._directory.remove(session)
