"""What a host reports of its sessions, in the order that it happened."""

from attrs import frozen

from session_messaging.values import Ending, MessageId


@frozen
class PersonWrote:
    at: float


@frozen
class Continued:
    """A job or a sub-agent that the session started has reported. That is no way out of the hop count."""


@frozen
class FollowUpSet:
    """The turn set a reminder or a goal, which will start later turns."""

    id: str
    reminder: bool


@frozen
class Woken:
    """A turn began with no word from a person. Unless mail started it, it goes on with earlier work."""

    #: The reminders or the goal that started it, if any did.
    follow_ups: tuple[str, ...] = ()
    reminder: bool = False


@frozen
class Read:
    """The message is in the session's durable history."""

    id: MessageId
    at: float
    #: It began the turn, and no person did.
    started: bool = False
    #: It came as a tool's result, which is no hop.
    carried: bool = False


@frozen
class Removed:
    """A person took the message out of the inbox."""

    id: MessageId


@frozen
class Edited:
    """A person changed the message while it waited. `body` is what the model will read in its place."""

    id: MessageId
    body: str


@frozen
class Dropped:
    """A turn took the message, then failed before it entered the history."""

    id: MessageId


@frozen
class Ended:
    ending: Ending
    at: float
    text: str = ""
    tokens: int = 0
    #: When each of the session's background jobs and sub-agents that still run was started.
    background: tuple[float, ...] = ()
    #: A crash or a quit interrupted it, so it may carry on.
    cut_short: bool = False
    #: It failed because the model was out of reach or out of credit, so it is retried for some hours.
    outage: bool = False


@frozen
class Reloaded:
    """The session was loaded afresh, so the background jobs and sub-agents that it had are gone."""


Event = PersonWrote | Continued | FollowUpSet | Woken | Read | Removed | Edited | Dropped | Ended | Reloaded
