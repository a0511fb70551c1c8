"""Tell a sender, once, that its message failed or was parked, or that the turn it started went wrong."""

from session_messaging.hookspecs import hookimpl
from session_messaging.messaging.causes import new_cause
from session_messaging.messaging.config import Config
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.framing import DAY
from session_messaging.messaging.outbox import Outbox
from session_messaging.runtime import Clock
from session_messaging.values import (
    NO_CAUSE,
    CauseId,
    Message,
    MessageId,
    Rights,
    Session,
    SessionId,
    TurnEnd,
    quote,
    shorten,
)

_EXCERPT = 60
#: A person's no, or a person's silence, is no reason to wake anyone.
_QUIET = ("refused", "expired")
_ENDINGS = {
    "failed": "failed with an error, so there may be no answer. Send again or tell the user.",
    "interrupted": "was interrupted and will not resume by itself. Send again if it still matters.",
    "stopped": "was stopped by a person. Leave it stopped.",
}


class Notices:
    def __init__(self, clock: Clock, config: Config, directory: Directory, outbox: Outbox) -> None:
        self._clock, self._config, self._directory, self._outbox = clock, config, directory, outbox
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
    ) -> None:
        """Inside `Store.write`: tell `recipient` something in the library's own voice, once for each `key`.

        No guard sees a notice, so `text` must hold nothing that another agent wrote but a quoted title.
        `cause` is by default that of the latest turn of `about`. `at` is when it happened: old news wakes no one.
        """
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
                cause=cause or about.continuing.cause or target.continuing.cause or new_cause(),
                recipient_rights=Rights.FULL_ACCESS,
            )
            self._outbox.post_notice(notice)

    @hookimpl
    def message_changed(self, message: Message) -> None:
        if message.id in self.awaited:
            return
        if message.state == "failed":
            news = f"will never be read: {message.reason}."
            at = message.created if self._clock.now() - message.created > DAY else None
            self._tell(message, "failed", f"Your message {{}} {news}", wake=message.code not in _QUIET, at=at)
        elif message.state == "parked" and message.outcome != "parked" and message.code != "context":
            news = f"is parked, because {message.reason}. It will be read when that session next runs."
            self._tell(message, "parked", f"Your message {{}} {news}", wake=False)

    @hookimpl
    def turn_ended(self, turn: TurnEnd) -> None:
        if news := _ENDINGS.get(turn.ending):
            self._tell_starters(turn.session, "ended", news, wake=turn.ending != "stopped", at=turn.at)

    @hookimpl
    def session_changed(self, after: Session) -> None:
        if after.status == "waiting":
            news = "is waiting for a person to answer an approval or a question there. Tell the user."
            self._tell_starters(after, "stalled", news, wake=True)

    def _tell_starters(self, session: Session, topic: str, news: str, *, wake: bool, at: float | None = None) -> None:
        started = filter(None, (self._outbox.get(key) for key, started in session.reading.items() if started))
        for message in {each.sender: each for each in started if each.delivery != "context"}.values():
            self._tell(message, topic, f"The turn started by your message {{}} {news}", wake=wake, at=at)

    def _tell(self, message: Message, topic: str, text: str, *, wake: bool, at: float | None = None) -> None:
        """`text` has a `{}` where the message is named."""
        if message.watched:
            about = self._directory.get(message.recipient) or Session(message.recipient, "")
            excerpt = shorten(message.body, _EXCERPT)
            text = text.replace("{}", f"{quote(excerpt)} to {about.label}", 1)
            key, hop = f"{message.id}.{topic}", message.hop + 1
            self.notify(key, message.sender, text, about=about, wake=wake, hop=hop, cause=message.cause, at=at)
