"""Tell a dispatcher, once, that a task is past its deadline, or that its assignee has shown no sign of life."""

from session_messaging.api import MINUTE, Context, Messaging, Session, Text, Transaction
from session_messaging.features.tasks.messages import TaskMessages
from session_messaging.features.tasks.records import Task
from session_messaging.features.tasks.storage import TaskStorage

SILENCE_MINUTES = 30
_ADVICE = "It goes on. To end it, use session_cancel, and then session_retry if need be."


class Watchdog:
    def __init__(self, context: Context, messaging: Messaging, tasks: TaskStorage, messages: TaskMessages) -> None:
        self._context, self._clock, self._messaging = context, context.clock, messaging
        self._tasks, self._messages = tasks, messages
        #: Nobody could show a sign of life while nothing ran, or during a pause.
        self._since = self._clock.now()

    async def run(self) -> None:
        await self._messaging.ready()
        await self._context.scheduler.every(MINUTE, self._look)

    async def _look(self) -> None:
        if self._messaging.paused_since():
            self._since = self._clock.now()
            return
        for task in self._tasks.in_hand():
            if task.state == "blocked":  # Its dispatcher knows.
                continue
            if task.minutes:
                due = (task.sent or task.updated) + task.minutes * MINUTE
                news = Text("It is past its deadline of {minutes} minutes.", "它已超过 {minutes} 分钟的期限。")
                await self._warn(task, due, news.format(minutes=task.minutes))
            elif self._is_silent_since(max(task.updated, self._since)):
                await self._check_silence(task, self._messages.party(task.assignee))

    async def _check_silence(self, task: Task, assignee: Session) -> None:
        """Only the process that has the assignee open sees what it does within a turn."""
        if assignee.owner not in (None, self._context.peers.id) or self._has_reason(task, assignee):
            return
        last_seen = max(task.updated, self._since, await self._messaging.last_active(assignee))
        news = Text("It has shown no sign of life for {minutes} minutes.", "它已 {minutes} 分钟没有任何动静。")
        await self._warn(task, last_seen + SILENCE_MINUTES * MINUTE, news.format(minutes=SILENCE_MINUTES))

    def _is_silent_since(self, moment: float) -> bool:
        return self._clock.now() >= moment + SILENCE_MINUTES * MINUTE

    def _has_reason(self, task: Task, assignee: Session) -> bool:
        """It waits for a person who has been asked or has stopped it, or for tasks that are watched themselves."""
        if assignee.status == "waiting" or assignee.attention.stopped_at:
            return True
        if self._messages.awaits_allowance(task.reminder or task.relay) or self._messages.parking(
            task.reminder or task.relay
        ):
            return True
        return not assignee.is_busy and bool(self._tasks.dispatched(assignee.id))

    async def _warn(self, task: Task, due: float, news: Text) -> None:
        def warn(tx: Transaction) -> None:
            fresh = self._tasks.get(task.id)
            if fresh and fresh.active and fresh.sent == task.sent and fresh.warned == task.warned:
                self._tasks.change(tx, fresh, warned=self._clock.now())
                self._messages.tell_dispatcher(tx, fresh, due, f"{news.en} {_ADVICE}", news)

        if task.warned < due <= self._clock.now() and not self._was_warned_of_this(task, due):
            await self._context.store.transact(warn)

    def _was_warned_of_this(self, task: Task, due: float) -> bool:
        """A silence is news again only after a sign of life."""
        return not task.minutes and task.warned > due - SILENCE_MINUTES * MINUTE
