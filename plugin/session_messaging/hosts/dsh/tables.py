"""The tables of the DSH host."""

STEPS = [
    [
        # How far each session's log has been folded.
        "CREATE TABLE dsh_logs (session TEXT PRIMARY KEY, position TEXT NOT NULL)",
        # When a session was last archived or restored, and by which DSH process, named by when it started.
        """CREATE TABLE dsh_archiving (
            session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, at REAL NOT NULL, process REAL NOT NULL
        )""",
    ]
]
