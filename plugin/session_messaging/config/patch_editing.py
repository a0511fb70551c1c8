"""Give one row of a patch file another `config`, and leave every other character of the file as it is."""

import json
import secrets
from pathlib import Path
from typing import Any

import yaml

from session_messaging.config.patch_files import Script, parse_patches
from session_messaging.errors import Refusal
from session_messaging.values import Json

#: How DSH hands over a `!!js` value that it has not evaluated.
EXPRESSION = "__jsExpr"


def write_config(path: Path, row: str, config: Json) -> None:
    """Raises `Refusal`, and then has changed nothing."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        before = path.read_bytes() if path.exists() else b""
        after = with_config(before, row, config, str(path))
        draft.touch(mode=0o600)
        draft.write_bytes(after)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        cause, zh = f"{path} cannot be written ({error.strerror}).", f"无法写入 {path}。请检查它的权限。"
        raise Refusal("unwritable", cause, "Check its permissions.", zh=zh) from error


def with_config(data: bytes, row: str, config: Json, name: str) -> bytes:
    """The result is read back, and must mean exactly what was intended."""
    expected = parse_patches(data, name)
    values = {key: _value(value) for key, value in config.items()}
    places = [index for index, patch in enumerate(expected) if patch.get("id") == row and "config" in patch]
    try:
        text, written = data.decode(), _as_yaml(values)
        root = yaml.compose(text, yaml.BaseLoader)
        if root and places:
            expected[places[-1]] = expected[places[-1]] | {"config": values}
            text = _replaced(text, root.value[places[-1]], written)
        else:
            expected.append({"id": row, "config": values})
            text = _appended(text, root, row, written)
        if parse_patches(text.encode(), name) == expected:
            return text.encode()
    except (UnicodeDecodeError, yaml.YAMLError, Refusal):
        pass
    raise Refusal(
        "not_editable",
        f"{name} is written in a way that this form cannot change while the component is off.",
        "Switch it on first, or edit the file.",
        zh=f"{name} 的写法特殊，组件关闭时本表单无法修改它。请先开启组件，或直接修改该文件。",
    )


def _value(value: Any) -> Any:
    if isinstance(value, list):
        return [_value(item) for item in value]
    return Script(value[EXPRESSION]) if isinstance(value, dict) and EXPRESSION in value else value


def _as_yaml(value: Any) -> str:
    """On one line. JSON is YAML too."""
    if isinstance(value, Script):
        return f"!!js {_as_yaml(value.source)}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_yaml(key)}: {_as_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_yaml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _replaced(text: str, patch: yaml.MappingNode, written: str) -> str:
    key, value = next(pair for pair in patch.value if pair[0].value == "config")
    return f"{text[: key.end_mark.index]}: {written}{text[_end_of(value) :]}"


def _appended(text: str, root: yaml.Node | None, row: str, written: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    is_flow = isinstance(root, yaml.SequenceNode) and root.flow_style
    if root and is_flow and root.value:
        end = _end_of(root.value[-1])
        return f'{text[:end]}, {{"id": {_as_yaml(row)}, "config": {written}}}{text[end:]}'
    indent = " " * root.start_mark.column if root and not is_flow else ""
    if root and is_flow:  # It is only `[]`.
        text = text[: root.start_mark.index] + text[root.end_mark.index :].lstrip("\r\n")
    if text.strip("\ufeff") and not text.endswith("\n"):
        text += newline
    return f"{text}{indent}- id: {row}{newline}{indent}  config: {written}{newline}"


def _end_of(node: yaml.Node) -> int:
    """A block's own end lies after the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        return _end_of(last[1] if isinstance(node, yaml.MappingNode) else last)
    return int(node.end_mark.index)
