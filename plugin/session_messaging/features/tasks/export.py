"""Tasks as `session-messaging log` shows them."""

from typing import get_args

from session_messaging.api import Export, Record, Store, quote
from session_messaging.features.tasks.records import TaskState, export_tasks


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
