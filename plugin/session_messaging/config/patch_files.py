"""Read a patch file as DSH does: js-yaml's JSON schema, plus `!!js`."""

import re
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import yaml
from attrs import frozen

from session_messaging.errors import Refusal

MAX_BYTES = 256 * 1024
MAX_DEPTH = 50
#: Counted with every alias expanded.
MAX_NODES = 50_000

_SLIPS = {
    r" *+\t\s*+[^#\s]": "is indented with a tab, where YAML needs spaces",
    r"[ \w-]*+:?[\u00a0\u3000]": "has a non-breaking or full-width space, where YAML needs a plain one",
    r"[ \w-]*+：": 'has a full-width colon, where YAML needs ": "',
    r"```": "is a Markdown fence, which must be removed",
    r" *+//": 'is a comment, which in YAML starts with "#"',
}
_TAG = "tag:yaml.org,2002:"


@frozen
class Script:
    """A `!!js` expression, which only DSH can evaluate."""

    source: str

    def __str__(self) -> str:
        return f"!!js {self.source}"


def _integer(text: str) -> int:
    return int(text, 0 if re.match(r"[-+]?0[box]", text) else 10)


def _number(text: str) -> float:
    return float(re.sub(r"\.(?=inf|nan)", "", text.lower()))


_SCALARS: dict[str, tuple[str, Callable[[str], object]]] = {
    "null": (r"~|null|Null|NULL|", lambda _: None),
    "bool": (r"true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true"),
    "int": (r"[-+]?(?:0b[01]+|0o[0-7]+|0x[0-9a-fA-F]+|[0-9]+)", _integer),
    "float": (
        r"[-+]?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?|\.[0-9]+(?:[eE][-+]?[0-9]+)?"
        r"|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)",
        _number,
    ),
}


class _Loader(yaml.composer.Composer, yaml.CBaseLoader):
    """A base loader knows no types, so YAML 1.1's `no`, `010`, `1:30`, dates and `<<` stay what they look like.

    The C scanner takes tabs between words, as DSH does. The Python composer lets the limits apply as it reads.
    """

    def __init__(self, stream: bytes) -> None:
        yaml.CBaseLoader.__init__(self, re.sub(rb"(?m)^[ \t]++(?=#|\r?$)", b"", stream))
        yaml.composer.Composer.__init__(self)
        self._depth = self._nodes = 0
        self._sizes: dict[int, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        mark, before = event.start_mark, self._nodes
        is_alias = self.check_event(yaml.AliasEvent)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"it is nested more than {MAX_DEPTH} deep", problem_mark=mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._nodes += self._sizes.get(id(node), MAX_NODES) if is_alias else 1  # An alias inside itself has no size.
        self._sizes.setdefault(id(node), self._nodes - before)
        if self._nodes > MAX_NODES:
            raise yaml.MarkedYAMLError(problem=f"it holds more than {MAX_NODES} values", problem_mark=mark)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping: dict[Hashable, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode) or key.value in mapping:
                problem = f'the key "{key.value}" appears twice' if isinstance(key.value, str) else "a key is not text"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            mapping[key.value] = self.construct_object(value, deep=True)
        return mapping


def _scalar(tag: str, convert: Callable[[str], object]) -> None:
    _Loader.add_constructor(_TAG + tag, lambda loader, node: convert(str(node.value)))


def _unknown(loader: _Loader, node: yaml.Node) -> None:
    raise yaml.MarkedYAMLError(problem=f"the tag {node.tag} is unknown", problem_mark=node.start_mark)


for _name, (_pattern, _convert) in _SCALARS.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(rf"(?:{_pattern})\Z"), None)
    _scalar(_name, _convert)
_scalar("str", str)
_scalar("js", Script)
_Loader.add_constructor(_TAG + "seq", lambda loader, node: [loader.construct_object(item) for item in node.value])
_Loader.add_constructor(_TAG + "map", _Loader.construct_mapping)
_Loader.add_multi_constructor("", lambda loader, _, node: _unknown(loader, node))


def parse_patches(data: bytes, name: str) -> list[dict[str, Any]]:
    """The entries of one patch file. An empty file has none."""
    if len(data) > MAX_BYTES:
        raise _invalid(name, f"it is over {MAX_BYTES} bytes")
    try:
        patches = _Loader(data).get_single_data()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line, problem = _slip(data, line) or (line, ", ".join(filter(None, (error.context, error.problem))))
        raise _invalid(f"{name}, line {line}", problem) from error
    except yaml.reader.ReaderError as error:
        raise _invalid(name, f"it is not UTF-8 text ({error.reason} at position {error.position})") from error
    except (ValueError, OverflowError) as error:
        raise _invalid(name, f"a value does not fit its type ({error})") from error
    if patches is None:
        return []
    if not isinstance(patches, list) or not all(isinstance(patch, dict) for patch in patches):
        raise _invalid(name, 'it must be a list of rows, each starting with "- id:" or "- insert:"')
    return patches


def _slip(data: bytes, line: int) -> tuple[int, str] | None:
    """A hard-to-see cause on or before the line that the parser gave up at."""
    for number, text in enumerate(data.decode("utf-8-sig", errors="replace").splitlines()[:line], 1):
        for pattern, slip in _SLIPS.items():
            if re.match(pattern, text):
                return number, f"it {slip}"
    return None


def read_patches(path: Path) -> list[dict[str, Any]]:
    try:
        with path.open("rb") as file:
            return parse_patches(file.read(MAX_BYTES + 1), str(path))
    except OSError as error:
        raise _invalid(str(path), f"it cannot be read ({error.strerror})") from error


def _invalid(where: str, problem: str) -> Refusal:
    return Refusal("invalid_config", f"In the patch file {where}: {problem}.", "Correct it.", for_user=True)
