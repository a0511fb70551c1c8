"""The tables of the handoff row."""

STEPS = [
    [
        # One row for each `session_ask` call that is waiting. It goes when its process does.
        """CREATE TABLE handoff_waits (
            call TEXT PRIMARY KEY, waiter TEXT NOT NULL, ask TEXT NOT NULL, until REAL NOT NULL,
            process TEXT NOT NULL REFERENCES processes ON DELETE CASCADE
        )""",
        "CREATE INDEX handoff_waits_of ON handoff_waits (waiter)",
        # Questions whose turn has not been seen to end.
        "CREATE TABLE handoff_open (ask TEXT PRIMARY KEY) WITHOUT ROWID",
    ],
    ["DROP TABLE handoff_open"],
]
