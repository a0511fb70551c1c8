"""The tables of tasks.

Exporting and purging work while the row is off, and on a store that has not been upgraded yet.
"""

import json
from typing import Literal

import attrs

from session_messaging.api import (
    NO_CAUSE,
    CauseId,
    Json,
    MessageId,
    Parameters,
    SessionId,
    Store,
    Transaction,
    quote,
    unread_among,
)

TaskState = Literal["awaiting-approval", "queued", "running", "blocked", "done", "failed", "cancelled"]
SETTLED = ("done", "failed", "cancelled")
#: When a success wakes the dispatcher: at once, or with the last of its tasks that say "all".
Wake = Literal["each", "all"]
#: The causes of a failure that the library decided on, and the assignee did not.
GIVEN_UP = ("completed", "failed", "interrupted")


def _count(row: str, change: int) -> str:
    """Change the totals of the two parties to `row`, and those of '', which stands for all."""
    return f"""INSERT INTO task_totals
        VALUES ('', {row}.state, {change}), ({row}.dispatcher, {row}.state, {change}),
            ({row}.assignee, {row}.state, {change})
        ON CONFLICT DO UPDATE SET tasks = tasks + excluded.tasks;
        DELETE FROM task_totals WHERE session IN ({row}.dispatcher, {row}.assignee) AND NOT tasks;"""


STEPS = [
    [
        # AUTOINCREMENT, because an id that an agent remembers must never come to mean another task.
        """CREATE TABLE tasks (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, title TEXT NOT NULL,
            dispatcher TEXT NOT NULL, dispatcher_title TEXT NOT NULL,
            assignee TEXT NOT NULL, assignee_title TEXT NOT NULL, hop INTEGER NOT NULL,
            created REAL NOT NULL, updated REAL NOT NULL, started REAL, settled REAL,
            state TEXT NOT NULL, cause TEXT NOT NULL, detail TEXT NOT NULL, approval TEXT NOT NULL,
            approved REAL, active INTEGER NOT NULL, relay TEXT, reminder TEXT, report TEXT, withheld INTEGER NOT NULL,
            reminded INTEGER NOT NULL, interruptions INTEGER NOT NULL, blocks INTEGER NOT NULL,
            last_words TEXT NOT NULL, summary TEXT NOT NULL, message TEXT NOT NULL
        )""",
        "CREATE UNIQUE INDEX tasks_one_at_a_time ON tasks (assignee) WHERE active",
        "CREATE INDEX tasks_to ON tasks (assignee, settled)",
        "CREATE INDEX tasks_from ON tasks (dispatcher, settled)",
        "CREATE INDEX tasks_dispatched ON tasks (dispatcher, created)",
        "CREATE INDEX tasks_withheld ON tasks (report) WHERE withheld AND report NOT NULL",
        "CREATE INDEX tasks_settled ON tasks (settled)",
        """CREATE TABLE task_needs (
            task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
            needs TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE, UNIQUE (task, needs)
        )""",
        "CREATE INDEX task_needed_by ON task_needs (needs)",
        # One row for each of a task's two parties, so that a session's timeline is one range of an index.
        """CREATE TABLE task_events (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
            at REAL NOT NULL, state TEXT NOT NULL
        )""",
        "CREATE INDEX task_events_for ON task_events (session)",
        "CREATE INDEX task_events_of ON task_events (task)",
        """CREATE TABLE task_inbox (
            seq INTEGER PRIMARY KEY, session TEXT NOT NULL, task TEXT NOT NULL REFERENCES tasks (id), text TEXT NOT NULL
        )""",
        "CREATE INDEX task_inbox_for ON task_inbox (session)",
        "CREATE INDEX task_inbox_of ON task_inbox (task)",
    ],
    [
        "ALTER TABLE tasks ADD origin TEXT NOT NULL DEFAULT ''",
        # Each dispatcher's open tasks share one allowance.
        "UPDATE tasks SET origin = 'tasks-' || dispatcher WHERE settled IS NULL",
    ],
    [
        "ALTER TABLE tasks ADD wake TEXT NOT NULL DEFAULT 'each'",
        "ALTER TABLE tasks ADD minutes INTEGER",
        "ALTER TABLE tasks ADD worker TEXT",
        "ALTER TABLE tasks ADD sent REAL",
        "ALTER TABLE tasks ADD warned REAL NOT NULL DEFAULT 0",
        "ALTER TABLE tasks ADD turns INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE tasks ADD tokens INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE tasks ADD counting INTEGER NOT NULL DEFAULT 0",
        "UPDATE tasks SET sent = updated, counting = started NOT NULL WHERE active",
        "CREATE INDEX tasks_counting ON tasks (assignee) WHERE counting",
    ],
    [
        "ALTER TABLE tasks ADD dismissed INTEGER NOT NULL DEFAULT 0",
        "CREATE INDEX tasks_failed ON tasks (settled) WHERE state = 'failed' AND NOT dismissed",
        "CREATE INDEX tasks_by_state ON tasks (state, settled)",
        # Running totals, so that a true count costs the same however many tasks there are.
        """CREATE TABLE task_totals (
            session TEXT, state TEXT, tasks INTEGER NOT NULL, PRIMARY KEY (session, state)
        ) WITHOUT ROWID""",
        """INSERT INTO task_totals SELECT party, state, count(*) FROM (
            SELECT '' AS party, state FROM tasks UNION ALL SELECT dispatcher, state FROM tasks
            UNION ALL SELECT assignee, state FROM tasks
        ) GROUP BY party, state""",
        f"CREATE TRIGGER task_added AFTER INSERT ON tasks BEGIN {_count('new', 1)} END",
        f"CREATE TRIGGER task_deleted AFTER DELETE ON tasks BEGIN {_count('old', -1)} END",
        f"""CREATE TRIGGER task_moved AFTER UPDATE OF state, assignee ON tasks
            BEGIN {_count("old", -1)} {_count("new", 1)} END""",
    ],
]


@attrs.frozen
class Task:
    """One row of `tasks`."""

    id: str
    title: str
    message: str
    dispatcher: SessionId
    dispatcher_title: str
    assignee: SessionId
    assignee_title: str
    #: The dispatcher's hop, which everything about the task keeps.
    hop: int
    created: float
    #: When something last happened to it. Work that is over a day old wakes no one.
    updated: float
    started: float | None = None
    settled: float | None = None
    state: TaskState = "queued"
    #: Why it is in that state, unless a report says so: a key of `wording.CAUSES`, and what fills its gap.
    cause: str = ""
    detail: str = ""
    #: While this is "needed", which a refusal leaves it, the assignee may read nothing of the task.
    approval: Literal["", "needed", "given"] = ""
    #: When it was given. A Stop that came later still holds.
    approved: float | None = None
    #: It is the one task that its assignee has in hand, from being sent until it settles.
    active: bool = False
    #: The message that carries it, and the latest reminder.
    relay: MessageId | None = None
    reminder: MessageId | None = None
    #: The message that carries its latest report.
    report: MessageId | None = None
    #: The guards have not let `summary` through, so the dispatcher may not read it on the board either.
    withheld: bool = False
    #: Its one reminder is spent.
    reminded: bool = False
    #: How often a crash cut it short, and how often it was reported blocked.
    interruptions: int = 0
    blocks: int = 0
    last_words: str = ""
    summary: str = ""
    #: The cause of the turn that dispatched it. All the turns that it leads to count against that allowance.
    origin: CauseId = NO_CAUSE
    wake: Wake = "each"
    #: Its deadline, counted from when it was `sent` to its assignee.
    minutes: int | None = None
    #: If it opened its own assignee: the `Choices` for that, as JSON.
    worker: str | None = None
    sent: float | None = None
    #: When its dispatcher was last told that it is late, or silent.
    warned: float = 0
    #: What its assignee has spent on it.
    turns: int = 0
    tokens: int = 0
    #: Its assignee's turns count towards it: from when it is read until the turn in which it settles has ended.
    counting: bool = False
    #: A person has seen that it failed or stands still. Its next change of state clears this.
    dismissed: bool = False

    @property
    def has_current_summary(self) -> bool:
        """Its summary explains the state that it is in now, and not an earlier one."""
        if self.state == "failed" and self.cause in GIVEN_UP:
            return bool(self.summary) and self.summary == self.last_words
        return bool(self.summary) and self.state in ("blocked", "done", "failed") and not self.cause

    @property
    def can_never_be_done(self) -> bool:
        """Unless it, or a task that it needs, is retried."""
        return self.state in ("failed", "cancelled") or self.cause == "needs"

    @property
    def label(self) -> str:
        """How text for a model names this task."""
        return f"{self.id} {quote(self.title)}"


COLUMNS = [field.name for field in attrs.fields(Task)]
_EXPORTED = (
    *("id", "title", "state", "dispatcher", "dispatcher_title", "assignee", "assignee_title"),
    *("created", "settled", "message", "summary"),
)


def select_tasks(store: Store, clause: str, parameters: Parameters = ()) -> list[Task]:
    return [Task(*row) for row in store.all(f"SELECT {', '.join(COLUMNS)} FROM tasks {clause}", parameters)]


def needed_ids(store: Store, task: str) -> list[str]:
    return [key for (key,) in store.all("SELECT needs FROM task_needs WHERE task = ? ORDER BY rowid", (task,))]


def as_json(store: Store, task: Task) -> Json:
    return {name: getattr(task, name) for name in _EXPORTED} | {"after": needed_ids(store, task.id)}


def export_tasks(store: Store, session: str | None = None) -> list[Json]:
    """Every task, or those that `session` dispatched or was given, oldest first."""
    which = "?1 IS NULL" if session is None else "dispatcher = ?1 OR assignee = ?1"
    rows = store.all(f"SELECT {', '.join(_EXPORTED)} FROM tasks WHERE {which} ORDER BY seq", (session,))
    tasks = [dict(zip(_EXPORTED, row, strict=True)) for row in rows]
    return [task | {"after": needed_ids(store, task["id"])} for task in tasks]


def purge_tasks(tx: Transaction, before: float) -> int:
    """Delete tasks settled before this time, unless an open task or a report needs them.

    An unread report may be only the start of a summary, and point to the board for the rest.
    """
    reports = [key for (key,) in tx.run("SELECT report FROM tasks WHERE settled < ? AND report NOT NULL", (before,))]
    deleted = tx.run(
        """DELETE FROM tasks WHERE settled < ? AND NOT EXISTS (SELECT 1 FROM task_inbox WHERE task = tasks.id)
        AND coalesce(report, '') NOT IN (SELECT value FROM json_each(?))
        AND NOT EXISTS (SELECT 1 FROM task_needs JOIN tasks AS later ON later.id = task
                        WHERE needs = tasks.id AND later.settled IS NULL) RETURNING 1""",
        (before, json.dumps(unread_among(tx, reports))),
    )
    return len(deleted)


def needed_messages(tx: Transaction) -> list[MessageId]:
    """The messages whose fate a task has yet to follow."""
    select = "SELECT relay, reminder, report FROM tasks WHERE"
    rows = tx.run(f"{select} settled IS NULL UNION ALL {select} withheld AND report NOT NULL")
    return [key for row in rows for key in row if key]
