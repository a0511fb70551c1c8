"""A model whose every answer comes from a script. It is the same for both hosts."""

import threading
import time
from collections.abc import Callable

from attrs import Factory, frozen

from session_messaging.testing.reading import mail_in
from session_messaging.values import Json


@frozen(init=False)
class Call:
    """A script's answer that calls a tool."""

    name: str
    arguments: Json

    def __init__(self, name: str, /, **arguments: object) -> None:
        self.__attrs_init__(name, arguments)


@frozen
class Step:
    """One request to the model."""

    session: str
    #: The text that arrived since the model last spoke, apart from tool results.
    text: str
    #: The result of the tool that it called last, if it did.
    result: str | None
    tools: list[str]
    #: On DSH, the request as it was sent.
    request: Json = Factory(dict)
    at: float = Factory(time.time)

    @property
    def relays(self) -> list[tuple[str, str]]:
        """The sender and body of each relay in `text`. A notice has no sender."""
        return [(mail.sender.id if mail.sender else "", mail.body) for mail in mail_in(self.text)]


class Outage(Exception):
    """Raise this in a script, and the request fails with that HTTP status. With None, its stream is cut."""

    def __init__(self, status_code: int | None) -> None:
        super().__init__(f"the model is out: {status_code}")
        self.status_code = status_code
        if status_code is None:
            self.__cause__ = ConnectionResetError()


#: Returns the agent's words, or a `Call`. It runs in a thread, and may block. If it raises, the turn fails.
Script = Callable[[Step], str | Call | None]


class Model:
    """Answers "ok" until it is given a `script`, or one for a single session in `scripts`."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.script: Script = lambda step: None
        self.scripts: dict[str, Script] = {}
        self._gates: dict[str, threading.Event] = {}

    def answer(self, step: Step) -> str | Call:
        gate = self._gates.get(step.session)
        self.steps.append(step)
        if gate:
            gate.wait()
        return self.scripts.get(step.session, self.script)(step) or "ok"

    def pause(self, session: str) -> None:
        """Make the session's requests hang until `resume`."""
        self._gates.setdefault(session, threading.Event())

    def unpause(self, session: str) -> None:
        """Let its later requests through, and leave those that hang to hang until `resume` is called for all."""
        self._gates[f"{session} {len(self.steps)}"] = self._gates.pop(session)

    def resume(self, session: str | None = None) -> None:
        for key in [session] if session else list(self._gates):
            self._gates.pop(key).set()

    def seen(self, session: str, text: str = "") -> list[Step]:
        """The requests in which `session` newly read `text`."""
        return [step for step in self.steps if step.session == session and text in step.text]
