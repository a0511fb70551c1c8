"""What agents and people ask of the tasks that exist, checked and carried out."""

from typing import Literal

from attrs import evolve

from session_messaging.api import (
    Context,
    Messaging,
    Refusal,
    Session,
    Transaction,
    quote,
)
from session_messaging.features.tasks.messages import TaskMessages
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import GIVEN_UP, Task
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.wording import headline

Status = Literal["done", "blocked", "failed"]

#: Reports pass the rule on rights and add no hop, so each task gets only so many.
MAX_BLOCKS = 3


class Commands:
    def __init__(
        self,
        context: Context,
        messaging: Messaging,
        tasks: TaskStorage,
        messages: TaskMessages,
        queues: Queues,
    ) -> None:
        self._clock, self._messaging = context.clock, messaging
        self._tasks, self._messages, self._queues = tasks, messages, queues

    def may_see(self, caller: Session, task: Task) -> bool:
        """The board is no way around a hold, or around the settings that bound a session's reach."""
        if caller.id == task.dispatcher:
            assignee = self._messaging.session(task.assignee)
            return not assignee or self._messaging.may_reach(caller, assignee.place)
        return caller.id == task.assignee and task.approval != "needed"

    def find(self, caller: Session, key: str) -> Task:
        task = self._tasks.get(key.strip().lower())
        if not task or not self.may_see(caller, task):
            raise Refusal("no_task", f"You have no task with the id {quote(key)}.", "Find it with session_board.")
        return task

    def report(self, tx: Transaction, caller: Session, status: Status, summary: str, key: str) -> Task:
        task = self.find(caller, key) if key else self._reported_on(caller)
        now = self._clock.now()
        if task and task.assignee != caller.id:
            raise Refusal("not_assignee", f"Only the assignee may report on {task.label}.", "You may cancel it.")
        if task and task.settled and not _was_given_up(task):
            raise _settled(task)
        if not task or task.started is None:
            raise Refusal(
                "not_started", "You have no such task in progress.", "Report only on one that was sent to you."
            )
        if not summary.strip():
            raise Refusal("empty_message", "The summary is empty.", "Say what came of the task.")
        if task.settled:
            return self._report_late(tx, task, status, summary)
        if status == "blocked" and task.blocks >= MAX_BLOCKS:
            raise Refusal(
                "report_limit",
                f"{task.label} was reported blocked {MAX_BLOCKS} times, the most allowed.",
                "Report done or failed.",
            )
        self._messages.check_size(evolve(task, state=status, cause="", summary=summary))
        if status != "blocked":
            return self._queues.settle(tx, task, status, now, summary=summary)
        self._messages.withdraw(tx, task.reminder, "its task has a report")
        blocked = self._queues.block(tx, task, now, summary=summary, blocks=task.blocks + 1, reminded=False)
        return self._messages.report(tx, blocked, now)

    def cancel(self, tx: Transaction, task: Task, cause: Literal["by_dispatcher", "by_assignee", "by_person"]) -> Task:
        if task.settled:
            raise _settled(task)
        return self._queues.settle(tx, task, "cancelled", self._clock.now(), cause, wake=cause == "by_assignee")

    def decide(self, tx: Transaction, task: Task, *, allow: bool) -> None:
        """Only on a person's word. Unlike the answer to a hold, it settles nothing that waits behind this task."""
        pairs = self._messaging.held(task.assignee)
        if task.state != "awaiting-approval" or not task.relay:
            raise Refusal("not_held", "That task no longer awaits approval.", zh="这个任务已不再等待批准。")
        if not allow:
            self._messaging.fail(tx, task.relay, "refused", "a person refused it")
        elif any(held.messages[0].id == task.relay for held in pairs):
            self._messaging.release(tx, task.relay)
        else:
            raise Refusal(
                "behind",
                "An earlier message or task for that session is held.",
                "Decide on that one first.",
                zh="发给该会话的上一条消息或任务仍被暂扣，请先处理那一条。",
            )

    def _reported_on(self, caller: Session) -> Task | None:
        """The task in hand. If the caller has not read that yet, it may mean the last one, which was given up."""
        task = self._tasks.active(caller.id)
        if task and task.started is not None:
            return task
        last = self._tasks.latest_settled_of(caller.id)
        return last if last and _was_given_up(last) else task

    def _report_late(self, tx: Transaction, task: Task, status: Status, summary: str) -> Task:
        """Its assignee knows better than the library how it ended. One that is blocked has not ended well."""
        state: Status = "done" if status == "done" else "failed"
        self._messages.check_size(evolve(task, state=state, cause="", summary=summary))
        self._messages.withdraw(tx, task.report, "its task has a later report")
        counting, now = self._messages.party(task.assignee).is_busy, self._clock.now()
        if state == "done":  # So that the tasks after it are in line, and it is known whether more are to come.
            task = self._tasks.move(tx, task, "done", now)
            self._queues.free_dependants(tx, task, now)
        return self._queues.settle(tx, evolve(task, counting=counting), state, now, summary=summary)


def _was_given_up(task: Task) -> bool:
    return task.state == "failed" and task.cause in GIVEN_UP


def _settled(task: Task) -> Refusal:
    cure, zh = "There is nothing more to do for it.", f"任务 {task.id} 已经结束。"
    return Refusal("settled", f"{headline(task)} already.", cure, zh=zh)
