"""Every query about tasks, and the one way to change one."""

from collections.abc import Sequence
from typing import Any

from attrs import astuple, evolve

from session_messaging.api import Context, Message, Selection, SessionId, Transaction
from session_messaging.features.tasks.records import COLUMNS, SETTLED, Task, TaskState, needed_ids, select_tasks


class TaskStorage:
    def __init__(self, context: Context) -> None:
        self._store, self._clock = context.store, context.clock

    def get(self, key: str) -> Task | None:
        return next(iter(self._select("id = ?", key)), None)

    def fresh(self, task: Task) -> Task:
        return self._select("id = ?", task.id)[0]

    def active(self, assignee: SessionId) -> Task | None:
        return next(iter(self._select("assignee = ? AND active", assignee)), None)

    def any_open(self) -> bool:
        return bool(self._store.one("SELECT 1 FROM tasks WHERE settled IS NULL LIMIT 1"))

    def unsettled(self) -> list[Task]:
        """Oldest first, like the other lists."""
        return self._select("settled IS NULL ORDER BY seq")

    def withheld(self) -> list[Task]:
        """The tasks whose report was last seen held."""
        return self._select("withheld AND report NOT NULL")

    def assigned(self, assignee: SessionId) -> list[Task]:
        return self._select("assignee = ? AND settled IS NULL ORDER BY seq", assignee)

    def dispatched(self, dispatcher: SessionId) -> list[Task]:
        return self._select("dispatcher = ? AND settled IS NULL ORDER BY seq", dispatcher)

    def involving(self, session: SessionId) -> list[Task]:
        """The open tasks that `session` dispatched or was given."""
        return sorted([*self.dispatched(session), *self.assigned(session)], key=lambda task: int(task.id[1:]))

    def lately_settled(self, session: SessionId, limit: int) -> list[Task]:
        """Newest first."""
        latest = "= ? AND settled NOT NULL ORDER BY settled DESC LIMIT ?"
        tasks = [
            *self._select(f"dispatcher {latest}", session, limit),
            *self._select(f"assignee {latest}", session, limit),
        ]
        return sorted(tasks, key=lambda task: task.settled or 0, reverse=True)[:limit]

    def settled(self, session: SessionId | None, selection: Selection) -> list[Task]:
        """Of one session or of all, newest first: as many as the page that `selection` chooses needs."""
        if session and not (selection.filter or selection.search):
            return self.lately_settled(session, selection.needed)
        matches, values = selection.condition("id", "title", "message", "summary")
        in_state = "state = :state" if selection.filter else "1"
        clause = f"""WHERE settled NOT NULL AND {in_state} AND {matches}
            AND (:session IS NULL OR :session IN (dispatcher, assignee)) ORDER BY settled DESC LIMIT :most"""
        values |= {"session": session, "state": selection.filter, "most": selection.needed}
        return select_tasks(self._store, clause, values)

    def failed_unseen(self, session: SessionId | None) -> list[Task]:
        """The failed tasks that no person has dismissed, oldest first."""
        clause = """INDEXED BY tasks_failed WHERE state = 'failed' AND NOT dismissed
            AND (?1 IS NULL OR ?1 IN (dispatcher, assignee)) ORDER BY settled"""
        return select_tasks(self._store, clause, (session,))

    def counts(self, session: SessionId | None) -> dict[TaskState, int]:
        return dict(self._store.all("SELECT state, tasks FROM task_totals WHERE session = ?", (session or "",)))

    def assignees(self) -> list[SessionId]:
        """Those of the open tasks."""
        sql = "SELECT DISTINCT assignee FROM tasks INDEXED BY tasks_settled WHERE settled IS NULL"
        return [key for (key,) in self._store.all(sql)]

    def next_ready(self, assignee: SessionId) -> Task | None:
        """The oldest queued task that needs no other."""
        unmet = """SELECT 1 FROM task_needs JOIN tasks AS needed ON needed.id = needs
            WHERE task = tasks.id AND needed.state != 'done'"""
        ready = f"assignee = ? AND settled IS NULL AND state = 'queued' AND NOT EXISTS ({unmet}) ORDER BY seq LIMIT 1"
        return next(iter(self._select(ready, assignee)), None)

    def needs(self, task: Task) -> list[Task]:
        """The open tasks that `task` comes after."""
        return self._select("id IN (SELECT needs FROM task_needs WHERE task = ?) AND +settled IS NULL", task.id)

    def all_needs(self, task: Task) -> list[Task]:
        """Every task that `task` comes after, in the order given."""
        return [needed for key in needed_ids(self._store, task.id) if (needed := self.get(key))]

    def in_hand(self) -> list[Task]:
        return self._select("settled IS NULL AND active")

    def counting(self, assignee: SessionId) -> list[Task]:
        """Settled ones first."""
        return select_tasks(
            self._store, "INDEXED BY tasks_counting WHERE assignee = ? AND counting ORDER BY active", (assignee,)
        )

    def latest_settled_of(self, assignee: SessionId) -> Task | None:
        return next(
            iter(self._select("assignee = ? AND settled NOT NULL ORDER BY settled DESC LIMIT 1", assignee)), None
        )

    def needed_by(self, task: Task) -> list[Task]:
        """The open tasks that come after `task`."""
        clause = "id IN (SELECT task FROM task_needs WHERE needs = ?) AND +settled IS NULL ORDER BY seq"
        return self._select(clause, task.id)

    def identical(self, task: Task, since: float, until: float) -> list[Task]:
        """The tasks created in that span with the same words, for the same session or for the same kind of new one."""
        same = """dispatcher = ? AND created > ? AND created < ? AND title = ? AND message = ?
            AND (+assignee = ? OR worker = ?)"""
        return self._select(same, task.dispatcher, since, until, task.title, task.message, task.assignee, task.worker)

    def count_since(self, dispatcher: SessionId, since: float) -> tuple[int, float | None]:
        """How many tasks `dispatcher` created since then, and when the first of them was."""
        sql = "SELECT count(*), min(created) FROM tasks WHERE dispatcher = ? AND created > ?"
        [(count, first)] = self._store.all(sql, (dispatcher, since))
        return count, first

    def timeline(self, session: SessionId, limit: int) -> list[tuple[float, Task, TaskState]]:
        """The latest changes of state among the tasks of `session`, newest first."""
        sql = "SELECT at, task, state FROM task_events WHERE session = ? ORDER BY seq DESC LIMIT ?"
        return [
            (at, task, state) for at, key, state in self._store.all(sql, (session, limit)) if (task := self.get(key))
        ]

    def history(self, task: Task) -> list[tuple[float, TaskState]]:
        sql = "SELECT at, state FROM task_events WHERE task = ? AND +session = ? ORDER BY seq"
        return self._store.all(sql, (task.id, task.dispatcher))

    def add(self, tx: Transaction, task: Task, after: Sequence[Task]) -> Task:
        """Store `task` under a new id."""
        sql = f"INSERT INTO tasks ({', '.join(COLUMNS)}) VALUES (?{', ?' * (len(COLUMNS) - 1)}) RETURNING seq"
        [(seq,)] = tx.run(sql, astuple(task))
        task = evolve(task, id=f"t{seq}")
        tx.run("UPDATE tasks SET id = ? WHERE seq = ?", (task.id, seq))
        for needed in after:
            tx.run("INSERT INTO task_needs VALUES (?, ?)", (task.id, needed.id))
        self._log(tx, task)
        return task

    def change(self, tx: Transaction, task: Task, **fields: Any) -> Task:
        """Change fields of `task`, which was read in this transaction."""
        tx.run(f"UPDATE tasks SET {' = ?, '.join(fields)} = ? WHERE id = ?", (*fields.values(), task.id))
        return evolve(task, **fields)

    def move(
        self, tx: Transaction, task: Task, state: TaskState, at: float, cause: str = "", detail: str = "", **fields: Any
    ) -> Task:
        """Put `task` in `state`, because of something that happened at `at`."""
        if state in SETTLED:
            fields |= {"settled": self._clock.now(), "active": False}
        else:
            fields |= {"settled": None}
        moved = self.change(tx, task, state=state, updated=at, cause=cause, detail=detail, dismissed=False, **fields)
        if state != task.state:
            self._log(tx, moved)
        return moved

    def approve(self, tx: Transaction, task: Task, message: Message, at: float, **fields: Any) -> Task:
        """`message` needs no approval any more. Only a person's yes to that very message also covers a later copy."""
        return self.move(tx, task, "queued", at, approval="given" if message.released else "", approved=at, **fields)

    def _log(self, tx: Transaction, task: Task) -> None:
        tx.run(
            "INSERT INTO task_events (session, task, at, state) VALUES (?1, ?3, ?4, ?5), (?2, ?3, ?4, ?5)",
            (task.dispatcher, task.assignee, task.id, self._clock.now(), task.state),
        )

    def _select(self, condition: str, *parameters: object) -> list[Task]:
        return select_tasks(self._store, f"WHERE {condition}", parameters)
