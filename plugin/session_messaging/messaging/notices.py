"""Tell a sender, once, that its message failed or was parked, or that the turn it started went wrong.

A sender on another machine is told through its transport, by `report_to_sender`.
"""

from collections.abc import Collection
from typing import cast

from attrs import asdict

from session_messaging.markers import hookimpl
from session_messaging.messaging.causes import new_cause
from session_messaging.messaging.config import Config
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.open_requests import OpenRequests
from session_messaging.messaging.outbox import Outbox, notice_id
from session_messaging.messaging.reasons import reason_of
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import DAY
from session_messaging.values import (
    NO_CAUSE,
    CauseId,
    Ending,
    Json,
    Message,
    MessageId,
    Report,
    ReportEvent,
    Rights,
    Session,
    SessionId,
    Text,
    TurnEnd,
    quote,
    shorten,
)

_EXCERPT = 60
#: A person's no, or a person's silence, is no reason to wake anyone.
_QUIET = ("refused", "expired")
ENDINGS: dict[Ending, str] = {
    "failed": "failed with an error, so there may be no answer. Send again or tell the user.",
    "interrupted": "was interrupted and will not resume by itself. Send again if it still matters.",
    "stopped": "was stopped by a person. Leave it stopped.",
}
#: The rest are what a person is shown.
SHOWN_ENDINGS: dict[Ending, Text] = {
    "failed": Text("The turn that it started failed with an error.", "它引发的那一轮出错了。"),
    "interrupted": Text("The turn that it started was interrupted.", "它引发的那一轮被中断了。"),
    "stopped": Text("A person stopped the turn that it started.", "它引发的那一轮已被人停止。"),
}
_ABOUT = Text("Message: {start}\n{news}", "消息：{start}\n{news}")
_FAILED = Text("It will never be read, because {reason}.", "不会被读到，原因：{reason}。")
_PARKED = Text("It is parked, because {reason}.", "已搁置，原因：{reason}。")
_STALLED = Text("The work on it waits for you, in that session.", "相关工作正在该会话中等你处理。")


def excerpt(message: Message) -> str:
    """The start of a message, by which its own sender knows it."""
    return quote(shorten(message.body, _EXCERPT))


class Notices:
    def __init__(
        self, context: Context, config: Config, directory: Directory, outbox: Outbox, requests: OpenRequests
    ) -> None:
        self._clock, self._hooks, self._requests = context.clock, context.hooks, requests
        self._config, self._directory, self._outbox = config, directory, outbox
        #: Messages whose senders still wait for the receipt, which tells them in place of a notice.
        self.awaited: set[MessageId] = set()

    def notify(
        self,
        key: str,
        recipient: SessionId,
        text: str,
        *,
        about: Session,
        wake: bool = True,
        hop: int = 1,
        cause: CauseId = NO_CAUSE,
        at: float | None = None,
        regarding: MessageId | None = None,
        topic: str = "",
        data: Json | None = None,
        wakes_at: float = 0,
        shown: Text | None = None,
    ) -> None:
        """As `Messaging.notify`, in the transaction that is open."""
        target = self._directory.get(recipient)
        if target and not (target.archived or target.subagent) and not self._outbox.get(key):
            notice = Message(
                id=MessageId(key),
                kind="notice",
                sender=about.id,
                sender_title=about.title,
                sender_rights=about.rights,
                recipient=recipient,
                delivery="steer" if wake and hop <= self._config.max_hops else "context",
                hop=hop,
                created=self._clock.now() if at is None else at,
                watched=False,
                reply="none",
                body=text,
                cause=cause or about.continuing.turn.cause or target.continuing.turn.cause or new_cause(),
                recipient_rights=Rights.FULL_ACCESS,
                regarding=regarding,
                topic=topic,
                data=(data or {}) | ({"shown": asdict(shown)} if shown else {}),
                wakes_at=wakes_at,
            )
            self._outbox.post_notice(notice)

    def tell_sender(
        self,
        tx: Transaction,
        message: Message,
        topic: str,
        text: str,
        *,
        wake: bool = True,
        at: float | None = None,
        shown: Text | None = None,
    ) -> None:
        """Give news of `message` to its sender, once for each `topic`."""
        start = shorten(" ".join(message.body[: 2 * _EXCERPT].split()), _EXCERPT)
        self.notify(
            notice_id(message.id, topic),
            message.sender,
            text,
            about=self._recipient(message),
            wake=wake,
            hop=message.hop + 1,
            cause=message.cause,
            at=at,
            regarding=message.id,
            topic=topic,
            shown=shown and _ABOUT.format(start=start, news=shown),
        )

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        is_news = message.state in ("held", "parked") and message.code not in ("context", "behind")
        if message.via and (is_news or message.is_settled):
            self._hooks.report_to_sender(tx, Report(message, cast(ReportEvent, message.state), message.code))
        if not message.watched or message.id in self.awaited:
            return
        if message.state == "failed" and message.code != "withdrawn":
            text = f"Your message {self._name(message)} will never be read: {message.reason}."
            at = message.created if self._clock.now() - message.created > DAY else None
            shown = _FAILED.format(reason=reason_of(message))
            self.tell_sender(tx, message, "failed", text, wake=message.code not in _QUIET, at=at, shown=shown)
        elif message.state == "parked" and message.outcome != "parked" and message.code not in ("context", "paused"):
            news = f"is parked, because {message.reason}. It will be read when that session next runs."
            text, shown = f"Your message {self._name(message)} {news}", _PARKED.format(reason=reason_of(message))
            self.tell_sender(tx, message, "parked", text, wake=False, shown=shown)

    @hookimpl
    def session_changed(self, tx: Transaction, after: Session) -> None:
        if after.status != "waiting":
            return
        stalled = {message.sender: (message, "") for message in self._last_starters(after)}
        if not after.turn.attended:
            for request in self._requests.of(after.id):
                if (message := self._outbox.get(request.message)) and message.sender not in stalled:
                    is_later_turn = message.id not in after.turn.reading and request.last_words is not None
                    stalled[message.sender] = (message, f"{request.at:.3f}" if is_later_turn else "")
        for message, turn in stalled.values():
            self.turn_stalled(tx, message, turn)

    def after_turn(self, tx: Transaction, turn: TurnEnd, told: Collection[SessionId]) -> None:
        """Tell those who started a turn that went wrong, unless they were `told` already."""
        if turn.ending != "completed":
            for message in self._last_starters(turn.session):
                if message.sender not in told:
                    self.turn_went_wrong(tx, message, turn.ending, turn.at)

    def turn_stalled(self, tx: Transaction, message: Message, turn: str) -> None:
        """The sender hears once for each `turn`, which is empty for the one that read the message."""
        if message.via:
            self._hooks.report_to_sender(tx, Report(message, "stalled", turn))
        if message.watched:
            news = "is waiting for a person to answer an approval or a question there. Tell the user."
            text = f"The work on your message {self._name(message)} {news}"
            self.tell_sender(tx, message, f"stalled{turn}", text, shown=_STALLED)

    def turn_went_wrong(self, tx: Transaction, message: Message, ending: Ending, at: float) -> None:
        if message.via:
            self._hooks.report_to_sender(tx, Report(message, "ended", ending))
        if message.watched:
            text = f"The turn started by your message {self._name(message)} {ENDINGS[ending]}"
            self.tell_sender(tx, message, "ended", text, wake=ending != "stopped", at=at, shown=SHOWN_ENDINGS[ending])

    def _last_starters(self, session: Session) -> Collection[Message]:
        """Each sender hears once of a turn, however many of its messages started it."""
        return {message.sender: message for message in self._outbox.starters(session)}.values()

    def _name(self, message: Message) -> str:
        return f"{excerpt(message)} to {self._recipient(message).label}"

    def _recipient(self, message: Message) -> Session:
        return self._directory.get(message.recipient) or Session(message.recipient, "")
