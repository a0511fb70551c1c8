"""A row's settings form: what it shows, and the config that a person's changes to it make.

`written` is the row's config as the patch file has it, and `config` is the same with its `!!js` evaluated.
"""

import re
from typing import Any

from session_messaging.config.rows import installed
from session_messaging.config.settings import config_schema, make_config
from session_messaging.errors import Refusal
from session_messaging.values import Json

MASK = "••••••"
_SECRET_KEY = re.compile(r"(token|password|secret|key)$", re.IGNORECASE)
#: What comes before the @ of an address, with a scheme or without, and a URL's query.
_CREDENTIALS = re.compile(r"(?<=://).*(?=@)|^[^/\\]+(?=@)", re.DOTALL)
_QUERY = re.compile(r"(://[^?#]*[?#]).+", re.DOTALL)
#: An error may cut a value short, so there every word that could be an address goes.
_WORD = re.compile(r'[^\s"]+')
_RETYPE = {
    "en": "The hidden part belongs to the old value. Type the whole new value.",
    "zh": "隐藏的部分属于原来的值，请完整输入新值。",
}
_TYPES_ZH = {"integer": "整数", "number": "数字", "boolean": " true 或 false"}


def form(row: str, written: Any, config: Any) -> Json:
    """Each setting's schema and value, and what is wrong with the values."""
    plugin, written, config = _plugin(row), _mapping(written), _mapping(config)
    schemas, fields = config_schema(plugin), []
    for key, schema in schemas.items():
        computed = written.get(key) != config.get(key)
        value = None if computed else _masked(key, config.get(key, schema.get("default")))
        fields.append({"key": key, "schema": schema, "value": value, "computed": computed})
    known = {key: value for key, value in config.items() if key in schemas}
    return {"fields": fields, "unknown": sorted(config.keys() - schemas), "errors": _errors(plugin, known)}


def change(row: str, written: Any, config: Any, changes: Any) -> Json:
    """The `config` to write, or `errors` by key. A change to None restores the default."""
    plugin, written, config = _plugin(row), _mapping(written), _mapping(config)
    schemas = config_schema(plugin)
    changes = {key: _unmasked(key, value, config.get(key)) for key, value in _mapping(changes).items()}
    defaults = {key: _plain(schema.get("default")) for key, schema in schemas.items()}
    kept = [key for key in config if key in schemas and key not in changes]
    given = {key: value for key, value in changes.items() if value is not None}
    errors = {key: _RETYPE for key, value in given.items() if MASK in str(value)}
    if errors := errors or _errors(plugin, {key: config[key] for key in kept} | given):
        return {"errors": errors}
    merged = {key: written[key] for key in kept} | given
    return {"config": {key: value for key, value in merged.items() if value != defaults[key]}}


def scrub(text: str) -> str:
    """An error that may repeat a setting's value, without any credentials in it."""
    return _WORD.sub(lambda word: MASK if re.search("@|…|://.*[?#]", word[0]) else word[0], text)


def _plugin(row: str) -> type:
    if row not in (points := installed()):
        raise Refusal("invalid_config", f'No installed plugin is named "{row}".', "Install its package.")
    plugin: type = points[row].load()
    return plugin


def _errors(plugin: type, config: Json) -> dict[str, dict[str, str]]:
    """In both languages, by the key that each sentence names first, or under "" if it names none."""
    schemas, errors = config_schema(plugin), {}
    try:
        make_config(plugin, config)
    except ValueError as error:
        keys = "|".join(map(re.escape, schemas))
        for sentence in re.split(rf'(?<=[.?]) (?="(?:{keys})" )', scrub(str(error))):
            key = named[1] if (named := re.search(rf'"({keys})"', sentence)) else ""
            errors[key] = {"en": sentence, "zh": _rule_zh(schemas.get(key, {}), config.get(key)) or sentence}
    return errors


def _rule_zh(schema: Json, value: Any) -> str:
    """What a choice, a number or a switch must be, if `value` breaks that. A plugin's own checks speak English."""
    from jsonschema import Draft202012Validator  # Slow to import, and the child's start must not wait for it.

    if Draft202012Validator(schema).is_valid(value):
        return ""
    if "enum" in schema:
        return f"必须是 {'、'.join(schema['enum'])} 之一。"
    bounds = [f"，{word} {schema[key]}" for key, word in (("minimum", "最小"), ("maximum", "最大")) if key in schema]
    return f"必须是{_TYPES_ZH[schema['type']]}{''.join(bounds)}。" if schema["type"] in _TYPES_ZH else ""


def _masked(key: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_masked(key, item) for item in value]
    if isinstance(value, dict) or (value and isinstance(value, str) and _SECRET_KEY.search(key)):
        return MASK
    return _QUERY.sub(rf"\1{MASK}", _CREDENTIALS.sub(MASK, value)) if isinstance(value, str) else value


def _unmasked(key: str, value: Any, old: Any) -> Any:
    """Only a value that comes back unchanged gets its secret again, so a password never moves to another server."""
    olds = list(old) if isinstance(old, list) else [old]

    def restore(item: Any) -> Any:
        shown = [_masked(key, each) for each in olds]
        return olds.pop(shown.index(item)) if item in shown and MASK in str(item) else item

    return [restore(item) for item in value] if isinstance(value, list) else restore(value)


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
