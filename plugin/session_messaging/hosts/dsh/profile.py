"""What kind of DSH process this is, and which layers of config apply in it."""

from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from session_messaging.runtime import MAIN_ROW, Layer
from session_messaging.runtime.rows import module_name
from session_messaging.values import Json


@frozen
class Profile:
    #: It can restore a session's preset, as the web app can.
    presets: bool = False
    #: It exits when its own task is done.
    headless: bool = False
    #: The user's own patch files, and the entries given with `--patch`, which come after them.
    files: Sequence[str] = ()
    overlays: Sequence[Json] = ()

    @property
    def overlooked(self) -> list[Path]:
        """Files that DSH applied before `--patch` inserted our rows, so that it skipped what they say of them."""
        inserted = any(row.get("id") == MAIN_ROW for patch in self.overlays for row in patch.get("insert") or ())
        return [Path(file) for file in self.files] if inserted else []

    def layers(self, rows: Sequence[Json]) -> list[Layer]:
        """`rows` are those that DSH has mounted. A row in a user's file must never be silently without effect."""
        mounted = [{**row, "name": module_name(row["id"])} for row in rows]
        on = {row["id"] for row in rows}
        switched = {patch.get("id") for patch in self.overlays if "disabled" in patch}
        return [
            [{"insert": mounted}],
            *(file for file in self.overlooked if file.exists()),
            mounted,
            [{"id": row, "disabled": row not in on} for row in switched],
        ]
