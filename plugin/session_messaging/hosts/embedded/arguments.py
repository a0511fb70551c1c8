"""Checks on what the application passes in. Each returns the value, or raises a `Refusal` that names it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from session_messaging.errors import Refusal
from session_messaging.values import Json, MessageId, Rights, SessionId


def piece(name: str, value: object) -> str:
    """Any `str`. A piece of a stream may end in the middle of a surrogate pair."""
    if not isinstance(value, str):
        raise _wrong(name, "text (a str)", value)
    return value


def text(name: str, value: object) -> str:
    given = piece(name, value)
    try:
        given.encode()
    except UnicodeEncodeError:
        raise _bad(f"{name} holds half of a surrogate pair, so it is not well-formed text.") from None
    return given


def session_id(name: str, value: object) -> SessionId:
    if not isinstance(value, str):
        raise _wrong(name, "a session's id, as open returns it and Session.id holds it", value)
    return SessionId(text(name, value))


def message_id(value: object) -> MessageId:
    if not isinstance(value, str):
        raise _wrong("message", "a message's id, as Message.id holds it", value)
    return MessageId(text("message", value))


def named(name: str, value: object) -> Json:
    """As a copy."""
    if not isinstance(value, Mapping):
        raise _wrong(name, "a dict", value)
    return dict(value)


def flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise _wrong(name, "True or False", value)
    return bool(value)


def count(name: str, value: object) -> int:
    if not isinstance(value, int | float) or not 0 <= value < 2**53:
        raise _bad(f"{name} must be a number, 0 or more.")
    return int(value)


def rights(value: object) -> Rights:
    if not isinstance(value, int) or value not in list(Rights):
        raise _bad(f"rights must be one of {', '.join(f'Rights.{each.name}' for each in Rights)}.")
    return Rights(value)


def folder(name: str, value: object) -> str:
    """As an absolute path without links."""
    if not isinstance(value, str | os.PathLike):
        raise _wrong(name, "a path", value)
    try:
        return text(name, str(Path(value).expanduser().resolve()))
    except (TypeError, ValueError, OSError, RuntimeError) as error:
        raise _bad(f"{name} is not a usable path: {error}.") from None


def settings(value: Json | None) -> Json:
    try:
        json.dumps(value)
    except (TypeError, ValueError, RecursionError) as error:
        cure = "Keep an id there, and look the object up in your turn function."
        raise _bad(f"settings must be JSON: {error}.", cure) from None
    return value or {}


def _wrong(name: str, expected: str, value: object) -> Refusal:
    return _bad(f"{name} must be {expected}, not {type(value).__name__}.")


def _bad(cause: str, cure: str = "") -> Refusal:
    return Refusal("bad_arguments", cause, cure)
