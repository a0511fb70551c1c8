"""What tasks need while their row is off."""

from session_messaging.features.tasks.ledger import Ledger
from session_messaging.features.tasks.mail import needs_approval
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.runtime import Context
from session_messaging.values import Message


class Standby:
    """A person can still allow a held task. The yes is kept, and the task is sent in its turn once the row is on."""

    def __init__(self, context: Context) -> None:
        self._clock, self._ledger, self._outbox = context.clock, Ledger(context), context.require(Messaging).outbox

    @hookimpl
    def message_changed(self, message: Message) -> None:
        if message.kind != "task" or message.state not in ("queued", "held") or needs_approval(message):
            return
        task, now = self._ledger.get(str(message.data.get("task"))), self._clock.now()
        if task and task.relay == message.id and task.state == "awaiting-approval":
            self._ledger.approve(task, message, now, relay=None)
            self._outbox.fail(message.id, "withdrawn", "its task is approved, and is sent when its turn comes")
