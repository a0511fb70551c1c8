"""Who waits for whom because of tasks."""

from session_messaging.api import Messaging, Session, SessionId, Wait, hookimpl
from session_messaging.features.tasks.records import Task
from session_messaging.features.tasks.storage import TaskStorage


class Waits:
    def __init__(self, messaging: Messaging, tasks: TaskStorage) -> None:
        self._messaging, self._tasks = messaging, tasks

    @hookimpl
    def declare_waits(self, session: SessionId) -> list[SessionId]:
        """A free member waits for what its tasks come after, and a busy one for the work that it passed on.

        Nobody waits for a member that is working for them, because they are there to answer its questions.
        """
        if own := self._tasks.active(session):
            members = {task.assignee: self._tasks.active(task.assignee) for task in self._subtasks(own)}
            return [member for member, task in members.items() if not task or task.dispatcher != session]
        queued = [task for task in self._tasks.assigned(session) if task.state == "queued"]
        needed = {needed.assignee: None for task in queued for needed in self._tasks.needs(task)}
        return [member for member in needed if member != session]

    @hookimpl
    def list_waiters(self) -> list[SessionId]:
        return self._tasks.assignees()

    def cycle(self, waiter: SessionId) -> list[SessionId]:
        """A cycle of waits that passes through the tasks of `waiter`. Empty if there is none."""
        cycles = (self._messaging.find_cycle(waiter, awaited) for awaited in self.declare_waits(waiter))
        return next(filter(None, cycles), [])

    @hookimpl
    def is_waiting(self, session: Session, since: float) -> Wait | None:
        """It has dispatched a task that can still finish."""
        own = self._tasks.active(session.id)
        dispatched = [task for task in self._tasks.dispatched(session.id) if task.created >= since]
        return "bounded" if any(self._can_finish(task, own) for task in dispatched) else None

    def awaits_more(self, dispatcher: SessionId) -> bool:
        """Whether any of its tasks with `wake: all` can still finish with nobody's help."""
        own = self._tasks.active(dispatcher)
        batch = [task for task in self._tasks.dispatched(dispatcher) if task.wake == "all"]
        return any(task.state != "awaiting-approval" and self._can_finish(task, own) for task in batch)

    def _subtasks(self, task: Task) -> list[Task]:
        """The open tasks that the assignee of `task` dispatched while working on it."""
        if task.started is None:
            return []
        return [each for each in self._tasks.dispatched(task.assignee) if each.created >= task.started]

    def _can_finish(self, subtask: Task, own: Task | None) -> bool:
        """Not if it is stuck behind `own`, or behind a blocked task that its own dispatcher has to see to."""
        reached, seen = [subtask], {subtask.id}
        for task in reached:
            if own and task.id == own.id:
                return False
            if task.state == "blocked" and task.dispatcher == subtask.dispatcher:
                return False
            for each in self._ahead_of(task):
                if each.id not in seen:
                    seen.add(each.id)
                    reached.append(each)
        return True

    def _ahead_of(self, task: Task) -> list[Task]:
        """The open tasks that must finish before `task` can."""
        if task.active:
            return self._subtasks(task)
        in_hand = self._tasks.active(task.assignee)
        return [in_hand, *self._tasks.needs(task)] if in_hand else self._tasks.needs(task)
