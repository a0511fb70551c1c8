"""The frozen values that pass between hosts, plugins and hooks."""

import json
from collections.abc import Mapping
from enum import IntEnum, IntFlag, auto
from typing import Any, Literal, NewType

from attrs import Factory, evolve, fields, frozen

from session_messaging.errors import Problem

SessionId = NewType("SessionId", str)
MessageId = NewType("MessageId", str)
#: Names one message from a person. Every turn and message that descends from it carries this, and shares its allowance.
CauseId = NewType("CauseId", str)
Json = dict[str, Any]

Delivery = Literal["steer", "queue", "context"]
Status = Literal["running", "idle", "waiting", "stored", "offline"]
State = Literal["held", "queued", "parked", "delivered", "read", "failed"]
Outcome = Literal["steered", "started", "resumed", "queued", "parked", "held"]
#: Whether a message invites an answer. If one is expected or awaited and its reader sends none, that reader's last
#: words go back. One that is awaited is answered first, in the turn that reads it.
Reply = Literal["none", "optional", "expected", "awaited"]
#: How long a request stays open: until its reader writes back, or until its plugin closes it. Empty: it is no request.
Request = Literal["", "until_reply", "until_closed"]
#: A wait is bounded if its end, good or bad, is sure to be reported. One for a job, such as a dev server, is not.
Wait = Literal["bounded", "open_ended"]
Ending = Literal["completed", "stopped", "failed", "interrupted"]
#: A message's new state, or news of the turn that it started: that waits for a person, or did not complete.
ReportEvent = Literal["held", "parked", "read", "failed", "stalled", "ended"]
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


class Capability(IntFlag):
    """What a host can do with its sessions, beyond handing them messages."""

    #: Start a turn in a session that is idle.
    WAKE = auto()
    #: Say when each turn ends, and how.
    REPORT_TURNS = auto()
    CREATE = auto()
    #: Stop a session and archive it.
    STOP = auto()
    TRANSCRIPT = auto()
    ALL = WAKE | REPORT_TURNS | CREATE | STOP | TRANSCRIPT


def quote(text: str) -> str:
    """Someone's text as one quoted line, which cannot pass for the words around it."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def shorten(text: str, most: int) -> str:
    """At most `most` characters, with a mark if there were more."""
    return f"{text[:most]}…" if len(text) > most else text


@frozen
class Origin:
    """Where a session came from."""

    #: The session that it was forked from, or whose sub-agent it is.
    parent: SessionId | None = None
    #: The session whose `session_create` opened it.
    creator: SessionId | None = None
    #: The host's settings for it, kept until the host has created it.
    opening: Json | None = None


@frozen
class Attention:
    """What a person last did in a session."""

    #: When a person last wrote to it.
    person_at: float = 0
    #: When a person stopped it; 0 once a person has written to it again.
    stopped_at: float = 0


@frozen
class TurnState:
    """A session's current turn, and what carries over from its last one."""

    #: What the turn descends from.
    cause: CauseId = NO_CAUSE
    #: The highest hop that entered it since a person last wrote.
    hop: int = 0
    #: The messages read in it, and whether each started it.
    reading: Mapping[MessageId, bool] = Factory(dict)
    #: A person has written in it.
    attended: bool = False
    #: A background job or a sub-agent has reported in it.
    continued: bool = False
    #: Its work was cancelled, so the host is to end it.
    cancelled: bool = False
    #: Those of the last turn, which background work may carry on.
    last_cause: CauseId = NO_CAUSE
    last_hop: int = 0
    #: When the latest of the jobs and sub-agents that outlived the last turn was started; 0 if none did.
    background_at: float = 0
    #: The host is to end the jobs and sub-agents that were started since then, for work that was cancelled.
    cancel_since: float = 0
    #: What it sent last, if its turn was then cut short: it may not have seen the receipt.
    unconfirmed: MessageId | None = None


#: The fields of a `Session` that group further facts.
SESSION_PARTS = {"origin": Origin, "attention": Attention, "turn": TurnState}
_PART_OF = {field.name: name for name, part in SESSION_PARTS.items() for field in fields(part)}


@frozen
class Session:
    """One entry of the directory."""

    id: SessionId
    #: What runs it: "dsh", "embedded", or the name of another host or of a transport.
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
    #: Where its relative paths start, which an agent can change. Empty means its workspace.
    cwd: str = ""
    #: The `Capability` flags of its host.
    capabilities: int = Capability.ALL.value
    #: A sub-agent or a side chat, which has no tools of ours and takes no mail.
    subagent: bool = False
    #: It is left out of listings, as a session is before anyone has written in it.
    blank: bool = False
    archived: bool = False
    active_at: float = 0
    #: While it is waiting: what it has asked a person, in its agent's words, if the host says.
    question: str = ""
    origin: Origin = Origin()
    attention: Attention = Attention()
    turn: TurnState = TurnState()

    def fact(self, name: str) -> Any:
        """A field of the session, or of one of its parts."""
        return getattr(getattr(self, _PART_OF[name]) if name in _PART_OF else self, name)

    def changed(self, **facts: Any) -> "Session":
        """A copy with other values for these fields, of the session or of its parts."""
        own: Json = {}
        parts: dict[str, Json] = {}
        for name, value in facts.items():
            if name in _PART_OF:
                parts.setdefault(_PART_OF[name], {})[name] = value
            else:
                own[name] = value
        for name, changes in parts.items():
            own[name] = evolve(getattr(self, name), **changes)
        return evolve(self, **own)

    def can(self, capability: Capability) -> bool:
        return bool(self.capabilities & capability.value)

    @property
    def is_busy(self) -> bool:
        """It is in a turn, even if that turn waits for a person."""
        return self.status in ("running", "waiting")

    @property
    def continuing(self) -> "Session":
        """The session as the caller of work that has outlived its turn, and so still descends from that turn."""
        return self if self.turn.cause else self.changed(cause=self.turn.last_cause, hop=self.turn.last_hop)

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
class TurnEnd:
    """A finished turn."""

    session: Session
    ending: Ending
    at: float
    #: The last text that the agent wrote in it.
    text: str
    #: The messages that it read.
    messages: tuple[MessageId, ...]
    #: When each job and sub-agent that outlives it was started.
    background: tuple[float, ...] = ()
    tokens: int = 0


@frozen
class Silence:
    """A request that is still open, although its reader has finished, or has long been idle."""

    request: Message
    reader: Session
    #: How the reader's latest turn ended, and when.
    ending: Ending
    at: float
    #: Of the latest turn that worked on the request. None means that they are not known.
    last_words: str | None
    #: The request started the reader's latest turn.
    started: bool
    #: The turn of `last_words` worked for the request's sender alone. Otherwise they may be for someone else.
    for_sender: bool


@frozen
class Report:
    """News of a message that came from another machine, for its sender there."""

    message: Message
    event: ReportEvent
    #: The message's code. For "ended" it is the `Ending`, and for "stalled" it tells one turn from another.
    code: str = ""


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
    #: The agent wrote it along with a tool call, so it is no conclusion.
    with_tool_call: bool = False


@frozen
class Finding:
    """One line of `session-messaging doctor`. A plugin class adds its own with a static `async diagnose(config)`."""

    ok: bool
    text: str
    #: What to do about it, when it is not ok.
    cure: str = ""

    @staticmethod
    def of(problem: Problem) -> "Finding":
        return Finding(False, problem.cause, problem.cure or "Correct it, then run this again.")


@frozen
class Result:
    """What a tool returns: short text for the model and a structured value for programs."""

    text: str
    value: Json = Factory(dict)
    #: Messages that this result delivers, taken with `Messaging.expect`. They are read once it is recorded.
    carries: tuple[MessageId, ...] = ()
