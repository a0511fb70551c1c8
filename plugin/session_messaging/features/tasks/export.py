"""Tasks as `session-messaging log` and `session-messaging report` show them."""

from typing import get_args

from session_messaging.api import Export, Record, Store, Summary, quote
from session_messaging.features.tasks.records import TaskState, export_tasks

_COSTLIEST = 20


def summary(store: Store, since: float) -> Summary:
    """The tasks that spent the most tokens."""
    names = ("id", "title", "state", "assignee", "turns", "tokens")
    tasks = []
    if store.one("SELECT 1 FROM pragma_table_info('tasks') WHERE name = 'tokens'"):
        sql = f"SELECT {', '.join(names)} FROM tasks WHERE updated >= ? AND turns ORDER BY tokens DESC, seq"
        tasks = [dict(zip(names, row, strict=True)) for row in store.all(sql, (since,))]
    lines = [f"{'Tokens':>12}{'Turns':>7}  Task"] if tasks else []
    for task in tasks[:_COSTLIEST]:
        lines.append(f"{task['tokens']:>12,}{task['turns']:>7}  {task['id']} {quote(task['title'])}, {task['state']}")
    if len(tasks) > _COSTLIEST:
        lines.append(f"{len(tasks) - _COSTLIEST} cheaper tasks are only in --json.")
    return Summary(lines, {"tasks": tasks})


def _records(store: Store, session: str | None) -> list[Record]:
    return [
        Record(
            task,
            sender=(task["dispatcher_title"], task["dispatcher"]),
            recipient=(task["assignee_title"], task["assignee"]),
            facts=[task["id"], quote(task["title"]), *(f"after {needed}" for needed in task["after"])],
            texts=[task["message"], f"Report: {task['summary']}"] if task["summary"] else [task["message"]],
            searched=[task["title"], task["message"], task["summary"]],
        )
        for task in export_tasks(store, session)
    ]


EXPORT = Export("tasks", get_args(TaskState), _records)
