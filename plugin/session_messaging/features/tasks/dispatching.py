"""Enter new tasks, and reopen those that failed or were cancelled."""

import json
from collections.abc import Sequence

from attrs import asdict, evolve, frozen

from session_messaging.api import (
    DAY,
    Choices,
    Context,
    Json,
    Messaging,
    Refusal,
    Session,
    SessionId,
    SessionPlan,
    Transaction,
    age,
    new_cause,
    recently,
    shorten,
)
from session_messaging.features.tasks.commands import Commands
from session_messaging.features.tasks.config import Config
from session_messaging.features.tasks.messages import TASK, TaskMessages
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import Task, Wake
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.wording import headline

MAX_TITLE = 120


@frozen
class Terms:
    """What a dispatcher asks for."""

    title: str
    message: str
    after: Sequence[str]
    minutes: int | None
    wake: Wake


@frozen
class NewWorker:
    """A session that a task opens for itself."""

    plan: SessionPlan
    choices: Choices


Assignee = Session | NewWorker


def choices_of(task: Task) -> Choices:
    return Choices(**json.loads(task.worker or "{}"))


class Dispatching:
    def __init__(
        self,
        context: Context,
        config: Config,
        messaging: Messaging,
        tasks: TaskStorage,
        messages: TaskMessages,
        queues: Queues,
        supervisor: Supervisor,
        commands: Commands,
    ) -> None:
        self._clock, self._config, self._messaging, self._commands = context.clock, config, messaging, commands
        self._tasks, self._messages, self._queues, self._supervisor = tasks, messages, queues, supervisor

    def dispatch(
        self, tx: Transaction, caller: Session, assignees: Sequence[Assignee], terms: Terms
    ) -> list[tuple[Task, bool]]:
        """One task for each assignee, or none at all. Each comes with whether it repeats an earlier call."""
        now, title = self._clock.now(), shorten(" ".join(terms.title.split()), MAX_TITLE)
        if not title or not terms.message.strip():
            raise Refusal("empty_message", "A task needs a title and a message.", "Say what is to be done.")
        needed = list({task.id: task for task in (self._commands.find(caller, key) for key in terms.after)}.values())
        _check_needed(needed, "Retry that first, or leave it out of after.")
        unassigned = Task(
            id="",
            title=title,
            message=terms.message,
            dispatcher=caller.id,
            dispatcher_title=caller.title,
            assignee=SessionId(""),
            assignee_title="",
            created=now,
            updated=now,
            wake=terms.wake,
            minutes=terms.minutes,
            **self._descent(caller),
        )
        entered = []
        for assignee in assignees:
            task = evolve(unassigned, **_assignment(assignee))
            first = self._repeated(task, needed)
            entered.append((first or self._enter(tx, task, assignee, needed), bool(first)))
        return entered

    def retry(self, tx: Transaction, caller: Session, key: str, assignee: Assignee | None) -> tuple[Task, list[Task]]:
        """Gives the task, and those that waited for it and are now free. Without `assignee`, it keeps its own."""
        task, now = self.retriable(caller, key), self._clock.now()
        if not task.settled:  # It is paused.
            if assignee is None:
                self._supervisor.resume(tx, task)
                return self._tasks.fresh(task), []
            task = self._queues.take_away(tx, task, now)
        _check_needed(self._tasks.all_needs(task), "Retry that first.")
        if isinstance(assignee, NewWorker):
            self._messaging.open_session(tx, assignee.plan, TASK.name)
        fields = _FRESH_START | self._descent(caller) | (_assignment(assignee) if assignee else {})
        task = self._tasks.move(tx, task, "queued", now, **fields)
        self._join_queue(tx, task)
        return self._tasks.fresh(task), self._queues.free_dependants(tx, task, now)

    def retry_for_person(self, tx: Transaction, dispatcher: Session, task: Task) -> Task:
        """A person's press is a new cause, with an allowance of its own."""
        return self.retry(tx, dispatcher.changed(cause=new_cause(), hop=0), task.id, None)[0]

    def retriable(self, caller: Session, key: str) -> Task:
        task = self._commands.find(caller, key)
        if caller.id != task.dispatcher:
            raise Refusal("not_dispatcher", f"Only the dispatcher may retry {task.label}.", "Message it.")
        if task.state not in ("failed", "cancelled") and not self._supervisor.is_paused(task):
            cure = "Dispatch a new task." if task.settled else "To start it afresh, cancel it first."
            raise Refusal("not_failed", f"{headline(task)}, so there is nothing to retry.", cure)
        return task

    def _descent(self, caller: Session) -> Json:
        hop = min(caller.turn.hop, self._messaging.config.max_hops)
        return {"hop": hop, "origin": caller.turn.cause or new_cause()}

    def _repeated(self, task: Task, needed: Sequence[Task]) -> Task | None:
        for earlier in self._tasks.identical(task, *recently(task.created)):
            end_is_known = earlier.settled and not self._messages.unread(earlier.report)
            if not end_is_known and [each.id for each in self._tasks.all_needs(earlier)] == [
                each.id for each in needed
            ]:
                return earlier
        return None

    def _enter(self, tx: Transaction, task: Task, assignee: Assignee, needed: Sequence[Task]) -> Task:
        now, limit = task.created, self._config.max_tasks_per_day
        count, first = self._tasks.count_since(task.dispatcher, now - DAY)
        if count >= limit:
            retry = f"Retry in {age(first + DAY - now)}, or tell" if first else "Tell"
            raise Refusal(
                "task_limit", f"That is more than {limit} tasks in 24 hours (maxTasksPerDay).", f"{retry} the user."
            )
        if isinstance(assignee, NewWorker):
            self._messaging.open_session(tx, assignee.plan, TASK.name)
        task = self._tasks.add(tx, task, needed)
        self._join_queue(tx, task)
        return task

    def _join_queue(self, tx: Transaction, task: Task) -> None:
        if active := self._tasks.active(task.assignee):
            self._supervisor.resume(tx, active)
        self._queues.enter_line(tx, task, task.updated)


#: The fields of a task that has not been sent. What it has cost so far stays.
_FRESH_START: Json = {
    **dict.fromkeys(("started", "sent", "approved", "relay", "reminder", "report")),
    **dict.fromkeys(("active", "withheld", "reminded", "counting"), False),
    **dict.fromkeys(("approval", "last_words", "summary"), ""),
    **dict.fromkeys(("interruptions", "blocks"), 0),
}


def _assignment(assignee: Assignee) -> Json:
    """The fields of a task that say who does it."""
    worker = None
    if isinstance(assignee, NewWorker):
        worker = json.dumps(asdict(assignee.choices))
        assignee = assignee.plan.session
    if assignee.machine:
        cause = f"{assignee.label} is on another machine, and tasks stay on one."
        raise Refusal("remote", cause, "Use session_send_message.")
    return {"assignee": assignee.id, "assignee_title": assignee.title, "worker": worker}


def _check_needed(needed: Sequence[Task], cure: str) -> None:
    for task in needed:
        if task.can_never_be_done:
            raise Refusal("dependency_failed", f"{headline(task)}.", cure)
