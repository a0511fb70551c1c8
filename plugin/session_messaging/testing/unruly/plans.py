"""What the model means to do. A plan knows nothing of how badly it is carried out."""

import re
from collections.abc import Callable, Generator
from typing import Any

from attrs import frozen

from session_messaging.testing.model import Call
from session_messaging.testing.reading import Peer


@frozen
class Wait:
    """Wait for the next `Mail` that is from `peer` and is more than small talk, or for a notice that names it."""

    peer: Peer


#: A plan at work. It yields a `Call` and gets the result's text, or yields a `Wait` and gets the `Mail`.
#: In a call, an address is a `Peer`, and None stands for an optional argument that is not needed.
#: It returns its conclusion, which goes to whoever asked: a person, a session, or the dispatcher of a task.
Steps = Generator[Call | Wait, Any, str]


@frozen
class Plan:
    """What to do when a prompt or a message has words that match `pattern`."""

    pattern: str
    #: Takes the match, and the session's notes, which it may add to. A plan that calls no tool returns its conclusion.
    begin: Callable[[re.Match[str], list[str]], Steps | str]
