"""The one family of errors that reaches a model, a person or an embedding application."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refusal(Exception):
    """Something was not done. `code` is stable; the text gives the cause and what to do next."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(code, text)
        self.code = code
        self.text = text

    def __str__(self) -> str:
        return f"[{self.code}] {self.text}"


class StoreError(Refusal):
    """The database is locked, full, damaged or too new. The write in hand was rolled back."""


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
