"""JSON Schema from type annotations, so that each tool argument and setting is defined once."""

import json
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

from attrs import frozen

from session_messaging.errors import did_you_mean
from session_messaging.values import Json

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

#: Of any one argument or setting.
MAX_BYTES = 4 * 1024 * 1024
MAX_ITEMS = 1000

_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}
_BOUNDS = {"string": ("minLength", "maxLength"), "array": ("minItems", "maxItems")}


@frozen
class About:
    """Annotates an argument or a setting. `least` and `most` bound a number, or the length of a string or list."""

    text: str = ""
    least: float | None = None
    most: float | None = None
    #: `text` in Chinese, for the settings form.
    zh: str = ""
    #: The setting names a file. Its form refuses anything else, such as a secret that was pasted in its place.
    file: bool = False


def schema_of(annotation: Any) -> Json:
    """The schema of a scalar, a `Literal`, a list or tuple of those, or an optional one."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        schema, about = schema_of(arguments[0]), arguments[1]
        least, most = _BOUNDS.get(schema["type"], ("minimum", "maximum"))
        extra = {"description": about.text or None, "x-zh": about.zh or None, least: about.least, most: about.most}
        extra["x-file"] = about.file or None
        return schema | {key: value for key, value in extra.items() if value is not None}
    if origin in (Union, UnionType):
        [present] = [argument for argument in arguments if argument is not NoneType]
        return schema_of(present)
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (list, tuple):
        return {"type": "array", "items": schema_of(arguments[0])}
    return {"type": _TYPES[annotation]}


class Shape:
    """An object with named, typed keys: a tool's arguments or a row's config."""

    def __init__(self, annotations: Mapping[str, Any], required: Collection[str] = ()) -> None:
        self.properties = {name: schema_of(annotation) for name, annotation in annotations.items()}
        self.required = list(required)

    @cached_property
    def _validators(self) -> dict[str, "Validator"]:
        from jsonschema import Draft202012Validator  # Slow to import, and most commands validate nothing.

        return {name: Draft202012Validator(schema) for name, schema in self.properties.items()}

    def problems(self, value: object) -> list[str]:
        """What is wrong with `value`, a sentence for each key."""
        if not isinstance(value, dict):
            return [f"Expected keys with values, not {_show(value)}."]
        found = [f'"{key}" is required.' for key in self.required if key not in value]
        for key, item in value.items():
            if key not in self.properties:
                found.append(f"Unknown key {_show(key)}. {did_you_mean(str(key), self.properties)}")
            elif problem := _unfit(item):
                found.append(f'"{key}" {problem}')
            elif error := next(self._validators[key].iter_errors(item), None):
                found.append(f'"{key}" {_complaint(error)}')
        return found[:10]


def _unfit(value: object) -> str:
    """What no schema here allows, found before a validator spends time on it or quotes it."""
    items = value if isinstance(value, list) else [value]
    if len(items) > MAX_ITEMS:
        return f"must have at most {MAX_ITEMS} items."
    if not all(isinstance(item, str | int | float | None) for item in items):
        odd = next(item for item in items if not isinstance(item, str | int | float | None))
        return f"must {'hold plain values' if odd is not value else 'be a plain value or a list'}, not {_show(odd)}."
    if any(item != item for item in items):  # NaN is within every bound.
        return "must be a number."
    try:
        size = sum(len(item.encode()) for item in items if isinstance(item, str))
    except UnicodeEncodeError:
        return "is not well-formed text: it holds half of a character."
    return f"is {size} bytes, and the limit is {MAX_BYTES}." if size > MAX_BYTES else ""


def _complaint(error: "ValidationError") -> str:
    rule: Any = error.validator_value
    given: Any = error.instance
    match error.validator:
        case "type":
            need = {"boolean": "true or false", "integer": "a whole number", "array": "a list"}.get(rule, f"a {rule}")
            return f"must {'hold only items that are' if error.path else 'be'} {need}, not {_show(given)}."
        case "enum":
            return f"cannot be {_show(given)}. {did_you_mean(str(given), rule)}"
        case "minimum" | "maximum":
            return f"must be at {'least' if error.validator == 'minimum' else 'most'} {rule}, not {_show(given)}."
        case "minLength" | "minItems":
            return "must not be empty." if rule == 1 else f"must have a length of at least {rule}."
        case _:
            return f"must have a length of at most {rule}, not {len(given)}."


def _show(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    text = json.dumps(value, ensure_ascii=False, default=str)[:1000].encode(errors="replace").decode()
    text = re.sub(r'[^\s/"]+@', "…@", text)  # A URL may hold a password.
    return text if len(text) <= 60 else f"{text[:60]}…"
