"""The step of the main row's tables that is about the sessions that agents open."""

STEP = [
    # The kind of message that each session waits for before it is opened.
    """CREATE TABLE openings (
        session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, kind TEXT NOT NULL
    ) WITHOUT ROWID""",
    "INSERT INTO openings SELECT id, 'create' FROM sessions WHERE opening IS NOT NULL AND creator IS NOT NULL",
    # The fields of `Worktree`. A row outlives its session, until whatever git made for it has been looked at.
    """CREATE TABLE worktrees (
        session TEXT PRIMARY KEY, host TEXT NOT NULL, workspace TEXT NOT NULL, rights INTEGER NOT NULL,
        source TEXT NOT NULL, git_folder TEXT NOT NULL, folder TEXT NOT NULL, branch TEXT NOT NULL,
        lacks_changes INTEGER NOT NULL, base TEXT NOT NULL, ready INTEGER NOT NULL, first_message TEXT NOT NULL
    ) WITHOUT ROWID""",
]
