"""What `Embedded.follow` gives. A session runs one turn at a time, so its events are in order and never interleave."""

from typing import Any

from attrs import frozen

from session_messaging.values import Ending, Entry, Json, Session


@frozen
class TurnStarted:
    #: In every event, the session as it was when the turn began.
    session: Session
    #: A person's prompt, messages from other sessions, or both.
    messages: list[Entry]


@frozen
class TextWritten:
    """The next piece of what the agent writes."""

    session: Session
    text: str


@frozen
class ToolCalled:
    session: Session
    name: str
    arguments: Json


@frozen
class ToolReturned:
    session: Session
    #: The very event that began it, as several calls may run at once.
    call: ToolCalled
    text: str
    failed: bool


@frozen
class MessagesRead:
    """Messages were steered into the running turn."""

    session: Session
    messages: list[Entry]


@frozen
class TurnFinished:
    session: Session
    ending: Ending
    #: The agent's last words.
    text: str = ""
    #: What `prompt` returns for a completed turn, and None for any other.
    output: Any = None
    #: What a failed turn raised.
    error: Exception | None = None


@frozen
class EventsMissed:
    """The follower fell too far behind, and this many events were dropped here."""

    count: int


TurnEvent = TurnStarted | TextWritten | ToolCalled | ToolReturned | MessagesRead | TurnFinished
