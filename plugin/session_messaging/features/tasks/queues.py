"""Each member's queue: start the next task, settle one, and pass on what that means for the others.

`at` is when the cause happened. What follows is as old as its cause, so that a queue which lay untouched for a day
wakes no one.
"""

from contextlib import suppress
from typing import Any

from session_messaging.api import Message, Messaging, Refusal, SessionId, Transaction
from session_messaging.features.tasks.messages import TaskMessages, needs_approval
from session_messaging.features.tasks.records import Task, TaskState
from session_messaging.features.tasks.storage import TaskStorage


class Queues:
    def __init__(self, messaging: Messaging, tasks: TaskStorage, messages: TaskMessages) -> None:
        self._messaging, self._tasks, self._messages = messaging, tasks, messages

    def advance(self, tx: Transaction, assignee: SessionId, at: float) -> None:
        """Hand `assignee` its next task, if it has none. One that is held or refused makes way for the next."""
        while not self._tasks.active(assignee) and (task := self._tasks.next_ready(assignee)):
            try:
                self._send(tx, task, at)
            except Refusal as refusal:
                failed = self._close(tx, task, "failed", at, "undelivered", refusal.text.rstrip("."))
                self._messages.tell_dispatcher(tx, failed, at)
                self._block_dependants(tx, failed, at, wake=True)

    def await_approval(self, tx: Transaction, task: Task, held: Message, at: float) -> None:
        fields = {"approval": "needed", "active": False, "relay": held.id}
        self._tasks.move(tx, task, "awaiting-approval", at, "held", held.reason, **fields)

    def approve(self, tx: Transaction, task: Task, message: Message, at: float) -> None:
        """Its message goes ahead if it is next in line. Otherwise it is taken back, and sent when its turn comes."""
        self._tasks.approve(tx, task, message, at)
        self.advance(tx, task.assignee, at)
        if not (task := self._tasks.fresh(task)).active:
            self._recall(tx, task, "its task is approved, and is sent when its turn comes")

    def block(self, tx: Transaction, task: Task, at: float, cause: str = "", **fields: Any) -> Task:
        """Its assignee owes no report until it is unblocked."""
        self._close_request(tx, task)
        return self._tasks.move(tx, task, "blocked", at, cause, **fields)

    def unblock(self, tx: Transaction, task: Task, at: float) -> Task:
        if task.relay:
            self._messaging.reopen_request(tx, task.relay)
        return self._tasks.move(tx, task, "running", at)

    def resend(self, tx: Transaction, task: Task, at: float) -> None:
        """Put a task whose message is unread back in line, and start the queue again."""
        self._recall(tx, self._tasks.change(tx, task, active=False), "its task was sent afresh")
        self.advance(tx, task.assignee, at)

    def settle(
        self,
        tx: Transaction,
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
        task = self._close(tx, task, state, at, cause, detail)
        if summary:
            task = self._messages.report(tx, self._tasks.change(tx, task, summary=summary), at)
        elif cause != "by_dispatcher":
            self._messages.tell_dispatcher(tx, task, at, wake=wake)
        if state != "done":
            self._block_dependants(tx, task, at, wake=wake)
        for assignee in dict.fromkeys(each.assignee for each in (task, *self._tasks.needed_by(task))):
            self.advance(tx, assignee, at)
        if task.wake == "all":
            self._messages.wake_for_reports(tx, task.dispatcher, at)
        return task

    def take_away(self, tx: Transaction, task: Task, at: float) -> Task:
        """Cancel `task` only so that another session can have it, and tell nobody but its assignee."""
        task = self._close(tx, task, "cancelled", at, "by_dispatcher", "")
        self.advance(tx, task.assignee, at)
        return task

    def enter_line(self, tx: Transaction, task: Task, at: float) -> None:
        """A queued task that a guard would hold is put to a person now, while one may be there."""
        if task.approval != "given":
            if hold := self._messages.judge_task(task):
                self.await_approval(tx, task, self._messages.send_task(tx, task, at, hold), at)
            elif task.approval:
                self._tasks.change(tx, task, approval="")
        self.advance(tx, task.assignee, at)

    def free_dependants(self, tx: Transaction, task: Task, at: float) -> list[Task]:
        """`task` may be done after all. Gives the tasks that are no longer blocked, through any chain."""
        reached = [task]
        for earlier in reached:
            for later in self._tasks.needed_by(earlier):
                if later.cause != "needs":
                    continue
                if lost := next((each for each in self._tasks.all_needs(later) if each.can_never_be_done), None):
                    self._tasks.change(tx, later, detail=lost.id)
                else:
                    reached.append(self._tasks.move(tx, later, "queued", at, origin=task.origin))
        for later in reached[1:]:
            with suppress(Refusal):  # It fails when its turn comes.
                self.enter_line(tx, self._tasks.fresh(later), at)
        return reached[1:]

    def _close(self, tx: Transaction, task: Task, state: TaskState, at: float, cause: str, detail: str) -> Task:
        """Settle it before its messages are withdrawn, so that observers of those find nothing more to do."""
        relay = self._messaging.message(task.relay)
        counting = task.counting and self._messages.party(task.assignee).is_busy
        closed = self._tasks.move(tx, task, state, at, cause, detail, counting=counting)
        if state == "cancelled" and cause != "by_assignee" and task.relay:
            self._messaging.cancel_request(tx, task.relay)
        self._close_request(tx, task)
        for message in (task.relay, task.reminder):
            self._messages.withdraw(tx, message, f"its task is {state}")
        # A message that is in the inbox may be in the model's hands a moment before that is recorded.
        in_hand = task.started or (relay and relay.state in ("delivered", "read"))
        if state == "cancelled" and cause != "by_assignee" and in_hand:
            text = f"Task {task.id} was cancelled. Do no more work on it, and do not report it."
            self._messages.tell_assignee(tx, task, at, text, "", wake=False)
        if task.worker is not None and not self._tasks.assigned(task.assignee):
            self._messaging.drop_session(tx, task.assignee)  # Unless it was opened.
        if own := self._tasks.active(task.dispatcher):  # A dispatcher with a task of its own now has more to do.
            self._tasks.change(tx, own, reminded=False, updated=max(own.updated, at))
        return closed

    def _close_request(self, tx: Transaction, task: Task) -> None:
        if task.relay:
            self._messaging.close_request(tx, task.relay)

    def _block_dependants(self, tx: Transaction, task: Task, at: float, *, wake: bool) -> None:
        """Through any chain of `after`."""
        reached = [task]
        for earlier in reached:
            for later in self._tasks.needed_by(earlier):
                if later.state != "blocked":
                    blocked = self._tasks.move(tx, later, "blocked", at, "needs", earlier.id)
                    self._recall(tx, blocked, "its task is blocked")
                    advice = f"It runs if {task.id} is retried and done. Otherwise cancel it."
                    self._messages.tell_dispatcher(tx, blocked, at, advice, wake=wake)
                    reached.append(blocked)

    def _send(self, tx: Transaction, task: Task, at: float) -> None:
        """A task that a person has just allowed has its message already, unless that is too old to wake anyone."""
        message = self._messaging.message(task.relay)
        if self._tasks.all_needs(task) and (task.approval == "given" or not self._messages.judge_task(task)):
            self._messages.pass_on_reports(tx, task, at)
        if not message or self._messages.parking(message.id) == "old":
            self._recall(tx, task, "its task was sent afresh")
            message = self._messages.send_task(tx, task, at)
        if needs_approval(message) and task.approval != "given":
            self.await_approval(tx, task, message, at)
            return
        if needs_approval(message):  # A person allowed this very task before its turn came.
            self._messaging.release(tx, message.id, task.approved)
        self._tasks.change(tx, task, active=True, relay=message.id, updated=at, sent=at, warned=0)

    def _recall(self, tx: Transaction, task: Task, reason: str) -> None:
        """Take back the message of a task that stays open. One that was read stays, or the task would run twice."""
        message = self._messaging.message(task.relay)
        if not message or message.state != "read":
            self._tasks.change(tx, task, relay=None)
            self._messages.withdraw(tx, task.relay, reason)
