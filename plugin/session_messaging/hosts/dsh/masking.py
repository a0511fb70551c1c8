"""Credentials never reach the settings form, and stay with the value that they were written in."""

import re
from typing import Any

MASK = "••••••"
_SECRET_KEY = re.compile(r"(token|password|secret|key)$", re.IGNORECASE)
#: What comes before the @ of an address, with a scheme or without, and a URL's query.
_CREDENTIALS = re.compile(r"(?<=://).*(?=@)|^[^/\\]+(?=@)", re.DOTALL)
_QUERY = re.compile(r"(://[^?#]*[?#]).+", re.DOTALL)
#: An error may cut a value short, so there every word that could be an address goes.
_WORD = re.compile(r'[^\s"]+')


def scrub(text: str) -> str:
    """An error that may repeat a setting's value, without any credentials in it."""
    return _WORD.sub(lambda word: MASK if re.search("@|…|://.*[?#]", word[0]) else word[0], text)


def masked(key: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [masked(key, item) for item in value]
    if isinstance(value, dict) or (value and isinstance(value, str) and _SECRET_KEY.search(key)):
        return MASK
    return _QUERY.sub(rf"\1{MASK}", _CREDENTIALS.sub(MASK, value)) if isinstance(value, str) else value


def unmasked(key: str, value: Any, old: Any) -> Any:
    """Only a value that comes back unchanged gets its secret again, so a password never moves to another server."""
    olds = list(old) if isinstance(old, list) else [old]

    def restore(item: Any) -> Any:
        shown = [masked(key, each) for each in olds]
        return olds.pop(shown.index(item)) if item in shown and MASK in str(item) else item

    return [restore(item) for item in value] if isinstance(value, list) else restore(value)
