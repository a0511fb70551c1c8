"""The search index's step in the tables of the main row."""

#: One row for each conversation. Its `terms` are cut in Python, and SQLite only splits them at spaces.
CONVERSATIONS = """CREATE VIRTUAL TABLE conversations USING fts5 (
    oldest UNINDEXED, bookmark UNINDEXED, passages UNINDEXED, terms, tokenize = 'ascii', detail = none, columnsize = 0
)"""

STEP = [
    CONVERSATIONS,
    # The session's row in `conversations`, and its `active_at` when that was written.
    "ALTER TABLE sessions ADD conversation INTEGER",
    "ALTER TABLE sessions ADD indexed_at REAL",
    # Turns that the row may lack although `active_at` has not changed.
    "ALTER TABLE sessions ADD unindexed_turns INTEGER NOT NULL DEFAULT 0",
    # A row's number is never used again, so no search can take one conversation for another.
    "CREATE TABLE search_state (last_number INTEGER NOT NULL, purged_before REAL NOT NULL, used INTEGER NOT NULL)",
    "INSERT INTO search_state VALUES (0, 0, 0)",
    # Triggers, because sessions are also archived and deleted while the main row is off.
    """CREATE TRIGGER conversation_deleted AFTER DELETE ON sessions WHEN old.conversation IS NOT NULL
        BEGIN DELETE FROM conversations WHERE rowid = old.conversation; END""",
    """CREATE TRIGGER conversation_archived AFTER UPDATE OF archived ON sessions
        WHEN new.archived AND new.conversation IS NOT NULL BEGIN
            DELETE FROM conversations WHERE rowid = new.conversation;
            UPDATE sessions SET conversation = NULL, indexed_at = NULL WHERE id = new.id;
        END""",
]
