"""What is put to a person."""

from attrs import frozen

from session_messaging.errors import Problem
from session_messaging.values.sessions import Session


@frozen
class Question:
    """A yes-or-no question for the person at `session`."""

    session: Session
    text: str
    detail: str = ""
    #: The label of a third choice, which also allows more of the same without asking.
    wider: str = ""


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
