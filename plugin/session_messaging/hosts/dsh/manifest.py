"""What the bridge must know before Python is up. `make manifest` writes it afresh."""

import json
from pathlib import Path

import attrs

from session_messaging.config.rows import installed
from session_messaging.config.settings import config_schema
from session_messaging.hosts.dsh import command
from session_messaging.hosts.dsh.wording import WORDING
from session_messaging.runtime import MAIN_ROW
from session_messaging.tools import declared_tools
from session_messaging.values import Json

FOLDER = Path(__file__).parent / "bridge" / "generated"


def render() -> dict[Path, str]:
    """One file for the bridge itself, and one for each of our rows."""
    wording = {key: attrs.asdict(text) for key, text in WORDING.items()}
    parts: dict[str, Json] = {}
    for row, point in installed().items():
        if point.dist and point.dist.name == MAIN_ROW:
            plugin = point.load()
            parts[row] = {
                "tools": [tool.definition for tool in declared_tools(plugin)],
                "config": config_schema(plugin),
            }
    parts["bridge"] = {"plugin": MAIN_ROW, "rows": list(parts), "command": command.DEFINITION, "wording": wording}
    return {
        FOLDER / f"{name}.json": json.dumps(part, ensure_ascii=False, indent=1) + "\n" for name, part in parts.items()
    }


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text, encoding="utf-8", newline="\n")
