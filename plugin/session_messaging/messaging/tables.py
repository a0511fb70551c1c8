"""The tables of the directory and the outbox, and how their rows become values."""

import json
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import attrs

from session_messaging.store import Store
from session_messaging.store.database import Parameters
from session_messaging.values import Message, Session

T = TypeVar("T", bound=Session | Message)

_COUNT_IN = "INSERT INTO places SELECT new.place, 1 WHERE new.listed ON CONFLICT DO UPDATE SET listed = listed + 1;"
_COUNT_OUT = "UPDATE places SET listed = listed - 1 WHERE place = old.place AND old.listed;"

STEPS = [
    [
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY, host TEXT NOT NULL, title TEXT NOT NULL, folded TEXT NOT NULL,
            workspace TEXT NOT NULL, place TEXT NOT NULL, status TEXT NOT NULL, rights INTEGER NOT NULL,
            owner TEXT REFERENCES processes ON DELETE SET NULL, machine TEXT, parent TEXT,
            subagent INTEGER NOT NULL, blank INTEGER NOT NULL, archived INTEGER NOT NULL,
            active_at REAL NOT NULL, person_at REAL NOT NULL, stopped_at REAL NOT NULL, hop INTEGER NOT NULL,
            last_hop INTEGER NOT NULL, creator TEXT, root TEXT, opened_at REAL, opening TEXT, reading TEXT,
            cwd TEXT NOT NULL,
            listed INTEGER GENERATED ALWAYS AS (NOT (subagent OR blank OR archived) AND opening IS NULL) STORED
        )""",
        "CREATE INDEX sessions_by_title ON sessions (folded)",
        "CREATE INDEX sessions_recent ON sessions (active_at) WHERE listed",
        "CREATE INDEX sessions_recent_here ON sessions (place, active_at) WHERE listed",
        "CREATE INDEX sessions_owned ON sessions (owner) WHERE owner IS NOT NULL",
        "CREATE INDEX sessions_waiting ON sessions (active_at) WHERE status = 'waiting'",
        "CREATE INDEX sessions_opened ON sessions (root, opened_at) WHERE root IS NOT NULL",
        "CREATE INDEX sessions_mid_turn ON sessions (id) WHERE reading IS NOT NULL",
        # Running totals, so that "and N more" costs the same however many sessions there are.
        "CREATE TABLE places (place TEXT PRIMARY KEY, listed INTEGER NOT NULL) WITHOUT ROWID",
        f"CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN {_COUNT_IN} END",
        f"CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN {_COUNT_OUT} END",
        f"""CREATE TRIGGER session_moved AFTER UPDATE OF place, subagent, blank, archived, opening ON sessions
            BEGIN {_COUNT_OUT} {_COUNT_IN} END""",
        """CREATE TRIGGER process_gone BEFORE DELETE ON processes
            BEGIN UPDATE sessions SET status = 'stored' WHERE owner = old.id AND machine IS NULL; END""",
        """CREATE TABLE messages (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
            sender TEXT NOT NULL, sender_title TEXT NOT NULL, sender_rights INTEGER NOT NULL, recipient TEXT NOT NULL,
            delivery TEXT NOT NULL, hop INTEGER NOT NULL, created REAL NOT NULL, settled REAL,
            state TEXT NOT NULL, code TEXT NOT NULL, reason TEXT NOT NULL, outcome TEXT NOT NULL, expires REAL,
            attempts INTEGER NOT NULL, released REAL NOT NULL, invited INTEGER NOT NULL, watched INTEGER NOT NULL,
            answers TEXT, reply TEXT NOT NULL, unanswered INTEGER NOT NULL, digest INTEGER,
            hint TEXT NOT NULL, data TEXT, body TEXT NOT NULL
        )""",
        "CREATE INDEX messages_to ON messages (recipient)",
        "CREATE INDEX messages_from ON messages (sender)",
        "CREATE INDEX messages_between ON messages (sender, recipient, created, digest) WHERE digest IS NOT NULL",
        "CREATE INDEX messages_unread ON messages (recipient, state, sender) WHERE settled IS NULL",
        "CREATE INDEX messages_unanswered ON messages (recipient, sender, unanswered) WHERE unanswered",
        "CREATE INDEX messages_unanswered_to ON messages (recipient, unanswered) WHERE unanswered",
        "CREATE INDEX messages_held ON messages (sender, recipient) WHERE state = 'held'",
    ],
    [
        "CREATE TABLE host_checks (process TEXT PRIMARY KEY, host TEXT NOT NULL, lacking TEXT NOT NULL)",
        "ALTER TABLE sessions ADD cause TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE sessions ADD last_cause TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE sessions ADD attended INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE sessions ADD unconfirmed TEXT",
        "ALTER TABLE messages ADD cause TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE messages ADD recipient_rights INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE messages ADD renewed REAL NOT NULL DEFAULT 0",
        "ALTER TABLE messages ADD retry_at REAL NOT NULL DEFAULT 0",
        "ALTER TABLE messages ADD size INTEGER NOT NULL DEFAULT 0",
        # Nobody recorded whether a person wrote in a turn that is under way, so its words are kept private.
        "UPDATE sessions SET attended = 1 WHERE reading IS NOT NULL",
        """UPDATE messages SET cause = id, recipient_rights = sender_rights, size = length(CAST(body AS BLOB))
            WHERE settled IS NULL""",
        "DROP INDEX messages_unread",
        "CREATE INDEX messages_unread ON messages (recipient, state, sender, code, size) WHERE settled IS NULL",
        "CREATE INDEX messages_waking ON messages (cause, state) WHERE settled IS NULL AND delivery != 'context'",
        """CREATE TABLE causes (
            id TEXT PRIMARY KEY, session TEXT NOT NULL, active_at REAL NOT NULL, turns INTEGER NOT NULL DEFAULT 0,
            tokens INTEGER NOT NULL DEFAULT 0, allowances INTEGER NOT NULL DEFAULT 1, refused INTEGER NOT NULL DEFAULT 0
        ) WITHOUT ROWID""",
        # Pairs of sessions that a person lets go past maxHops, until the cause's allowance ends.
        """CREATE TABLE hop_exemptions (
            cause TEXT REFERENCES causes ON DELETE CASCADE, first TEXT, second TEXT, PRIMARY KEY (cause, first, second)
        ) WITHOUT ROWID""",
        # Reminders and goals, each with the cause and the hop of the turn that set it.
        """CREATE TABLE follow_ups (
            id TEXT PRIMARY KEY, cause TEXT NOT NULL, hop INTEGER NOT NULL, active_at REAL NOT NULL
        ) WITHOUT ROWID""",
        # Pairs of workspaces between which a person has allowed all messages.
        """CREATE TABLE trusted_pairs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, first TEXT NOT NULL, second TEXT NOT NULL, at REAL NOT NULL,
            UNIQUE (first, second)
        )""",
    ],
]


class Table(Generic[T]):
    """Maps a class to the columns that are named after its fields."""

    def __init__(self, name: str, value: type[T], documents: Mapping[str, Any]) -> None:
        """`documents` are the columns that hold JSON, each with what makes the value of a NULL."""
        self._name = name
        self._value: Callable[..., T] = value
        self._columns = [field.name for field in attrs.fields(value)]
        self._select = f"SELECT {', '.join(self._columns)} FROM {name} "
        self._documents: list[tuple[int, Any]] = [
            (self._columns.index(column), empty) for column, empty in documents.items()
        ]
        self._flags = [index for index, field in enumerate(attrs.fields(value)) if field.type is bool]

    def select(self, store: Store, clause: str, parameters: Parameters = ()) -> list[T]:
        """The values that follow `SELECT ... FROM table` with `clause`."""
        found: list[T] = []
        for columns in store.all(self._select + clause, parameters):
            row = list(columns)
            for index, empty in self._documents:
                row[index] = empty() if row[index] is None else json.loads(row[index])
            for index in self._flags:
                row[index] = bool(row[index])
            found.append(self._value(*row))
        return found

    def insert(self, store: Store, value: T, **more: object) -> None:
        row = [getattr(value, column) for column in self._columns]
        for index, empty in self._documents:
            row[index] = None if row[index] == empty() else json.dumps(row[index])
        columns = [*self._columns, *more]
        sql = f"INSERT INTO {self._name} ({','.join(columns)}) VALUES (?{',?' * (len(columns) - 1)})"
        store.run(sql, (*row, *more.values()))

    def update(self, store: Store, key: str, changes: Mapping[str, object]) -> None:
        store.run(f"UPDATE {self._name} SET {'=?,'.join(changes)}=? WHERE id = ?", (*changes.values(), key))


SESSIONS = Table("sessions", Session, {"opening": lambda: None, "reading": dict})
MESSAGES = Table("messages", Message, {"data": dict})
