"""What agents and people ask of tasks, checked and carried out."""

from collections.abc import Sequence
from typing import Literal

from attrs import evolve

from session_messaging.api import (
    DAY,
    Context,
    Messaging,
    Refusal,
    Session,
    Transaction,
    age,
    new_cause,
    quote,
    recently,
    shorten,
)
from session_messaging.features.tasks.config import Config
from session_messaging.features.tasks.messages import TaskMessages
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import Task, needed_ids
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.wording import headline

Status = Literal["done", "blocked", "failed"]

#: Reports pass the rule on rights and add no hop, so each task gets only so many.
MAX_BLOCKS = 3
MAX_TITLE = 120


class Commands:
    def __init__(
        self,
        context: Context,
        config: Config,
        messaging: Messaging,
        tasks: TaskStorage,
        messages: TaskMessages,
        queues: Queues,
        supervisor: Supervisor,
    ) -> None:
        self._store, self._clock, self._config, self._messaging = context.store, context.clock, config, messaging
        self._tasks, self._messages, self._queues, self._supervisor = tasks, messages, queues, supervisor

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

    def dispatch(
        self,
        tx: Transaction,
        caller: Session,
        assignees: Sequence[Session],
        title: str,
        message: str,
        after: Sequence[str],
    ) -> list[tuple[Task, bool]]:
        """One task for each assignee, or none at all. Each comes with whether it repeats an earlier call."""
        now, title = self._clock.now(), shorten(" ".join(title.split()), MAX_TITLE)
        if not title or not message.strip():
            raise Refusal("empty_message", "A task needs a title and a message.", "Say what is to be done.")
        needed = list({task.id: task for task in (self.find(caller, key) for key in after)}.values())
        for task in needed:
            if task.state in ("failed", "cancelled") or task.cause == "needs":
                raise Refusal(
                    "dependency_failed", f"{headline(task)}.", "Dispatch that again, or leave it out of after."
                )
        hop = min(caller.turn.hop, self._messaging.config.max_hops)
        origin = caller.turn.cause or new_cause()
        tasks = []
        for assignee in assignees:
            if assignee.machine:
                raise Refusal(
                    "remote",
                    f"{assignee.label} is on another machine, and tasks stay on one.",
                    "Use session_send_message.",
                )
            task = Task(
                "", title, message, caller.id, caller.title, assignee.id, assignee.title, hop, now, now, origin=origin
            )
            first = self._repeated(task, needed)
            tasks.append((first or self._enter(tx, task, needed), bool(first)))
        return tasks

    def report(self, tx: Transaction, caller: Session, status: Status, summary: str, key: str) -> Task:
        task = self.find(caller, key) if key else self._tasks.active(caller.id)
        now = self._clock.now()
        if task and task.assignee != caller.id:
            raise Refusal("not_assignee", f"Only the assignee may report on {task.label}.", "You may cancel it.")
        if task and task.settled:
            raise _settled(task)
        if not task or task.started is None:
            raise Refusal(
                "not_started", "You have no such task in progress.", "Report only on one that was sent to you."
            )
        if not summary.strip():
            raise Refusal("empty_message", "The summary is empty.", "Say what came of the task.")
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
            raise Refusal("not_held", "That task no longer awaits approval.")
        if not allow:
            self._messaging.fail(tx, task.relay, "refused", "a person refused it")
        elif any(held.messages[0].id == task.relay for held in pairs):
            self._messaging.release(tx, task.relay)
        else:
            raise Refusal("behind", "An earlier message or task for that session is held.", "Decide on that one first.")

    def _repeated(self, task: Task, needed: Sequence[Task]) -> Task | None:
        for earlier in self._tasks.identical(task, *recently(task.created)):
            end_is_known = earlier.settled and not self._messages.unread(earlier.report)
            if not end_is_known and needed_ids(self._store, earlier.id) == [each.id for each in needed]:
                return earlier
        return None

    def _enter(self, tx: Transaction, task: Task, needed: Sequence[Task]) -> Task:
        now, limit = task.created, self._config.max_tasks_per_day
        count, first = self._tasks.count_since(task.dispatcher, now - DAY)
        if count >= limit:
            retry = f"Retry in {age(first + DAY - now)}, or tell" if first else "Tell"
            raise Refusal(
                "task_limit", f"That is more than {limit} tasks in 24 hours (maxTasksPerDay).", f"{retry} the user."
            )
        task = self._tasks.add(tx, task, needed)
        if active := self._tasks.active(task.assignee):
            self._supervisor.resume(tx, active)
        # Ask now, while a person may be there, and not when its turn comes.
        if hold := self._messages.judge_task(task):
            self._queues.await_approval(tx, task, self._messages.send_task(tx, task, now, hold), now)
        self._queues.advance(tx, task.assignee, now)
        return task


def _settled(task: Task) -> Refusal:
    return Refusal("settled", f"{headline(task)}, which is final.", "There is nothing more to do for it.")
