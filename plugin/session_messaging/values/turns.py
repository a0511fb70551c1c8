"""What happens in a session's turns: what is said, what tools return, and how a turn ends."""

from typing import Literal

from attrs import Factory, frozen

from session_messaging.values.messages import Message
from session_messaging.values.sessions import Session
from session_messaging.values.words import Ending, Json, MessageId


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
class Result:
    """What a tool returns: short text for the model and a structured value for programs."""

    text: str
    value: Json = Factory(dict)
    #: Messages that this result delivers, taken with `Messaging.expect`. They are read once it is recorded.
    carries: tuple[MessageId, ...] = ()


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
