"""The errors that reach a model, a person or an embedding application."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class Problem(Exception):
    """Something was not done. `code` is stable, `cause` says why, and `cure` says what to do next.

    Set `for_user` if only a person can apply the cure. A model is then told to ask for it.
    `zh` is the cause and the cure in Chinese, for a problem that the page may show.
    """

    def __init__(self, code: str, cause: str, cure: str = "", *, for_user: bool = False, zh: str = "") -> None:
        super().__init__(code, cause, cure)
        self.code, self.cause, self.cure, self.for_user, self.zh = code, cause, cure, for_user, zh

    @property
    def text(self) -> str:
        """The cause and the cure, in words for a model."""
        if not self.cure:
            return self.cause
        if self.for_user:
            return f"{self.cause} Ask the user to {self.cure[0].lower()}{self.cure[1:]}"
        return f"{self.cause} {self.cure}"

    def __str__(self) -> str:
        return f"[{self.code}] {self.text}"


class Refusal(Problem):
    """A verdict on what was asked. It is also how any problem reaches whoever called a tool."""

    @staticmethod
    def of(problem: Problem) -> "Refusal":
        if isinstance(problem, Refusal):
            return problem
        return Refusal(problem.code, problem.cause, problem.cure, for_user=problem.for_user, zh=problem.zh)


class Overloaded(Refusal):
    """The recipient has been sent too much for now. The same message may pass later."""


class NotReady(Refusal):
    """Something is still being made ready, and will work by itself. The page shows it as progress."""


class NotSetUp(Refusal):
    """A row needs a setting before it can start. The page asks the person to fill in its form."""


class BadSetting(ValueError):
    """For a `Config` to raise. `text` names the setting in double quotes, and `zh` is what its form says in Chinese."""

    def __init__(self, text: str, zh: str) -> None:
        super().__init__(text)
        self.zh = zh


class StoreError(Problem):
    """The database is locked, full, damaged or too new. The write in hand was rolled back.

    It says nothing about what was asked, so `except Refusal` does not catch it.
    """


@contextmanager
def as_refusal() -> Iterator[None]:
    """At the edge of the library, where a caller is promised one kind of error."""
    try:
        yield
    except StoreError as error:
        raise Refusal.of(error) from error


class Unreachable(Exception):
    """A session cannot take its mail yet, so the mail waits. With `retry`, the courier tries again by itself."""

    def __init__(self, reason: str, *, retry: bool = False) -> None:
        super().__init__(reason)
        self.retry = retry


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choice, or all of them when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word[:100].casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[nearest[0]]}"?'
    return f"Known: {', '.join(by_folded.values()) or 'none'}."
