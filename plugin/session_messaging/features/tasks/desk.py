"""What agents and people ask of tasks, checked and carried out. Everything here runs inside `Store.write`."""

from collections.abc import Sequence
from typing import Literal

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.features.tasks.config import Config
from session_messaging.features.tasks.ledger import Ledger
from session_messaging.features.tasks.mail import Mail
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import Task, needed_ids
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.wording import headline
from session_messaging.messaging import Messaging
from session_messaging.messaging.causes import new_cause
from session_messaging.messaging.framing import DAY, age
from session_messaging.messaging.load import recently
from session_messaging.runtime import Context
from session_messaging.values import Session, quote

Status = Literal["done", "blocked", "failed"]

#: Reports pass the rule on rights and add no hop, so each task gets only so many.
MAX_BLOCKS = 3


class Desk:
    def __init__(
        self,
        context: Context,
        config: Config,
        messaging: Messaging,
        ledger: Ledger,
        mail: Mail,
        queues: Queues,
        supervisor: Supervisor,
    ) -> None:
        self._store, self._clock, self._config, self._messaging = context.store, context.clock, config, messaging
        self._ledger, self._mail, self._queues, self._supervisor = ledger, mail, queues, supervisor

    def may_see(self, caller: Session, task: Task) -> bool:
        """The board is no way around a hold, or around the settings that bound a session's reach."""
        if caller.id == task.dispatcher:
            assignee = self._messaging.directory.get(task.assignee)
            return not assignee or self._messaging.reach.allows(caller.place, assignee.place)
        return caller.id == task.assignee and task.approval != "needed"

    def find(self, caller: Session, key: str) -> Task:
        task = self._ledger.get(key.strip().lower())
        if not task or not self.may_see(caller, task):
            raise Refusal("no_task", f"You have no task with the id {quote(key)}. Find it with session_board.")
        return task

    def dispatch(
        self, caller: Session, assignees: Sequence[Session], title: str, message: str, after: Sequence[str]
    ) -> list[tuple[Task, bool]]:
        """One task for each assignee, or none at all. Each comes with whether it repeats an earlier call."""
        now, title = self._clock.now(), " ".join(title.split())
        if not title or not message.strip():
            raise Refusal("empty_message", "A task needs a title and a message. Say what is to be done.")
        needed = list({task.id: task for task in (self.find(caller, key) for key in after)}.values())
        for task in needed:
            if task.state in ("failed", "cancelled") or task.cause == "needs":
                raise Refusal("dependency_failed", f"{headline(task)}. Dispatch that again, or leave it out of after.")
        hop = min(caller.hop, self._messaging.config.max_hops)
        origin = caller.cause or new_cause()
        tasks = []
        for assignee in assignees:
            if assignee.machine:
                text = f"{assignee.label} is on another machine, and tasks stay on one. Use session_send_message."
                raise Refusal("remote", text)
            task = Task(
                "", title, message, caller.id, caller.title, assignee.id, assignee.title, hop, now, now, origin=origin
            )
            first = self._repeated(task, needed)
            tasks.append((first or self._enter(task, needed), bool(first)))
        return tasks

    def report(self, caller: Session, status: Status, summary: str, key: str) -> Task:
        task, now = self.find(caller, key) if key else self._ledger.active(caller.id), self._clock.now()
        if task and task.assignee != caller.id:
            raise Refusal("not_assignee", f"Only the assignee may report on {task.label}. You may cancel it.")
        if task and task.settled:
            raise _settled(task)
        if not task or task.started is None:
            raise Refusal("not_started", "You have no such task in progress. Report only on one that was sent to you.")
        if not summary.strip():
            raise Refusal("empty_message", "The summary is empty. Say what came of the task.")
        if status == "blocked" and task.blocks >= MAX_BLOCKS:
            text = f"{task.label} was reported blocked {MAX_BLOCKS} times, the most allowed. Report done or failed."
            raise Refusal("report_limit", text)
        self._mail.check_size(evolve(task, state=status, cause="", summary=summary))
        if status != "blocked":
            return self._queues.settle(task, status, now, summary=summary)
        self._mail.withdraw(task.reminder, "its task has a report")
        blocked = self._ledger.move(task, "blocked", now, summary=summary, blocks=task.blocks + 1, reminded=False)
        return self._mail.report(blocked, now)

    def cancel(self, task: Task, cause: Literal["by_dispatcher", "by_assignee", "by_person"]) -> Task:
        if task.settled:
            raise _settled(task)
        return self._queues.settle(task, "cancelled", self._clock.now(), cause, wake=cause == "by_assignee")

    def decide(self, task: Task, *, allow: bool) -> None:
        """Only on a person's word. Unlike the answer to a hold, it settles nothing that waits behind this task."""
        pairs, outbox = self._messaging.holds.waiting(task.assignee), self._messaging.outbox
        if task.state != "awaiting-approval" or not task.relay:
            raise Refusal("not_held", "That task no longer awaits approval.")
        if not allow:
            outbox.fail(task.relay, "refused", "a person refused it")
        elif any(held.messages[0].id == task.relay for held in pairs):
            outbox.release(task.relay)
        else:
            raise Refusal("behind", "An earlier message or task for that session is held. Decide on that one first.")

    def _repeated(self, task: Task, needed: Sequence[Task]) -> Task | None:
        for earlier in self._ledger.twins(task, *recently(task.created)):
            if needed_ids(self._store, earlier.id) == [each.id for each in needed]:
                return earlier
        return None

    def _enter(self, task: Task, needed: Sequence[Task]) -> Task:
        now, limit = task.created, self._config.max_tasks_per_day
        count, first = self._ledger.count_since(task.dispatcher, now - DAY)
        if count >= limit:
            retry = f"Retry in {age(first + DAY - now)}, or tell" if first else "Tell"
            raise Refusal(
                "task_limit", f"That is more than {limit} tasks in 24 hours (maxTasksPerDay). {retry} the user."
            )
        task = self._ledger.add(task, needed)
        if active := self._ledger.active(task.assignee):
            self._supervisor.resume(active)
        if hold := self._mail.judge_task(task):  # Ask now, while a person may be there, and not when its turn comes.
            self._queues.await_approval(task, self._mail.send_task(task, now, hold), now)
        self._queues.advance(task.assignee, now)
        return task


def _settled(task: Task) -> Refusal:
    return Refusal("settled", f"{headline(task)}, which is final. There is nothing more to do for it.")
