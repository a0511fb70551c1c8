"""Who waits for whom because of tasks."""

from collections import Counter

from session_messaging.features.tasks.ledger import Ledger
from session_messaging.features.tasks.records import Task
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.waits import find_cycle
from session_messaging.runtime import Context
from session_messaging.values import Message, Session, SessionId

#: How many of its latest messages may be the question that a session waits to have answered.
_LATEST = 5
_BUSY = ("running", "waiting")


class Waits:
    def __init__(self, context: Context, messaging: Messaging, ledger: Ledger) -> None:
        self._hooks, self._ledger = context.hooks, ledger
        self._outbox, self._directory = messaging.outbox, messaging.directory

    @hookimpl
    def declare_waits(self, session: SessionId) -> list[SessionId]:
        """A free member waits for what its tasks come after, and a busy one for the work that it passed on.

        Nobody waits for a member that is working for them, because they are there to answer its questions.
        """
        if own := self._ledger.active(session):
            members = {task.assignee: self._ledger.active(task.assignee) for task in self._subtasks(own)}
            return [member for member, task in members.items() if not task or task.dispatcher != session]
        queued = [task for task in self._ledger.assigned(session) if task.state == "queued"]
        needed = {needed.assignee: None for task in queued for needed in self._ledger.needs(task)}
        return [member for member in needed if member != session]

    def cycle(self, waiter: SessionId) -> list[SessionId]:
        """A cycle of waits that passes through the tasks of `waiter`. Empty if there is none."""
        cycles = (find_cycle(self._hooks, waiter, awaited) for awaited in self.declare_waits(waiter))
        return next(filter(None, cycles), [])

    def expects_more(self, task: Task, assignee: Session) -> bool:
        """Whether `assignee`, whose turn is over, is waiting for something that will let it go on with `task`."""
        sent = self._outbox.select("WHERE sender = ? ORDER BY seq DESC LIMIT ?", (assignee.id, _LATEST))
        of_other_rows = Counter(self._hooks.declare_waits(assignee.id)) - Counter(self.declare_waits(assignee.id))
        return (
            self._outbox.will_wake(assignee)
            or any(message.created >= (task.started or 0) and self._may_be_answered(message) for message in sent)
            or any(self._gets_on(awaited, assignee.id) for awaited in of_other_rows)
            or any(self._can_finish(subtask, task) for subtask in self._subtasks(task))
        )

    def _gets_on(self, awaited: SessionId, waiter: SessionId) -> bool:
        """A wait for a session that is doing nothing, or that waits for the waiter, would jam the queue in silence."""
        session, task = self._directory.get(awaited), self._ledger.active(awaited)
        if session is None or find_cycle(self._hooks, waiter, awaited):
            return False
        return session.status in _BUSY or self._outbox.will_wake(session) or bool(task and task.state != "blocked")

    def _may_be_answered(self, message: Message) -> bool:
        if message.kind in ("task", "report", "notice") or message.delivery == "context":
            return False
        if message.state != "read":
            return message.state != "failed"
        reader = self._directory.get(message.recipient)  # Another machine does not say which turn read it.
        return reader is not None and (reader.status in _BUSY if reader.machine else message.id in reader.reading)

    def _subtasks(self, task: Task) -> list[Task]:
        """The open tasks that the assignee of `task` dispatched while working on it."""
        if task.started is None:
            return []
        return [each for each in self._ledger.dispatched(task.assignee) if each.created >= task.started]

    def _can_finish(self, subtask: Task, own: Task) -> bool:
        """Not if it is stuck behind `own`, or behind a blocked task that the assignee of `own` has to see to."""
        reached, seen = [subtask], {subtask.id}
        for task in reached:
            if task.id == own.id or (task.state == "blocked" and task.dispatcher == own.assignee):
                return False
            ahead = (
                self._subtasks(task) if task.active else [self._ledger.active(task.assignee), *self._ledger.needs(task)]
            )
            for each in ahead:
                if each and each.id not in seen:
                    seen.add(each.id)
                    reached.append(each)
        return True
