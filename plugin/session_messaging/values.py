"""The frozen values that pass between hosts, plugins and hooks."""

import json
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, Literal, NewType

from attrs import Factory, evolve, frozen

SessionId = NewType("SessionId", str)
MessageId = NewType("MessageId", str)
#: Names one message from a person. Every turn and message that descends from it carries this, and shares its allowance.
CauseId = NewType("CauseId", str)
Json = dict[str, Any]

Delivery = Literal["steer", "queue", "context"]
Status = Literal["running", "idle", "waiting", "stored", "offline"]
State = Literal["held", "queued", "parked", "delivered", "read", "failed"]
Outcome = Literal["steered", "started", "resumed", "queued", "parked", "held"]
#: Whether a message invites an answer. One that is awaited is answered first, in the turn that reads it.
Reply = Literal["none", "optional", "awaited"]
Ending = Literal["completed", "stopped", "failed", "interrupted"]
#: A person's answer to a `Question`: yes, no, or yes to its `wider` choice.
Answer = bool | Literal["wider"]

NO_CAUSE = CauseId("")
ANSWERS_NOTHING = MessageId("")
#: To `before_host_tool`, any tool that is about to change a file also goes by this name, with the argument `path`.
FILE_CHANGE = "file change"


class Rights(IntEnum):
    """What a session may do without asking, narrowest first."""

    READ_ONLY = 0
    WORKSPACE_WRITE = 1
    AUTO = 2
    FULL_ACCESS = 3


def quote(text: str) -> str:
    """Someone's text as one quoted line, which cannot pass for the words around it."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def shorten(text: str, most: int) -> str:
    """At most `most` characters, with a mark if there were more."""
    return text[:most] + "…" * (len(text) > most)


@frozen
class Session:
    """One entry of the directory."""

    id: SessionId
    #: What runs it: "dsh", "embedded", or the name of a transport.
    host: str
    title: str = ""
    workspace: str = ""
    #: The workspace in canonical form: equal places are one workspace.
    place: str = ""
    status: Status = "stored"
    #: A `Rights` value.
    rights: int = Rights.WORKSPACE_WRITE
    #: The process that has it loaded, among those that share the store.
    owner: str | None = None
    #: Set when it lives on another machine.
    machine: str | None = None
    #: The session that it was forked from, or whose sub-agent it is.
    parent: SessionId | None = None
    #: A sub-agent or a side chat, which has no tools of ours and takes no mail.
    subagent: bool = False
    blank: bool = False
    archived: bool = False
    active_at: float = 0
    #: When a person last wrote to it.
    person_at: float = 0
    #: When a person stopped it; 0 once a person has written to it again.
    stopped_at: float = 0
    #: The highest hop that entered its current turn since a person last wrote.
    hop: int = 0
    #: The same for its last turn, which background work may carry on.
    last_hop: int = 0
    #: The session whose `session_create` opened it.
    creator: SessionId | None = None
    #: The host's settings for it, kept until the host has created it.
    opening: Json | None = None
    #: The messages read in its current turn, and whether each started that turn.
    reading: Mapping[MessageId, bool] = Factory(dict)
    #: Where its relative paths start, which an agent can change. Empty means its workspace.
    cwd: str = ""
    #: What its current turn descends from, and what its last turn did.
    cause: CauseId = NO_CAUSE
    last_cause: CauseId = NO_CAUSE
    #: A person has written in its current turn.
    attended: bool = False
    #: What it sent last, if its turn was then cut short: it may not have seen the receipt.
    unconfirmed: MessageId | None = None

    @property
    def continuing(self) -> "Session":
        """The session as the caller of work that has outlived its turn, and so still descends from that turn."""
        return self if self.cause else evolve(self, cause=self.last_cause, hop=self.last_hop)

    @property
    def label(self) -> str:
        """How text for a model names this session."""
        return f"{quote(self.title)} ({self.id})"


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

    @property
    def is_notice(self) -> bool:
        """Written by this library, about `sender`, rather than by an agent."""
        return self.kind == "notice"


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
class TurnEnd:
    """A finished turn."""

    session: Session
    ending: Ending
    at: float
    #: The last text that the agent wrote in it.
    text: str
    #: The messages that it read.
    messages: tuple[MessageId, ...]


@frozen
class Question:
    """A yes-or-no question for the person at `session`."""

    session: Session
    text: str
    detail: str = ""
    #: The label of a third choice, which also allows more of the same without asking.
    wider: str = ""


@frozen
class Entry:
    """One item of a session's conversation."""

    role: Literal["person", "agent", "relay"]
    #: Exactly what the model read or wrote.
    text: str
    at: float
    #: For a relay: its id, its `Relay.source` and its unframed body.
    id: MessageId | None = None
    source: Json = Factory(dict)
    body: str = ""


@frozen
class Finding:
    """One line of `session-messaging doctor`. A plugin class adds its own with a static `async diagnose(config)`."""

    ok: bool
    text: str
    #: What to do about it, when it is not ok.
    cure: str = ""


@frozen
class Result:
    """What a tool returns: short text for the model and a structured value for programs."""

    text: str
    value: Json = Factory(dict)
    #: Messages that this result delivers, taken with `Messaging.expect`. They are read once it is recorded.
    carries: tuple[MessageId, ...] = ()
