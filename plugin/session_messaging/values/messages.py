"""A message, from its draft to the relay that enters a session."""

from collections.abc import Mapping

from attrs import Factory, frozen

from session_messaging.values.sessions import Session
from session_messaging.values.words import (
    NO_CAUSE,
    CauseId,
    Delivery,
    Json,
    MessageId,
    Outcome,
    Reply,
    ReportEvent,
    Request,
    Rights,
    SessionId,
    State,
)


@frozen
class Draft:
    """A message that has yet to be admitted."""

    sender: Session
    recipient: Session
    body: str
    delivery: Delivery = "steer"
    #: Names the tool or feature behind it.
    kind: str = "message"
    #: The header's sentence on how to reply, in place of the usual one. Never a user's text.
    hint: str = ""
    #: The feature's own JSON, stored with the message and never shown to a model.
    data: Json = Factory(dict)
    #: A chosen id makes posting idempotent. Without one, the same call within a minute is a repeat.
    id: MessageId | None = None
    #: By default, the latest unanswered message from the recipient. `ANSWERS_NOTHING` says none.
    answers: MessageId | None = None
    reply: Reply = "optional"
    #: By default, one more than the sender's.
    hop: int | None = None
    #: When the event behind it happened; by default, now.
    created: float | None = None
    #: The recipient asked for it, so it passes whatever the recipient's rights are.
    invited: bool = False
    #: It counts against the limits on rate and unread mail. Clear this only under a bound of your own.
    metered: bool = True
    #: The sender gets notices about its fate. Clear this to tell the sender yourself.
    watched: bool = True
    #: By default, that of the sender's turn. Outside a turn, it is a cause of its own.
    cause: CauseId = NO_CAUSE
    #: The transport that it came by. `Transport.receive` sets this.
    via: str = ""


@frozen
class Kind:
    """A sort of message. A plugin class lists its own in `kinds`, which lets them cross to other machines."""

    name: str
    #: The hints that its messages may have, by name. Only the name crosses, so the far side never chooses the words.
    hints: Mapping[str, str] = Factory(dict)
    #: Makes each such message a request: `request_unanswered` is called if its reader finishes while it is open.
    request: Request = ""
    #: It means nothing on another machine, where it arrives as a plain message.
    local: bool = False


@frozen
class Message:
    """One row of the outbox. Fields that `Draft` also has mean the same."""

    id: MessageId
    kind: str
    sender: SessionId
    sender_title: str
    sender_rights: int
    recipient: SessionId
    delivery: Delivery
    hop: int
    created: float
    state: State = "queued"
    #: A stable code for why it is held, parked or failed, and the same in words.
    code: str = ""
    reason: str = ""
    #: What its sender was last told.
    outcome: Outcome = "queued"
    #: When its hold fails, if ever.
    expires: float | None = None
    attempts: int = 0
    #: When a person allowed it, after which no guard holds it again.
    released: float = 0
    invited: bool = False
    watched: bool = True
    answers: MessageId | None = None
    reply: Reply = "optional"
    hint: str = ""
    data: Json = Factory(dict)
    body: str = ""
    cause: CauseId = NO_CAUSE
    #: The recipient's rights when the guards first judged it.
    recipient_rights: int = Rights.READ_ONLY
    #: When a person gave its cause more turns. Its age counts from then, for whether it may wake a session.
    renewed: float = 0
    #: After a failed attempt at delivery, when the next may be made.
    retry_at: float = 0
    #: For a notice that was sent as context: when it wakes its recipient, if that has not read it by then.
    wakes_at: float = 0
    via: str = ""
    #: As its `Kind` or its `reply` said when it was sent.
    request: Request = ""
    #: For a notice: the message that it gives news of, and a word for that news, such as "failed" or "ended".
    regarding: MessageId | None = None
    topic: str = ""

    @property
    def is_settled(self) -> bool:
        """It was read, or never will be."""
        return self.state in ("read", "failed")

    @property
    def is_notice(self) -> bool:
        """Written by this library, about `sender`, rather than by an agent."""
        return self.kind == "notice"

    @property
    def edited(self) -> str | None:
        """What a person changed its body to before it was read, if one did."""
        edited: str | None = self.data.get("person_edit")
        return edited

    @property
    def wants_last_words(self) -> bool:
        """If its reader finishes without writing back, that reader's last words are the answer."""
        return self.request == "until_reply" and self.reply in ("expected", "awaited")


@frozen
class Admission:
    """What a policy judges."""

    message: Message
    sender: Session
    recipient: Session
    #: False when the message was accepted earlier and is now about to be delivered.
    first: bool


@frozen
class Hold:
    """A policy's verdict that a person must decide. With `seconds`, the message fails if nobody does in time."""

    code: str
    reason: str
    seconds: float | None = None


@frozen
class Relay:
    """A message as it enters a session: `head + body + tail` for the model, and `source` for the host's log."""

    message: Message
    delivery: Delivery
    head: str
    tail: str
    source: Json

    @property
    def text(self) -> str:
        return self.head + self.message.body + self.tail


@frozen
class Report:
    """News of a message that came from another machine, for its sender there."""

    message: Message
    event: ReportEvent
    #: The message's code. For "ended" it is the `Ending`, and for "stalled" it tells one turn from another.
    code: str = ""
