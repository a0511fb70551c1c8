"""The tables of the main row. Nothing outside this package reads or writes them."""

from session_messaging.messaging import worker_tables
from session_messaging.messaging.page import tables as page
from session_messaging.messaging.search import tables as search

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
        "ALTER TABLE sessions ADD continued INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE sessions ADD background_at REAL NOT NULL DEFAULT 0",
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
        "ALTER TABLE sessions ADD capabilities INTEGER NOT NULL DEFAULT 31",
        "ALTER TABLE messages ADD via TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE messages ADD request TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE messages ADD regarding TEXT",
        "ALTER TABLE messages ADD topic TEXT NOT NULL DEFAULT ''",
        # Open requests that have been read. `OpenRequest` explains the columns.
        """CREATE TABLE requests (
            message TEXT PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE, reader TEXT NOT NULL,
            since REAL NOT NULL, waits TEXT NOT NULL, at REAL NOT NULL, ending TEXT NOT NULL DEFAULT 'completed',
            last_words TEXT, started INTEGER NOT NULL DEFAULT 0, for_sender INTEGER NOT NULL DEFAULT 0,
            cause TEXT NOT NULL DEFAULT '', earlier_jobs INTEGER NOT NULL DEFAULT 0, delayed INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX requests_of ON requests (reader)",
        # Work that only one process may do. A row without an owner is left by one that died.
        "CREATE TABLE leases (name TEXT PRIMARY KEY, owner TEXT REFERENCES processes ON DELETE SET NULL)",
        # Format 1 kept these facts in the spelling of ids and in the names of kinds.
        """UPDATE messages SET regarding = substr(id, 1, instr(id, '.') - 1), topic = substr(id, instr(id, '.') + 1)
            WHERE kind = 'notice' AND instr(id, '.')""",
        "UPDATE messages SET via = 'hapi' WHERE id GLOB 'hapi-*' AND NOT instr(id, '.')",
        "UPDATE messages SET via = 'nats' WHERE id GLOB 'n[0-9]*@*' AND NOT instr(id, '.')",
        """UPDATE messages SET request = iif(kind = 'task', 'until_closed', 'until_reply')
            WHERE kind IN ('ask', 'verify', 'task')""",
        """INSERT INTO requests (message, reader, since, waits, at)
            SELECT id, recipient, settled, '[]', settled FROM messages AS asked
            WHERE request != '' AND state = 'read' AND (unanswered OR kind = 'task')
            AND EXISTS (SELECT 1 FROM sessions WHERE id = recipient AND machine IS NULL)
            AND NOT EXISTS (SELECT 1 FROM messages WHERE id IN (asked.id || '.ended', asked.id || '.silent'))""",
    ],
    search.STEP,
    worker_tables.STEP,
    [
        "ALTER TABLE sessions ADD question TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE sessions ADD cancelled INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE sessions ADD cancel_since REAL NOT NULL DEFAULT 0",
        "ALTER TABLE messages ADD wakes_at REAL NOT NULL DEFAULT 0",
        "CREATE INDEX messages_deferred ON messages (wakes_at) WHERE wakes_at > 0 AND settled IS NULL",
    ],
    page.STEP,
]
