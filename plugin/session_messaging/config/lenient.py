"""Take a tool's arguments as models write them, wherever only one meaning is possible.

What cannot be understood is left as it is, for the schema to refuse. Settings are never read this way.
"""

import json
import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

from session_messaging.values import Json

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NOTHING = ("", "null", "none")
_NUMBER = re.compile(r"[+-]?[0-9]{1,18}(\.[0-9]{1,18})?")
_SEPARATORS = re.compile(r"[,，、;；\n]")
#: No number, flag or choice is longer, and neither is a list that is worth taking apart.
_LONGEST_WORD, _LONGEST_LIST = 100, 100_000


class Ambiguous(Exception):
    """Its text is a sentence that names both meanings."""


def understand(arguments: Json, properties: Mapping[str, Json], required: Collection[str]) -> Json:
    """`arguments` in the types of `properties`. A null, or a blank optional that is no text, counts as left out."""
    understood = {}
    for key, value in arguments.items():
        schema = properties.get(key)
        if value is None:
            continue
        if schema is None:
            understood[key] = value
        elif key in required or not _is_blank(value, schema):
            understood[key] = _convert(key, value, schema)
        elif _is_text(schema):  # An empty text may have a meaning of its own, such as "clear this".
            understood[key] = ""
    return understood


def split_list(text: str) -> list[str]:
    """The items of `text`, if it is read as a list with commas, semicolons or line breaks between them."""
    return [item.strip() for item in _SEPARATORS.split(text) if item.strip()]


def _is_text(schema: Json) -> bool:
    return schema["type"] == "string" and "enum" not in schema


def _is_blank(value: object, schema: Json) -> bool:
    if not isinstance(value, str):
        return False
    return not value.strip() if _is_text(schema) else _word(value) in _NOTHING


def _convert(key: str, value: Any, schema: Json) -> Any:
    if schema["type"] == "array":
        items = _as_list(key, value)
        return [_scalar(item, schema["items"]) for item in items] if isinstance(items, list) else items
    if isinstance(value, list) and len(value) == 1:
        [value] = value
    return _scalar(value, schema)


def _scalar(value: Any, schema: Json) -> Any:
    kind = schema["type"]
    if type(value) is int and kind in ("string", "boolean") and abs(value) < 10**18:
        value = str(value)
    if not isinstance(value, str):
        return value
    if kind == "boolean":
        return _BOOLEANS.get(_word(value), value)
    if kind in ("integer", "number"):
        return _as_number(value)
    if "enum" in schema:
        return next((choice for choice in schema["enum"] if choice.casefold() == _word(value)), value)
    return value


def _as_number(text: str) -> int | float | str:
    if not (found := _NUMBER.fullmatch(_word(text))):
        return text
    return float(found[0]) if found[1] else int(found[0])


def _as_list(key: str, value: Any) -> Any:
    if type(value) is int:
        return [value]
    if not isinstance(value, str) or len(value) > _LONGEST_LIST:
        return value
    if (written := _json_list(value)) is not None:
        return written
    items = split_list(value)
    if len(items) > 1 and any(len(item.split()) > 1 for item in items):
        raise Ambiguous(f'"{key}" could be one item, or a list of {len(items)}. Write it as a JSON list.')
    return items


def _json_list(text: str) -> list[Any] | None:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, list) else None


def _word(text: str) -> str:
    """A short value without case, width or spaces around it. Chinese input methods type digits full-width."""
    if len(text) > _LONGEST_WORD:
        return text
    return unicodedata.normalize("NFKC", text).strip().casefold()
