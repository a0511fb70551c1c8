"""A session, as the directory has it."""

from collections.abc import Mapping
from typing import Any

from attrs import Factory, evolve, fields, frozen

from session_messaging.values.words import (
    NO_CAUSE,
    Capability,
    CauseId,
    Json,
    MessageId,
    Rights,
    SessionId,
    Status,
    quote,
)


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
    #: A person has paused all work, so the host is to end it. It carries on after Resume.
    paused: bool = False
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
