"""Each member's queue: start the next task, settle one, and pass on what that means for the others.

Everything here runs inside `Store.write`. `at` is when the cause happened. What follows is as old as its cause, so
that a queue which lay untouched for a day wakes no one.
"""

from session_messaging.errors import Refusal, StoreError
from session_messaging.features.tasks.ledger import Ledger
from session_messaging.features.tasks.mail import Mail, needs_approval
from session_messaging.features.tasks.records import Task, TaskState
from session_messaging.messaging import Messaging
from session_messaging.values import Message, SessionId


class Queues:
    def __init__(self, messaging: Messaging, ledger: Ledger, mail: Mail) -> None:
        self._outbox, self._ledger, self._mail = messaging.outbox, ledger, mail

    def advance(self, assignee: SessionId, at: float) -> None:
        """Hand `assignee` its next task, if it has none. One that is held or refused makes way for the next."""
        while not self._ledger.active(assignee) and (task := self._ledger.next_ready(assignee)):
            try:
                self._send(task, at)
            except StoreError:
                raise
            except Refusal as refusal:
                failed = self._close(task, "failed", at, "undelivered", refusal.text.rstrip("."))
                self._mail.tell_dispatcher(failed, at)
                self._block_dependants(failed, at, wake=True)

    def await_approval(self, task: Task, held: Message, at: float) -> None:
        fields = {"approval": "needed", "active": False, "relay": held.id}
        self._ledger.move(task, "awaiting-approval", at, "held", held.reason, **fields)

    def approve(self, task: Task, message: Message, at: float) -> None:
        """Its message goes ahead if it is next in line. Otherwise it is taken back, and sent when its turn comes."""
        self._ledger.approve(task, message, at)
        self.advance(task.assignee, at)
        if not (task := self._ledger.fresh(task)).active:
            self._recall(task, "its task is approved, and is sent when its turn comes")

    def resend(self, task: Task, at: float) -> None:
        """Put a task whose message is unread back in line, and start the queue again."""
        self._recall(self._ledger.change(task, active=False), "its task was sent afresh")
        self.advance(task.assignee, at)

    def settle(
        self,
        task: Task,
        state: TaskState,
        at: float,
        cause: str = "",
        detail: str = "",
        *,
        summary: str = "",
        wake: bool = True,
    ) -> Task:
        """End `task`, tell its dispatcher, and start whatever waited for it. `summary` is in its assignee's words."""
        task = self._close(task, state, at, cause, detail)
        if summary:
            task = self._mail.report(self._ledger.change(task, summary=summary), at)
        elif cause != "by_dispatcher":
            self._mail.tell_dispatcher(task, at, wake=wake)
        if state != "done":
            self._block_dependants(task, at, wake=wake)
        for assignee in dict.fromkeys(each.assignee for each in (task, *self._ledger.needed_by(task))):
            self.advance(assignee, at)
        return task

    def _close(self, task: Task, state: TaskState, at: float, cause: str, detail: str) -> Task:
        """Settle it before its messages are withdrawn, so that observers of those find nothing more to do."""
        relay = self._outbox.get(task.relay) if task.relay else None
        closed = self._ledger.move(task, state, at, cause, detail)
        for message in (task.relay, task.reminder):
            self._mail.withdraw(message, f"its task is {state}")
        # A message that is in the inbox may be in the model's hands a moment before that is recorded.
        in_hand = task.started or (relay and relay.state in ("delivered", "read"))
        if state == "cancelled" and cause != "by_assignee" and in_hand:
            text = f"Task {task.id} was cancelled. Do no more work on it, and do not report it."
            self._mail.tell_assignee(task, at, text, wake=False)
        if own := self._ledger.active(task.dispatcher):  # A dispatcher with a task of its own now has more to do.
            self._ledger.change(own, reminded=False, updated=max(own.updated, at))
        return closed

    def _block_dependants(self, task: Task, at: float, *, wake: bool) -> None:
        for later in self._ledger.needed_by(task):
            if later.state != "blocked":
                blocked = self._ledger.move(later, "blocked", at, "needs", task.id)
                self._recall(blocked, "its task is blocked")
                self._mail.tell_dispatcher(blocked, at, "Cancel it, and dispatch it again if need be.", wake=wake)

    def _send(self, task: Task, at: float) -> None:
        """A task that a person has just allowed has its message already, unless that is too old to wake anyone."""
        message = self._outbox.get(task.relay) if task.relay else None
        if not message or self._mail.parking(message.id) == "old":
            self._recall(task, "its task was sent afresh")
            message = self._mail.send_task(task, at)
        if needs_approval(message) and task.approval != "given":
            self.await_approval(task, message, at)
            return
        if needs_approval(message):  # A person allowed this very task before its turn came.
            self._outbox.release(message.id, task.approved)
        self._ledger.change(task, active=True, relay=message.id, updated=at)

    def _recall(self, task: Task, reason: str) -> None:
        """Take back the message of a task that stays open. One that was read stays, or the task would run twice."""
        message = self._outbox.get(task.relay) if task.relay else None
        if not message or message.state != "read":
            self._ledger.change(task, relay=None)
            self._mail.withdraw(task.relay, reason)
