"""Move tasks along as their messages are read and their assignees' turns end.

Observers act at once, in the transaction of their cause. A sweep finds whatever happened while the row was off.
A running task is an open request, so the core says when its assignee has finished without a report.
"""

from typing import Literal

from session_messaging.api import (
    DAY,
    Context,
    Ending,
    Message,
    Messaging,
    Session,
    Silence,
    Text,
    Transaction,
    TurnEnd,
    hookimpl,
    shorten,
)
from session_messaging.features.tasks.messages import TASK, TaskMessages, needs_approval
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import Task
from session_messaging.features.tasks.storage import TaskStorage

SWEEP_SECONDS = 60.0
#: A crash is not the assignee's fault, so it does not spend the one reminder. This ends a task that causes crashes.
MAX_INTERRUPTIONS = 3
#: A person's no, or a person's silence, cancels a task and wakes no one.
_DECLINED = ("refused", "expired", "removed")
_REMINDERS: dict[Ending, str] = {
    "completed": "has no report yet",
    "failed": "is still open, and your last turn failed",
    "interrupted": "was interrupted",
}
_REMINDED = Text("This session is reminded to finish it, and to report.", "已提醒本会话完成任务并汇报。")


class Supervisor:
    def __init__(
        self, context: Context, messaging: Messaging, tasks: TaskStorage, messages: TaskMessages, queues: Queues
    ) -> None:
        self._context, self._clock, self._messaging = context, context.clock, messaging
        self._tasks, self._messages, self._queues = tasks, messages, queues

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        if message.kind in ("task", "report") and (task := self._tasks.get(str(message.data.get("task")))):
            at = self._as_of(message.created) if message.state == "failed" else self._clock.now()
            if message.id == task.relay:
                self._follow_relay(tx, task, at)
            elif message.id == task.report:
                self._follow_report(tx, task, message, at)
        elif message.state == "read" and not message.is_notice:
            self._unblock(tx, message)

    @hookimpl
    def turn_ended(self, tx: Transaction, turn: TurnEnd) -> None:
        self._count(tx, turn)
        task = self._tasks.active(turn.session.id)
        if task and task.state == "blocked" and turn.session.attention.person_at > task.updated:
            task = self._queues.unblock(tx, task, turn.at)
        if task and task.state == "running":
            was_interrupted = turn.ending == "interrupted" and not turn.session.turn.paused
            interruptions = task.interruptions + 1 if was_interrupted else task.interruptions
            self._tasks.change(tx, task, updated=turn.at, interruptions=interruptions)

    @hookimpl
    def request_unanswered(self, tx: Transaction, silence: Silence) -> Literal["close", "keep"] | None:
        if silence.request.kind != TASK.name:
            return None
        task = self._tasks.get(str(silence.request.data.get("task")))
        if task is None or task.relay != silence.request.id:
            return "close"
        self._follow_relay(tx, task, self._as_of(task.updated))  # It may have been read while this row was off.
        if (task := self._tasks.fresh(task)).state != "running":
            return "close"
        words = self._words(silence) or task.last_words
        self._review(tx, self._tasks.change(tx, task, last_words=words), silence.ending)
        return "keep"

    @hookimpl
    def request_delayed(self, tx: Transaction, silence: Silence) -> None:
        """The work may be done, with only a server left running. So both sides hear, and the task stays open."""
        task = self._tasks.active(silence.reader.id)
        if task and task.state == "running" and task.relay == silence.request.id:
            self._messages.report_so_far(tx, task, silence.at, self._words(silence))
            text = f"Your task {task.label} is still open. If it is done, call session_report. If not, go on waiting."
            self._messages.tell_assignee(tx, task, silence.at, text, _REMINDED, wake=True)

    @hookimpl
    def session_changed(self, tx: Transaction, before: Session | None, after: Session) -> None:
        if before is None:
            return
        began_to_wait = after.status == "waiting" and before.status != "waiting"
        if after.archived and not before.archived:
            self._messages.clear_inbox(tx, after.id)
            for each in reversed(self._tasks.involving(after.id)):  # Last first, so that none of them starts.
                self._check_parties(tx, self._tasks.fresh(each))
        elif began_to_wait and (task := self._tasks.active(after.id)):
            question = "" if after.turn.attended else after.question  # A person who is there may be the one asked.
            self._messages.report_stall(tx, task, self._clock.now(), question)

    def resume(self, tx: Transaction, task: Task) -> None:
        """Someone acted on a paused queue: send afresh what had grown too old to wake its assignee."""
        if task.cause == "outage":
            self._remind(tx, self._queues.unblock(tx, task, self._clock.now()), "failed")
        elif self.is_paused(task) and task.state == "queued":
            self._queues.resend(tx, task, self._clock.now())
        elif self.is_paused(task):
            self._remind(tx, self._tasks.change(tx, task, updated=self._clock.now()), "interrupted")

    def is_paused(self, task: Task) -> bool:
        return task.active and (task.cause == "outage" or self._messages.parking(task.reminder or task.relay) == "old")

    async def sweep_forever(self) -> None:
        await self._messaging.ready()
        await self._context.scheduler.every(SWEEP_SECONDS, self._sweep_if_needed)

    async def _sweep_if_needed(self) -> None:
        if self._tasks.any_open() or self._tasks.withheld():
            await self._context.store.transact(self._sweep)

    def _sweep(self, tx: Transaction) -> None:
        for task in self._tasks.withheld():
            if report := self._messaging.message(task.report):
                self._follow_report(tx, task, report, self._as_of(task.updated))
        for task in self._tasks.unsettled():
            self._follow_relay(tx, self._tasks.fresh(task), self._as_of(task.updated))
            self._check_parties(tx, self._tasks.fresh(task))
            task = self._tasks.fresh(task)
            if task.state == "running" and not self._messaging.message(task.relay):  # It was purged, with its request.
                if self._messaging.is_finished(self._messages.party(task.assignee), task.started or 0):
                    self._review(tx, task, "completed")
            elif task.state == "queued" and task.approved:
                self._queues.advance(tx, task.assignee, self._as_of(task.updated))
        for dispatcher, updated in {
            each.dispatcher: each.updated for each in self._tasks.unsettled() if each.wake == "all"
        }.items():
            self._messages.wake_for_reports(tx, dispatcher, self._as_of(updated))

    def _count(self, tx: Transaction, turn: TurnEnd) -> None:
        """A turn counts towards the task that settled in it, or else the one in hand."""
        tasks = self._tasks.counting(turn.session.id)
        for task in tasks[:1]:
            self._tasks.change(tx, task, turns=task.turns + 1, tokens=task.tokens + turn.tokens)
        for task in tasks:
            if task.settled:
                self._tasks.change(tx, task, counting=False)

    def _follow_relay(self, tx: Transaction, task: Task, at: float) -> None:
        """Bring a task that has not started into line with its message."""
        if not task.relay or task.state not in ("queued", "awaiting-approval"):
            return
        message = self._messaging.message(task.relay)
        if message is None:
            self._queues.settle(tx, task, "failed", at, "undelivered", "its message is no longer kept")
        elif message.state == "failed" and message.code in _DECLINED:
            self._queues.settle(tx, task, "cancelled", at, message.code, wake=False)
        elif message.state == "failed":
            self._queues.settle(tx, task, "failed", at, "undelivered", message.reason)
        elif needs_approval(message):
            if task.state == "queued":
                self._queues.await_approval(tx, task, message, at)
                self._queues.advance(tx, task.assignee, at)
        elif task.state == "awaiting-approval":
            self._queues.approve(tx, task, message, at)
            self._follow_relay(tx, self._tasks.fresh(task), at)
        elif message.state == "read" and task.active:
            self._tasks.move(tx, task, "running", at, started=at, counting=True)

    def _follow_report(self, tx: Transaction, task: Task, message: Message, at: float) -> None:
        if message.state == "failed":
            self._messages.report_lost(tx, task, at, message.reason, wake=message.code not in _DECLINED)
            self._tasks.change(tx, task, report=None)
        elif task.withheld != (message.state == "held"):
            self._tasks.change(tx, task, withheld=message.state == "held")

    def _unblock(self, tx: Transaction, read: Message) -> None:
        """A blocked task goes on once its assignee hears from its dispatcher."""
        task = self._tasks.active(read.recipient)
        if task and task.state == "blocked" and read.sender == task.dispatcher and read.created > task.updated:
            self._queues.unblock(tx, task, self._clock.now())

    def _check_parties(self, tx: Transaction, task: Task) -> None:
        """Work that is under way may finish without its dispatcher."""
        if task.settled is None and self._messages.party(task.assignee).archived:
            self._queues.settle(tx, task, "failed", self._as_of(task.updated), "no_assignee")
        elif task.settled is None and task.state != "running" and self._messages.party(task.dispatcher).archived:
            self._queues.settle(tx, task, "cancelled", self._as_of(task.updated), "no_dispatcher")

    def _review(self, tx: Transaction, task: Task, ending: Ending) -> None:
        """The assignee's turn is over, and `task` has no report."""
        at = task.updated
        if ending == "stopped":
            self._messages.withdraw(tx, task.reminder, "a person stopped that session")
            blocked = self._queues.block(tx, task, at, "stopped")
            self._messages.tell_dispatcher(tx, blocked, at, "Leave it stopped.", wake=False)
        elif self._messages.unread(task.reminder):
            return
        elif ending == "failed":  # The core has retried it as often as is worthwhile.
            paused = self._queues.block(tx, task, at, "outage")
            self._messages.tell_dispatcher(tx, paused, at, "Tell the user, or use session_retry.")
        elif ending == "completed" and self._messaging.will_wake(self._messages.party(task.assignee)):
            return  # It has another turn coming, and may report in that.
        elif ending == "interrupted" and task.interruptions <= MAX_INTERRUPTIONS:
            self._remind(tx, task, ending)
        elif ending == "completed" and not task.reminded:
            self._remind(tx, self._tasks.change(tx, task, reminded=True), ending)
        else:
            self._queues.settle(tx, task, "failed", at, ending, summary=task.last_words)

    def _remind(self, tx: Transaction, task: Task, ending: Ending) -> None:
        self._messages.withdraw(tx, task.reminder, "it was sent afresh")
        text = (
            f'Your task {task.label} {_REMINDERS[ending]}. Finish it (session_board task_id="{task.id}" has its text)'
            " and call session_report, with blocked if you are waiting. Without a report, it fails."
        )
        reminder = self._messages.tell_assignee(tx, task, task.updated, text, _REMINDED, wake=True)
        self._tasks.change(tx, task, reminder=reminder)

    def _words(self, silence: Silence) -> str:
        """What the assignee said last, if that was meant for the dispatcher."""
        words = (silence.last_words or "").strip() if silence.for_sender else ""
        return shorten(words, self._messaging.config.max_message_bytes // 8)

    def _as_of(self, touched: float) -> float:
        """The time to give to news about something that was last touched then."""
        now = self._clock.now()
        return touched if now - touched > DAY else now
