"""Who waits for whom because of tasks."""

from session_messaging.features.tasks.ledger import Ledger
from session_messaging.features.tasks.records import Task
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.waits import find_cycle
from session_messaging.runtime import Context
from session_messaging.values import Message, Session, SessionId

#: How many of its latest messages may be the question that a session waits to have answered.
_LATEST = 5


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
        mail = self._outbox.unread(assignee.id)
        sent = self._outbox.select("WHERE sender = ? ORDER BY seq DESC LIMIT ?", (assignee.id, _LATEST))
        return (
            any(message.state != "held" and not self._outbox.parking(message, assignee) for message in mail)
            or any(message.created >= (task.started or 0) and self._may_be_answered(message) for message in sent)
            or len(self._hooks.declare_waits(assignee.id)) > len(self.declare_waits(assignee.id))
            or any(self._can_finish(subtask, task) for subtask in self._subtasks(task))
        )

    def _may_be_answered(self, message: Message) -> bool:
        if message.kind in ("task", "report", "notice") or message.delivery == "context":
            return False
        reader = self._directory.get(message.recipient)
        return message.state not in ("read", "failed") or bool(reader and message.id in reader.reading)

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
