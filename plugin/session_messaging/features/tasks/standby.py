"""What tasks need while their row is off."""

from session_messaging.api import Context, Message, Messaging, Transaction, hookimpl
from session_messaging.features.tasks.messages import needs_approval
from session_messaging.features.tasks.storage import TaskStorage


class Standby:
    """A person can still allow a held task. The yes is kept, and the task is sent in its turn once the row is on."""

    def __init__(self, context: Context) -> None:
        self._clock, self._tasks, self._messaging = context.clock, TaskStorage(context), context.require(Messaging)

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        if message.kind != "task" or message.state not in ("queued", "held") or needs_approval(message):
            return
        task, now = self._tasks.get(str(message.data.get("task"))), self._clock.now()
        if task and task.relay == message.id and task.state == "awaiting-approval":
            self._tasks.approve(tx, task, message, now, relay=None)
            self._messaging.fail(tx, message.id, "withdrawn", "its task is approved, and is sent when its turn comes")
