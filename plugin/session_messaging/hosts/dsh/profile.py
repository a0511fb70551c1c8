"""What kind of DSH process this is, and which layers of config apply in it."""

from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from session_messaging.config.patch_files import read_patches
from session_messaging.config.rows import installed, module_name
from session_messaging.errors import Refusal
from session_messaging.runtime import MAIN_ROW, Layer
from session_messaging.values import Json


@frozen
class Profile:
    #: It can restore a session's preset, as the web app can.
    presets: bool = False
    #: It exits when its own task is done.
    headless: bool = False
    #: It applies edits of its patch files while it runs.
    reloads: bool = True
    #: When it started.
    started: float = 0
    #: The user's own patch files.
    files: Sequence[str] = ()
    #: What `--patch` adds after them. A release gives either the entries, or the files, which it then reloads.
    overlays: Sequence[Json] = ()
    overlay_files: Sequence[str] = ()

    @property
    def watched_files(self) -> list[Path]:
        return [Path(file) for file in (*self.files, *self.overlay_files)]

    def require_own_config(self, row: str) -> None:
        """Raise `Refusal` if a later file than the profile's own gives `row` its config."""
        later = {
            file: read_patches(Path(file)) for file in (*self.files[1:], *self.overlay_files) if Path(file).exists()
        }
        for file, patches in (later | {"--patch": list(self.overlays)}).items():
            if any(patch.get("id") == row and "config" in patch for patch in patches):
                cause = f"These settings come from {file}, which outranks this form."
                zh = f"这些设置来自 {file}，它的优先级高于本表单。请直接修改那个文件。"
                raise Refusal("outranked", cause, "Edit that file.", zh=zh)

    def layers(self, rows: Sequence[Json]) -> list[Layer]:
        """`rows` are those that DSH has mounted, and have the last word unless they are out of date.

        The files are read here as well, so that nothing in them is silently without effect: DSH ignores an edit that
        it cannot parse, applies them before `--patch` has inserted our rows, and in some profiles never reloads.
        """
        overlays = list(self.overlays)
        for file in filter(Path.exists, map(Path, self.overlay_files)):
            try:
                overlays += read_patches(file)
            except Refusal:
                return [file]  # Loading it gives the same refusal, which then stops messaging.
        mounted = [{**row, "name": module_name(row["id"])} for row in rows]
        files, on = list(filter(Path.exists, map(Path, self.files))), {row["id"] for row in rows}
        switched = on | installed().keys()
        overlaid = any(map(inserts_main_row, overlays))
        if overlaid or (not self.reloads and any(file.stat().st_mtime > self.started for file in files)):
            switched &= {patch.get("id") for patch in overlays if "disabled" in patch}
            if not overlaid:
                configured = {patch.get("id") for patch in overlays if "config" in patch}
                rows = [row for row in rows if row["id"] in configured]
        return [[{"insert": mounted}], *files, [*rows, *({"id": row, "disabled": row not in on} for row in switched)]]


def inserts_main_row(patch: Json) -> bool:
    rows = patch.get("insert")
    return isinstance(rows, list) and any(isinstance(row, dict) and row.get("id") == MAIN_ROW for row in rows)
