"""What is put to a person."""

from collections.abc import Iterable

from attrs import frozen

from session_messaging.errors import Problem
from session_messaging.values.sessions import Session


@frozen
class Text:
    """Words for a person, in both languages of the page."""

    en: str
    zh: str

    @staticmethod
    def of(value: object) -> "Text":
        """Anything but a `Text` is the same in both languages."""
        return value if isinstance(value, Text) else Text(str(value), str(value))

    def format(self, **values: object) -> "Text":
        """Fill each `{name}`. A value that is a `Text` goes in in the matching language."""
        texts = {name: Text.of(value) for name, value in values.items()}
        return Text(
            self.en.format_map({name: text.en for name, text in texts.items()}),
            self.zh.format_map({name: text.zh for name, text in texts.items()}),
        )

    def join(self, parts: Iterable["Text | str"]) -> "Text":
        """Empty parts are left out."""
        texts = [text for text in map(Text.of, parts) if text.en]
        return Text(self.en.join(text.en for text in texts), self.zh.join(text.zh for text in texts))

    def capitalized(self) -> "Text":
        return Text(self.en[:1].upper() + self.en[1:], self.zh)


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
