"""The tables of the coordination row."""

STEPS = [
    [
        # Ids are never reused, so a button on a stale page cannot release somebody's newer claim.
        """CREATE TABLE claims (
            id INTEGER PRIMARY KEY AUTOINCREMENT, holder TEXT NOT NULL, place TEXT NOT NULL,
            key TEXT NOT NULL, name TEXT NOT NULL, topic INTEGER NOT NULL, intent TEXT NOT NULL, expires REAL NOT NULL,
            UNIQUE (holder, key)
        )""",
        "CREATE INDEX claims_by_key ON claims (key)",
        "CREATE INDEX claims_by_place ON claims (place)",
        "CREATE INDEX claims_by_expiry ON claims (topic, expires)",
        """CREATE TABLE claim_waiters (
            session TEXT NOT NULL, key TEXT NOT NULL, name TEXT NOT NULL, topic INTEGER NOT NULL, hop INTEGER NOT NULL,
            PRIMARY KEY (session, key)
        ) WITHOUT ROWID""",
        "CREATE INDEX claim_waiters_by_key ON claim_waiters (key)",
        """CREATE TABLE statuses (
            session TEXT PRIMARY KEY, place TEXT NOT NULL, state TEXT NOT NULL, summary TEXT NOT NULL,
            blocked_on TEXT, at REAL NOT NULL
        ) WITHOUT ROWID""",
        "CREATE INDEX statuses_blocked_on ON statuses (blocked_on, at) WHERE blocked_on IS NOT NULL",
        "CREATE INDEX statuses_blocked_in ON statuses (place, at) WHERE state = 'blocked'",
        """CREATE TABLE verifications (
            id TEXT PRIMARY KEY, message TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
            asker TEXT NOT NULL, verifier TEXT NOT NULL, claim TEXT NOT NULL, verdict TEXT
        )""",
        "CREATE INDEX verifications_by_message ON verifications (message)",
        "CREATE INDEX verifications_open ON verifications (verifier) WHERE verdict IS NULL",
        """CREATE TABLE decisions (
            place TEXT NOT NULL, number INTEGER NOT NULL, author TEXT NOT NULL, author_title TEXT NOT NULL,
            statement TEXT NOT NULL, rationale TEXT NOT NULL, about TEXT NOT NULL, at REAL NOT NULL,
            supersedes INTEGER, superseded_by INTEGER, UNIQUE (place, number)
        )""",
        # Every key under which a decision is found, so that a look-up reads only the rows that it shows.
        """CREATE TABLE decision_keys (
            place TEXT NOT NULL, number INTEGER NOT NULL, key TEXT NOT NULL, in_force INTEGER NOT NULL,
            PRIMARY KEY (place, number, key)
        ) WITHOUT ROWID""",
        "CREATE INDEX decision_keys_by_key ON decision_keys (place, key, in_force, number)",
        """CREATE TABLE coordination_tally (
            hour INTEGER NOT NULL, event TEXT NOT NULL, count INTEGER NOT NULL, PRIMARY KEY (hour, event)
        ) WITHOUT ROWID""",
    ],
    ["ALTER TABLE claim_waiters ADD at REAL NOT NULL DEFAULT 0"],
    [
        # A running total of those in force. One that supersedes another leaves it as it is.
        "CREATE TABLE decision_totals (place TEXT PRIMARY KEY, decisions INTEGER NOT NULL) WITHOUT ROWID",
        "INSERT INTO decision_totals SELECT place, count(*) FROM decisions WHERE superseded_by IS NULL GROUP BY place",
        """CREATE TRIGGER decision_added AFTER INSERT ON decisions WHEN new.supersedes IS NULL BEGIN
            INSERT INTO decision_totals VALUES (new.place, 1) ON CONFLICT DO UPDATE SET decisions = decisions + 1;
        END""",
    ],
]
