"""Conversations and per-session state. They share the outbox's store, so reading a message is one commit."""

import json

from session_messaging.errors import Refusal
from session_messaging.store import Store, Transaction
from session_messaging.values import Ending, Entry, Json, Relay, SessionId

STEPS = [
    [
        "CREATE TABLE embedded_sessions (id TEXT PRIMARY KEY, settings TEXT NOT NULL, state TEXT)",
        "CREATE TABLE embedded_workspaces (path TEXT PRIMARY KEY)",
        """CREATE TABLE embedded_history (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, role TEXT NOT NULL, at REAL NOT NULL, ending TEXT,
            id TEXT, source TEXT, head TEXT NOT NULL, tail TEXT NOT NULL, body TEXT NOT NULL
        )""",
        "CREATE INDEX embedded_history_of ON embedded_history (session)",
    ],
    [
        # The application that each session belongs to, and the one that each process runs.
        """CREATE TABLE embedded_owners (
            session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, application TEXT NOT NULL
        ) WITHOUT ROWID""",
        """CREATE TABLE embedded_processes (
            process TEXT PRIMARY KEY REFERENCES processes ON DELETE CASCADE, application TEXT NOT NULL
        )""",
    ],
    ["ALTER TABLE embedded_sessions ADD model TEXT"],
]
_SETTINGS = "embedded:settings"
_ADD = "INSERT INTO embedded_history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


def opening(settings: Json, model: str | None) -> Json:
    """What a session is to be opened with: its `Origin.opening`."""
    return {_SETTINGS: settings, "model": model}


def _settings_and_model(stored: Json) -> tuple[Json, str | None]:
    """In format 1, an opening is the application's settings alone. A "model" among those is not ours."""
    if isinstance(stored, dict) and _SETTINGS in stored:
        return stored[_SETTINGS], stored["model"]
    return stored, None


class History:
    """One session's."""

    def __init__(self, store: Store, session: SessionId) -> None:
        self._store, self._id = store, session

    def begin(self, tx: Transaction, workspace: str, opening: Json) -> None:
        tx.run("INSERT OR IGNORE INTO embedded_workspaces VALUES (?)", (workspace,))
        settings, model = _settings_and_model(opening)
        row = (self._id, json.dumps(settings), model)
        tx.run("INSERT OR IGNORE INTO embedded_sessions (id, settings, model) VALUES (?, ?, ?)", row)

    def delete(self, tx: Transaction) -> None:
        tx.run("DELETE FROM embedded_history WHERE session = ?", (self._id,))
        tx.run("DELETE FROM embedded_sessions WHERE id = ?", (self._id,))

    def model(self) -> str | None:
        model: str | None = self._store.one("SELECT model FROM embedded_sessions WHERE id = ?", (self._id,))
        return model

    def set_model(self, tx: Transaction, model: str | None) -> None:
        tx.run("UPDATE embedded_sessions SET model = ? WHERE id = ?", (model, self._id))

    def settings(self) -> Json:
        stored = self._store.one("SELECT settings FROM embedded_sessions WHERE id = ?", (self._id,))
        if stored is None:
            raise Refusal("not_found", "That session has been deleted, or has not been opened yet.")
        settings: Json = json.loads(stored)
        return settings

    def state(self) -> str | None:
        state: str | None = self._store.one("SELECT state FROM embedded_sessions WHERE id = ?", (self._id,))
        return state

    def save_state(self, tx: Transaction, state: str) -> None:
        tx.run("UPDATE embedded_sessions SET state = ? WHERE id = ?", (state, self._id))

    def add_prompt(self, tx: Transaction, text: str, at: float) -> Entry:
        tx.run(_ADD, (self._id, "person", at, None, None, None, "", "", text))
        return Entry("person", text, at)

    def add_relay(self, tx: Transaction, relay: Relay, at: float) -> Entry:
        key, body = relay.message.id, relay.message.body
        tx.run(_ADD, (self._id, "relay", at, None, key, json.dumps(relay.source), relay.head, relay.tail, body))
        return Entry("relay", relay.text, at, key, relay.source, body)

    def add_ending(self, tx: Transaction, ending: Ending, text: str, at: float) -> None:
        tx.run(_ADD, (self._id, "agent", at, ending, None, None, "", "", text))

    def last_ending(self) -> tuple[Ending, float, str]:
        """How the latest turn ended, when, and with what text. One with no recorded end was interrupted."""
        sql = "SELECT ending, at, body FROM embedded_history WHERE session = ? ORDER BY seq DESC LIMIT 1"
        [(ending, at, text)] = self._store.all(sql, (self._id,))
        return (ending, at, text) if ending else ("interrupted", at, "")

    def entries(self, limit: int | None = None) -> list[Entry]:
        """Oldest first."""
        rows = self._store.all(
            """SELECT role, at, id, source, head, tail, body FROM embedded_history
            WHERE session = ? AND (role != 'agent' OR body != '') ORDER BY seq DESC LIMIT ?""",
            (self._id, -1 if limit is None else limit),
        )
        return [
            Entry(role, head + body + tail, at, key, json.loads(source), body) if key else Entry(role, body, at)
            for role, at, key, source, head, tail, body in reversed(rows)
        ]
