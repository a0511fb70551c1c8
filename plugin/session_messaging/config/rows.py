"""The built-in `load_config`: layers of patches become the rows that are on, each with its plugin and config."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from attrs import frozen

from session_messaging.config.patch_files import read_patches
from session_messaging.config.settings import make_config
from session_messaging.errors import Problem, Refusal, did_you_mean
from session_messaging.markers import PROJECT, hookimpl
from session_messaging.store import Store
from session_messaging.values import Json

MAIN_ROW = "session-messaging"
BUNDLE = "dsh-session-messaging-py"
_ROW_KEYS = ("id", "name", "config", "disabled", "inject", "intercept", "isolate", "group")
#: Our optional rows. They judge no mail but their own, and have none while they are broken.
_GUARD_NOTHING = {f"{MAIN_ROW}-{name}" for name in ("handoff", "team", "tasks", "coordination", "nats", "hapi")}

#: A patch file, or the entries that one would hold.
Layer = Path | Sequence[Mapping[str, Any]]

log = logging.getLogger(__name__)


@frozen
class Row:
    """A plugin that is switched on. With a `fault` it is not mounted, and its tools say why."""

    id: str
    plugin: type | None = None
    config: object = None
    fault: Problem | None = None

    @property
    def stops_all(self) -> bool:
        """Messaging without one of its policies would be wider than the user asked for.

        A plugin that has not started cannot show which policies it would register. So it counts as having one,
        unless its class says `guards_messages = False`.
        """
        if not self.fault or self.id in _GUARD_NOTHING:
            return False
        return hasattr(self.plugin, "admit_message") or getattr(self.plugin, "guards_messages", True)


def installed() -> dict[str, EntryPoint]:
    """Every plugin of this environment by row id: the main row, then ours, then other packages'."""
    found = {point.name: point for point in entry_points(group=PROJECT)}
    return {name: found[name] for name in sorted(found, key=lambda name: (not name.startswith(MAIN_ROW), name))}


def with_tables(store: Store) -> dict[str, type]:
    """The plugins that have tables in `store`, by row id, whether they are on or off."""
    return importable({owner for (owner,) in store.all("SELECT owner FROM versions")})


def importable(names: Collection[str] | None = None) -> dict[str, type]:
    """The installed plugins with these row ids, or all of them. One that cannot be imported is left out."""
    plugins = {}
    for name, point in installed().items():
        if names is None or name in names:
            try:
                plugins[name] = point.load()
            except Exception as error:
                log.warning("The plugin %s cannot be imported: %r", name, error)
    return plugins


def module_name(row: str) -> str:
    """The `name` of a row in a patch file: the module that DSH loads for it."""
    return BUNDLE + (row.removeprefix(MAIN_ROW).replace("-", "/", 1) if row.startswith(MAIN_ROW) else "/plugin")


@hookimpl(trylast=True)
def load_config(layers: Sequence[Layer]) -> list[Row]:
    points = installed()
    tree = _Tree(points)
    for layer in layers:
        for patch in read_patches(layer) if isinstance(layer, Path) else layer:
            tree.apply(patch)
    return [_load(row, points) for name, row in tree.ours.items() if tree.is_on(MAIN_ROW) and tree.is_on(name)]


class _Tree:
    """As in DSH, an override replaces whole keys. Of other plugins' rows, only groups around ours matter."""

    def __init__(self, names: Iterable[str]) -> None:
        self.ours: dict[str, Json] = {name: {"id": name, "disabled": name != MAIN_ROW} for name in names}
        self._others: dict[str, Json] = {}
        self._groups: dict[str, tuple[str, ...]] = {}

    def is_on(self, name: str) -> bool:
        around = (self._others.get(group, {}) for group in self._groups.get(name, ()))
        return not any(row.get("disabled") is True for row in (self.ours[name], *around))

    def apply(self, patch: Mapping[str, Any]) -> None:
        name = str(patch.get("id"))
        if "insert" in patch:
            self._insert(patch["insert"], (*self._groups.get(name, ()), name) if "id" in patch else ())
        elif name in self.ours or name in self._others:
            self.ours.get(name, self._others.get(name, {})).update(patch)
        else:
            self._check_stray(patch)

    def _insert(self, rows: object, groups: tuple[str, ...]) -> None:
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise _invalid('"insert" must hold a list of rows.')
        for row in rows:
            name = str(row.get("id"))
            self._groups[name] = groups
            if name in self.ours or str(row.get("name")).partition("/")[0] == BUNDLE:
                self.ours[name] = {key: value for key, value in row.items() if key != "name"}
            else:
                self._others[name] = dict(row)
                if row.get("group") and isinstance(row.get("config"), list):
                    self._insert(row["config"], (*groups, name))

    def _check_stray(self, patch: Mapping[str, Any]) -> None:
        """DSH would skip a row whose id is misspelt, and the limits that it sets would silently not apply."""
        for value in [patch["id"]] if "id" in patch else (*patch, *patch.values()):
            if isinstance(value, str) and (near := get_close_matches(value[:100].lower().strip(), self.ours, 1, 0.9)):
                raise _invalid(f'the row with "{value[:100]}" matches no plugin. Did you mean "- id: {near[0]}"?')


def _invalid(problem: str) -> Refusal:
    return Refusal("invalid_config", f"In a patch file, {problem}", "Correct it.", for_user=True)


def _load(row: Json, points: Mapping[str, EntryPoint]) -> Row:
    name = str(row.get("id"))
    if name not in points:
        cure = f"Install its package, or correct the id. {did_you_mean(name, points)}"
        return Row(name, fault=Refusal("invalid_config", f'No installed plugin is named "{name}".', cure))
    try:
        plugin = points[name].load()
    except Exception as error:
        return Row(
            name,
            fault=Refusal(
                "plugin_failed",
                f'The plugin "{name}" cannot be imported: {error!r}.',
                "Install it again.",
                for_user=True,
            ),
        )
    try:
        for key in row:
            if key not in _ROW_KEYS:
                raise ValueError(f'Unknown key "{key}" beside "id". Settings go under "config:", indented.')
        if row.get("name") not in (None, module_name(name)):
            raise ValueError(f'Its "name" must be "{module_name(name)}", or be left out.')
        if not isinstance(row.get("disabled"), bool | None):
            raise ValueError(f'"disabled" must be true or false, not "{row["disabled"]}".')
        return Row(name, plugin, make_config(plugin, row.get("config")))
    except ValueError as error:
        return Row(
            name,
            plugin,
            fault=Refusal(
                "invalid_config",
                f'The row "{name}" is off because its config is invalid. {error}',
                "Correct it.",
                for_user=True,
            ),
        )
