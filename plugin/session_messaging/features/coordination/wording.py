"""Phrases and checks that several tools share."""

from collections.abc import Sequence

from session_messaging.api import Refusal


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def require_text(**arguments: str) -> None:
    for name, text in arguments.items():
        if not text.strip():
            raise Refusal("bad_arguments", f'"{name}" must not be blank.', "Correct this and call again.")
