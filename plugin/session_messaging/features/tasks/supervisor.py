"""Move tasks along as their messages are read and their assignees' turns end.

Observers act at once, in the transaction of their cause. A sweep finds whatever happened while the row was off, and
waits that ended without a word.
"""

import logging

from session_messaging.errors import StoreError
from session_messaging.features.tasks.ledger import Ledger
from session_messaging.features.tasks.mail import Mail, needs_approval
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import Task
from session_messaging.features.tasks.waits import Waits
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.framing import DAY
from session_messaging.runtime import Context
from session_messaging.values import Ending, Message, Session, TurnEnd, shorten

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

log = logging.getLogger(__name__)


class Supervisor:
    def __init__(
        self, context: Context, messaging: Messaging, ledger: Ledger, mail: Mail, queues: Queues, waits: Waits
    ) -> None:
        self._context, self._clock, self._messaging, self._outbox = context, context.clock, messaging, messaging.outbox
        self._ledger, self._mail, self._queues, self._waits = ledger, mail, queues, waits

    @hookimpl
    def message_changed(self, message: Message) -> None:
        if message.kind in ("task", "report") and (task := self._ledger.get(str(message.data.get("task")))):
            at = self._as_of(message.created) if message.state == "failed" else self._clock.now()
            if message.id == task.relay:
                self._follow_relay(task, at)
            elif message.id == task.report:
                self._follow_report(task, message, at)
        elif message.state == "read" and not message.is_notice:
            self._unblock(message)

    @hookimpl
    def turn_ended(self, turn: TurnEnd) -> None:
        task = self._ledger.active(turn.session.id)
        if task and task.state == "blocked" and turn.session.person_at > task.updated:
            task = self._ledger.move(task, "running", turn.at)
        if not task or task.state != "running":
            return
        # What it said in other turns, or once a person joined in, may not be meant for the dispatcher.
        ours = self._outbox.get(task.reminder or task.relay or "")
        words = turn.text.strip() if ours and ours.id in turn.messages and not turn.session.attended else ""
        words = shorten(words, self._messaging.config.max_message_bytes // 8)
        self._review(self._ledger.change(task, updated=turn.at, last_words=words or task.last_words), turn.ending)

    @hookimpl
    def session_changed(self, before: Session | None, after: Session) -> None:
        if before and after.archived and not before.archived:
            self._mail.clear_inbox(after.id)
            for each in reversed(self._ledger.involving(after.id)):  # Last first, so that none of them starts.
                self._check_parties(self._ledger.fresh(each))
        elif before and after.status == "waiting" != before.status and (task := self._ledger.active(after.id)):
            advice = "It is waiting for a person to answer an approval or a question there. Tell the user."
            self._mail.tell_dispatcher(task, self._clock.now(), advice)

    def resume(self, task: Task) -> None:
        """Someone acted on a paused queue: send afresh what had grown too old to wake its assignee."""
        if self.is_paused(task) and task.state == "queued":
            self._queues.resend(task, self._clock.now())
        elif self.is_paused(task):
            self._remind(self._ledger.change(task, updated=self._clock.now()), "interrupted")

    def is_paused(self, task: Task) -> bool:
        return task.active and self._mail.parking(task.reminder or task.relay) == "old"

    async def sweep_forever(self) -> None:
        await self._messaging.ready()
        while True:
            try:
                if self._ledger.any_open() or self._ledger.withheld():
                    await self._context.store.write(self._sweep)
            except StoreError as error:
                log.warning("%s", error)
            await self._clock.sleep(SWEEP_SECONDS)

    def _sweep(self) -> None:
        for task in self._ledger.withheld():
            if report := self._outbox.get(task.report or ""):
                self._follow_report(task, report, self._as_of(task.updated))
        for task in self._ledger.unsettled():
            self._follow_relay(self._ledger.fresh(task), self._as_of(task.updated))
            self._check_parties(self._ledger.fresh(task))
            if (task := self._ledger.fresh(task)).state == "running":
                assignee = self._mail.party(task.assignee)
                if assignee.status not in ("running", "waiting") and not assignee.reading:
                    self._review(task, "stopped" if assignee.stopped_at > task.updated else "completed")
            elif task.state == "queued" and task.approved:
                self._queues.advance(task.assignee, self._as_of(task.updated))

    def _follow_relay(self, task: Task, at: float) -> None:
        """Bring a task that has not started into line with its message."""
        if not task.relay or task.state not in ("queued", "awaiting-approval"):
            return
        message = self._outbox.get(task.relay)
        if message is None:
            self._queues.settle(task, "failed", at, "undelivered", "its message is no longer kept")
        elif message.state == "failed" and message.code in _DECLINED:
            self._queues.settle(task, "cancelled", at, message.code, wake=False)
        elif message.state == "failed":
            self._queues.settle(task, "failed", at, "undelivered", message.reason)
        elif needs_approval(message):
            if task.state == "queued":
                self._queues.await_approval(task, message, at)
                self._queues.advance(task.assignee, at)
        elif task.state == "awaiting-approval":
            self._queues.approve(task, message, at)
            self._follow_relay(self._ledger.fresh(task), at)
        elif message.state == "read" and task.active:
            self._ledger.move(task, "running", at, started=at)

    def _follow_report(self, task: Task, message: Message, at: float) -> None:
        if message.state == "failed":
            self._mail.report_lost(task, at, message.reason, wake=message.code not in _DECLINED)
            self._ledger.change(task, report=None)
        elif task.withheld != (message.state == "held"):
            self._ledger.change(task, withheld=message.state == "held")

    def _unblock(self, read: Message) -> None:
        """A blocked task goes on once its assignee hears from its dispatcher."""
        task = self._ledger.active(read.recipient)
        if task and task.state == "blocked" and read.sender == task.dispatcher and read.created > task.updated:
            self._ledger.move(task, "running", self._clock.now())

    def _check_parties(self, task: Task) -> None:
        """Work that is under way may finish without its dispatcher."""
        if task.settled is None and self._mail.party(task.assignee).archived:
            self._queues.settle(task, "failed", self._as_of(task.updated), "no_assignee")
        elif task.settled is None and task.state != "running" and self._mail.party(task.dispatcher).archived:
            self._queues.settle(task, "cancelled", self._as_of(task.updated), "no_dispatcher")

    def _review(self, task: Task, ending: Ending) -> None:
        """The assignee's turn is over, and `task` has no report."""
        at = task.updated
        if ending == "stopped":
            self._mail.withdraw(task.reminder, "a person stopped that session")
            blocked = self._ledger.move(task, "blocked", at, "stopped")
            self._mail.tell_dispatcher(blocked, at, "Leave it stopped.", wake=False)
        elif self._mail.unread(task.reminder) or (
            ending == "completed" and self._waits.expects_more(task, self._mail.party(task.assignee))
        ):
            return
        elif ending == "interrupted" and task.interruptions < MAX_INTERRUPTIONS:
            self._remind(self._ledger.change(task, interruptions=task.interruptions + 1), ending)
        elif ending != "interrupted" and not task.reminded:
            self._remind(self._ledger.change(task, reminded=True), ending)
        else:
            self._queues.settle(task, "failed", at, ending, summary=task.last_words)

    def _remind(self, task: Task, ending: Ending) -> None:
        self._mail.withdraw(task.reminder, "it was sent afresh")
        text = (
            f'Your task {task.label} {_REMINDERS[ending]}. Finish it (session_board task_id="{task.id}" has its text)'
            " and call session_report, with blocked if you are waiting. Without a report, it fails."
        )
        self._ledger.change(task, reminder=self._mail.tell_assignee(task, task.updated, text, wake=True))

    def _as_of(self, touched: float) -> float:
        """The time to give to news about something that was last touched then."""
        now = self._clock.now()
        return touched if now - touched > DAY else now
