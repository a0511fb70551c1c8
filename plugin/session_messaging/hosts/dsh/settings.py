"""A row's settings form: what it shows, and the config that a person's changes to it make.

`written` is the row's config as the patch file has it, and `config` is the same with its `!!js` evaluated.
"""

import os
import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from attrs import asdict

from session_messaging.config.patch_editing import EXPRESSION
from session_messaging.config.rows import installed
from session_messaging.config.settings import config_schema, labels_of, make_config
from session_messaging.errors import Refusal
from session_messaging.hosts.dsh.masking import MASK, masked, scrub, unmasked
from session_messaging.hosts.dsh.problems import row_title
from session_messaging.values import Json, Text

_RETYPE = Text(
    "The hidden part belongs to the old value. Type the whole new value.", "隐藏的部分属于原来的值，请完整输入新值。"
)
_NO_FILE = Text(
    "There is no such file. Give the path of a file, and never a password or a token itself.",
    "找不到这个文件。请填写文件的路径，不要直接填写密码或令牌。",
)
_UNDECIDED = Text("This is not a setting. Choose what to do with it.", "这不是有效的设置项，请选择如何处理。")
_NOT_SETTINGS = Text(
    "In the patch file, this component's config is not a list of keys with values. Correct it there.",
    "补丁文件中这个组件的 config 不是「键: 值」的形式，请直接修改该文件。",
)
_TYPES_ZH = {"integer": "整数", "number": "数字", "boolean": "开或关", "string": "文本", "array": "列表，每行一项"}

#: By setting. One that names no setting is under "".
Errors = dict[str, Text]


def form(row: str, written: Any, config: Any) -> Json:
    """Each setting's schema and value, the keys that are no settings, and what is wrong with the values."""
    plugin, errors = _plugin(row), _shape_errors(written)
    written, config = _mapping(written), _mapping(config)
    schemas, labels = config_schema(plugin), labels_of(plugin)
    known = {key: value for key, value in config.items() if key in schemas}
    errors |= _errors(plugin, known) | _missing_files(schemas, known)
    fields = []
    for key, schema in schemas.items():
        computed = written.get(key) != config.get(key) or _is_expression(config.get(key))
        value = None if computed else masked(key, config.get(key, schema.get("default")))
        if errors.get(key) == _NO_FILE and not computed:  # It may be the secret itself.
            value = MASK
        choices = {choice: asdict(labels.get(f"{key}.{choice}", Text.of(choice))) for choice in schema.get("enum", ())}
        label = asdict(labels.get(key, _as_words(key)))
        field = {"key": key, "label": label, "choices": choices, "schema": schema, "value": value, "computed": computed}
        fields.append(field)
    unknown = [{"key": key, "meant": _nearest(key, schemas)} for key in config if key not in schemas]
    return {"title": asdict(row_title(row)), "fields": fields, "unknown": unknown, "errors": _drawn(errors)}


def change(row: str, written: Any, config: Any, changes: Any) -> Json:
    """The `config` to write, or `errors` by key. A change to None restores the default.

    Each key that is no setting needs a change too: the setting that it was meant to be, or None to remove it.
    """
    plugin, errors = _plugin(row), _shape_errors(written)
    written, config, changes = _mapping(written), _mapping(config), _mapping(changes)
    schemas = config_schema(plugin)
    # For each setting that keeps a value from the file, the key that it has there.
    kept = {key: key for key in config if key in schemas}
    unknown = config.keys() - schemas
    for key in unknown:
        if key not in changes or changes[key] not in (None, *schemas):
            errors[key] = _UNDECIDED
        elif changes[key]:
            kept[changes[key]] = key
    typed = {key: unmasked(key, value, config.get(key)) for key, value in changes.items() if key not in unknown}
    kept = {key: source for key, source in kept.items() if key not in typed}
    given = {key: value for key, value in typed.items() if value is not None}
    errors |= _errors(plugin, {key: config[source] for key, source in kept.items()} | given)
    errors |= _missing_files(schemas, given)
    errors |= {key: _RETYPE for key, value in given.items() if MASK in str(value)}
    if errors:
        return {"errors": _drawn(errors)}
    merged = {key: written[source] for key, source in kept.items()} | given
    return {"config": {key: value for key, value in merged.items() if value != _plain(schemas[key].get("default"))}}


def _plugin(row: str) -> type:
    if row not in (points := installed()):
        raise Refusal("invalid_config", f'No installed plugin is named "{row}".', "Install its package.")
    plugin: type = points[row].load()
    return plugin


def _shape_errors(written: Any) -> Errors:
    """Saving over a config such as `crossWorkspace:false` would drop what it was meant to say."""
    is_fit = written is None or (isinstance(written, dict) and not _is_expression(written))
    return {} if is_fit else {"": _NOT_SETTINGS}


def _errors(plugin: type, config: Json) -> Errors:
    """A check stops at its first complaint, so the settings that it named are left out and it is run again."""
    schemas = config_schema(plugin)
    unevaluated = {key for key, value in config.items() if _is_expression(value)}  # The row is off.
    errors: Errors = {}
    while True:
        rest = {key: value for key, value in config.items() if key not in errors and key not in unevaluated}
        found = _complaints(plugin, schemas, rest)
        if not (new := {key: text for key, text in found.items() if key not in errors and key not in unevaluated}):
            return errors
        errors |= new


def _complaints(plugin: type, schemas: Json, config: Json) -> Errors:
    """By the key that each sentence names first."""
    try:
        make_config(plugin, config)
    except ValueError as error:
        errors, keys = {}, "|".join(map(re.escape, schemas))
        for sentence in re.split(rf'(?<=[.?]) (?="(?:{keys})" )', scrub(str(error))):
            key = named[1] if (named := re.search(rf'"({keys})"', sentence)) else ""
            english = _with_labels(plugin, sentence.removeprefix(f'"{key}" '))
            chinese = scrub(getattr(error, "zh", "")) or _rule_zh(schemas.get(key, {}), config.get(key))
            errors[key] = Text(english, chinese or english).capitalized()
        return errors
    return {}


def _with_labels(plugin: type, sentence: str) -> str:
    for key, label in labels_of(plugin).items():
        sentence = sentence.replace(f'"{key}"', f"“{label.en}”")
    return sentence


def _rule_zh(schema: Json, value: Any) -> str:
    """What a setting must be, if `value` breaks its schema."""
    from jsonschema import Draft202012Validator  # Slow to import, and the child's start must not wait for it.

    if Draft202012Validator(schema).is_valid(value):
        return ""
    if "enum" in schema:
        return "请从列表中选择一项。"
    bounds = {"minimum": "，最小 {}", "maximum": "，最大 {}", "maxItems": "，最多 {} 项", "maxLength": "，最多 {} 个字"}
    rules = [words.format(schema[key]) for key, words in bounds.items() if key in schema]
    return f"必须是{_TYPES_ZH[schema['type']]}{''.join(rules)}。"


def _missing_files(schemas: Json, config: Json) -> Errors:
    paths = {key: value for key, value in config.items() if schemas.get(key, {}).get("x-file")}
    named = {key: path for key, path in paths.items() if path and isinstance(path, str)}
    # These two never raise, whatever was typed.
    return {key: _NO_FILE for key, path in named.items() if not os.path.isfile(os.path.expanduser(path))}  # noqa: PTH111, PTH113


def _nearest(key: str, settings: Collection[str]) -> str | None:
    by_folded = {setting.casefold(): setting for setting in settings}
    return next((by_folded[near] for near in get_close_matches(key[:100].casefold(), by_folded, n=1)), None)


def _as_words(key: str) -> Text:
    """For a setting with no label, `apiToken` becomes "Api token"."""
    return Text.of(re.sub("(?=[A-Z])", " ", key).capitalize())


def _is_expression(value: Any) -> bool:
    if isinstance(value, list):
        return any(map(_is_expression, value))
    return isinstance(value, dict) and EXPRESSION in value


def _drawn(errors: Errors) -> Json:
    return {key: asdict(text) for key, text in errors.items()}


def _mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
