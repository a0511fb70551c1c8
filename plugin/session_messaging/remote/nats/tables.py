"""This row's tables, and how the far side's names are kept apart from ours."""

import re

from session_messaging.api import MessageId, SessionId

#: The `Session.host` of every session on another machine.
HOST = "nats"

STEPS = [
    [
        # One row. `process` is the one that holds the connection for this home.
        """CREATE TABLE nats_home (
            store TEXT NOT NULL, last_letter INTEGER NOT NULL, process TEXT REFERENCES processes ON DELETE SET NULL,
            connected INTEGER NOT NULL, problem TEXT NOT NULL
        )""",
        "INSERT INTO nats_home VALUES (lower(hex(randomblob(8))), 0, NULL, 0, '')",
        """CREATE TABLE nats_machines (
            name TEXT PRIMARY KEY, heard_at REAL NOT NULL, store TEXT,
            online INTEGER NOT NULL DEFAULT 0, taken INTEGER NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE nats_sessions (
            id TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, machine TEXT NOT NULL,
            shown INTEGER NOT NULL, alias TEXT NOT NULL, folded TEXT NOT NULL
        )""",
        "CREATE INDEX nats_sessions_of ON nats_sessions (machine, shown)",
        "CREATE INDEX nats_aliases ON nats_sessions (folded) WHERE folded != ''",
        # However the row ends, a kill included, no listing goes on showing what nothing keeps current.
        """CREATE TRIGGER nats_abandoned AFTER UPDATE OF process ON nats_home WHEN new.process IS NULL BEGIN
            UPDATE nats_home SET connected = 0, problem = '';
            UPDATE nats_machines SET online = 0;
            UPDATE sessions SET status = 'offline', blank = 1 WHERE id IN (SELECT id FROM nats_sessions WHERE shown);
        END""",
        """CREATE TRIGGER nats_adopted AFTER UPDATE OF process ON nats_home WHEN new.process IS NOT NULL BEGIN
            UPDATE sessions SET blank = 0 WHERE id IN (SELECT id FROM nats_sessions WHERE shown);
        END""",
        # Letters that their machine has yet to confirm.
        """CREATE TABLE nats_letters (
            number INTEGER PRIMARY KEY, machine TEXT NOT NULL REFERENCES nats_machines ON DELETE CASCADE,
            letter BLOB NOT NULL
        )""",
        "CREATE INDEX nats_letters_to ON nats_letters (machine)",
        # Our messages that became letters. One is `open` while the far side may hold it unread.
        """CREATE TABLE nats_departures (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE REFERENCES messages (id) ON DELETE CASCADE,
            machine TEXT NOT NULL, recipient TEXT NOT NULL, open INTEGER NOT NULL
        )""",
        "CREATE INDEX nats_departures_open ON nats_departures (recipient) WHERE open",
        # Their messages whose fate is yet to be reported. `mail` is kept until the outbox has admitted it.
        """CREATE TABLE nats_arrivals (
            seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, machine TEXT NOT NULL,
            sender TEXT NOT NULL, recipient TEXT NOT NULL, mail BLOB
        )""",
        "CREATE INDEX nats_arrivals_waiting ON nats_arrivals (machine, sender, recipient) WHERE mail IS NOT NULL",
    ],
    [
        # The latest letters taken from each machine, counted by `position`. They outlast a machine that is forgotten.
        """CREATE TABLE nats_taken (
            machine TEXT NOT NULL, position INTEGER NOT NULL, number INTEGER NOT NULL,
            PRIMARY KEY (machine, position), UNIQUE (machine, number)
        ) WITHOUT ROWID""",
        "INSERT INTO nats_taken SELECT name, 1, taken FROM nats_machines WHERE taken",
        # The letter that holds our latest inquiry to it.
        "ALTER TABLE nats_machines ADD COLUMN inquiry INTEGER",
        # The core now says which process holds the connection, and hides the sessions when none does.
        "DROP TRIGGER nats_abandoned",
        "DROP TRIGGER nats_adopted",
        "ALTER TABLE nats_home RENAME TO nats_old_home",
        """CREATE TABLE nats_home (
            store TEXT NOT NULL, last_letter INTEGER NOT NULL, connected INTEGER NOT NULL, problem TEXT NOT NULL,
            problem_code TEXT NOT NULL
        )""",
        "INSERT INTO nats_home SELECT store, last_letter, 0, '', '' FROM nats_old_home",
        "DROP TABLE nats_old_home",
    ],
]

_ARRIVAL = re.compile(r"n(\d+)@([^@.]+)")


def session_id(machine: str, session: str) -> SessionId:
    """The machine comes from the subject, which a server can police, and no local id has an `@`."""
    return SessionId(f"{session}@{machine}")


def arrival_id(machine: str, number: int) -> MessageId:
    return MessageId(f"n{number}@{machine}")


def origin(message: str) -> tuple[str, int] | None:
    """The machine and the letter that a message came in, if it did."""
    found = _ARRIVAL.fullmatch(message)
    return (found[2], int(found[1])) if found else None
