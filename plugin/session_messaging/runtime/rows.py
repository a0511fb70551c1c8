"""The built-in `load_config`: layers of patches become the rows that are on, each with its plugin and config."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from attrs import frozen

from session_messaging.errors import Refusal, did_you_mean
from session_messaging.hookspecs import PROJECT, hookimpl
from session_messaging.runtime.config import make_config
from session_messaging.runtime.patch_files import read_patches
from session_messaging.values import Json

MAIN_ROW = "session-messaging"
BUNDLE = "dsh-session-messaging-py"
_ROW_KEYS = ("id", "name", "config", "disabled", "inject", "intercept", "isolate", "group")

#: A patch file, or the entries that one would hold.
Layer = Path | Sequence[Mapping[str, Any]]

log = logging.getLogger(__name__)


@frozen
class Row:
    """A plugin that is switched on. With a `fault` it is not mounted, and its tools say why."""

    id: str
    plugin: type | None = None
    config: object = None
    fault: Refusal | None = None


def installed() -> dict[str, EntryPoint]:
    """Every plugin of this environment by row id: the main row, then ours, then other packages'."""
    found = {point.name: point for point in entry_points(group=PROJECT)}
    return {name: found[name] for name in sorted(found, key=lambda name: (not name.startswith(MAIN_ROW), name))}


def module_name(row: str) -> str:
    """The `name` of a row in a patch file: the module that DSH loads for it."""
    return BUNDLE + (row.removeprefix(MAIN_ROW).replace("-", "/", 1) if row.startswith(MAIN_ROW) else "/plugin")


@hookimpl(trylast=True)
def load_config(layers: Sequence[Layer]) -> list[Row]:
    points = installed()
    rows: dict[str, Json] = {name: {"id": name, "disabled": name != MAIN_ROW} for name in points}
    for layer in layers:
        for patch in read_patches(layer) if isinstance(layer, Path) else layer:
            _apply(patch, rows)
    if rows[MAIN_ROW].get("disabled") is True:
        return []
    return [_load(row, points) for row in rows.values() if row.get("disabled") is not True]


def _apply(patch: Mapping[str, Any], rows: dict[str, Json]) -> None:
    """As in DSH, an override replaces whole keys, and rows of other plugins are none of our business."""
    name = str(patch.get("id"))
    if "insert" in patch:
        for row in _inserted(patch["insert"]):
            if str(row.get("id")) in rows or str(row.get("name")).partition("/")[0] == BUNDLE:
                rows[str(row.get("id"))] = dict(row)
    elif name in rows:
        if patch.get("name") in (None, rows[name].get("name"), module_name(name)):
            rows[name].update(patch)
        else:
            log.warning('The row "%s" is skipped, as in DSH: its name is not "%s".', name, module_name(name))
    elif get_close_matches(name[:100], rows, n=1, cutoff=0.9):
        log.warning('No row has the id "%s". %s', name, did_you_mean(name, rows))


def _inserted(rows: object) -> Iterator[Mapping[str, Any]]:
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Refusal("invalid_config", 'In a patch file, "insert" must hold a list of rows. Ask the user to fix it.')
    for row in rows:
        if row.get("group") and isinstance(row.get("config"), list):
            off = {"disabled": True} if row.get("disabled") is True else {}
            yield from ({**member, **off} for member in _inserted(row["config"]))
        else:
            yield row


def _load(row: Json, points: Mapping[str, EntryPoint]) -> Row:
    name = str(row.get("id"))
    if name not in points:
        cure = f"Install its package, or correct the id. {did_you_mean(name, points)}"
        return Row(name, fault=Refusal("invalid_config", f'No installed plugin is named "{name}". {cure}'))
    try:
        plugin = points[name].load()
    except Exception as error:
        return Row(name, fault=Refusal("plugin_failed", f'The plugin "{name}" cannot be imported: {error!r}.'))
    try:
        for key in row:
            if key not in _ROW_KEYS:
                raise ValueError(f'Unknown key "{key}" beside "id". Settings go under "config:", indented.')
        if not isinstance(row.get("disabled"), bool | None):
            raise ValueError(f'"disabled" must be true or false, not "{row["disabled"]}".')
        return Row(name, plugin, make_config(plugin, row.get("config")))
    except ValueError as error:
        text = f'The row "{name}" is off because its config is invalid. {error} Ask the user to correct it.'
        return Row(name, plugin, fault=Refusal("invalid_config", text))
