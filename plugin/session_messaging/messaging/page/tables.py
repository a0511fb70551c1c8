"""The page's step in the tables of the main row."""

#: Messages are counted in three sorts, so that the usual changes of state change no total.
_SORT = "iif({row}.state != 'failed', 'other', iif({row}.code = 'withdrawn', 'withdrawn', 'failed'))"


def _count(row: str, change: int) -> str:
    """Change the totals of the parties to `row`. A notice belongs only to its recipient, and '' stands for all."""
    return f"""INSERT INTO message_totals SELECT party, {_SORT.format(row=row)}, {change} FROM (
        SELECT '' AS party UNION ALL SELECT {row}.recipient UNION ALL SELECT {row}.sender WHERE {row}.kind != 'notice'
    ) WHERE 1 ON CONFLICT DO UPDATE SET messages = messages + excluded.messages;"""


STEP = [
    # It has a row while a person has paused all work.
    "CREATE TABLE pause (since REAL NOT NULL)",
    "ALTER TABLE sessions ADD paused INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE causes ADD first_message TEXT",
    "CREATE INDEX causes_in ON causes (session)",
    "CREATE INDEX messages_failed ON messages (seq) WHERE state = 'failed'",
    # Running totals, so that a true count costs the same however much is stored.
    """CREATE TABLE message_totals (
        session TEXT, sort TEXT, messages INTEGER NOT NULL, PRIMARY KEY (session, sort)
    ) WITHOUT ROWID""",
    f"""INSERT INTO message_totals SELECT party, {_SORT.format(row="listed")}, count(*) FROM (
        SELECT '' AS party, state, code FROM messages UNION ALL SELECT recipient, state, code FROM messages
        UNION ALL SELECT sender, state, code FROM messages WHERE kind != 'notice'
    ) AS listed GROUP BY 1, 2""",
    f"CREATE TRIGGER message_added AFTER INSERT ON messages BEGIN {_count('new', 1)} END",
    f"""CREATE TRIGGER message_failed AFTER UPDATE OF state ON messages WHEN new.state = 'failed'
        BEGIN {_count("old", -1)} {_count("new", 1)} END""",
    f"""CREATE TRIGGER message_deleted AFTER DELETE ON messages BEGIN
        {_count("old", -1)}
        DELETE FROM message_totals WHERE session IN (old.sender, old.recipient) AND NOT messages;
    END""",
    "CREATE TABLE cause_total (causes INTEGER NOT NULL)",
    "INSERT INTO cause_total SELECT count(*) FROM causes",
    "CREATE TRIGGER cause_added AFTER INSERT ON causes BEGIN UPDATE cause_total SET causes = causes + 1; END",
    "CREATE TRIGGER cause_deleted AFTER DELETE ON causes BEGIN UPDATE cause_total SET causes = causes - 1; END",
]
