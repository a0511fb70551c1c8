"""What DSH reads before Python is up must say what Python would."""

import json
from importlib.metadata import version

from session_messaging.config.patch_files import read_patches
from session_messaging.config.rows import MAIN_ROW, installed, module_name
from session_messaging.hosts.dsh import manifest
from session_messaging.hosts.dsh.bundle import ASSETS, bundle_files
from session_messaging.tools import declared_tools

LOCAL = [MAIN_ROW, *(f"{MAIN_ROW}-{name}" for name in ("handoff", "team", "tasks", "coordination"))]


def test_the_manifest_is_current():
    written = {path: path.read_text(encoding="utf-8") for path in manifest.FOLDER.iterdir()}
    assert written == manifest.render(), "run `make manifest`"


def test_the_bundle_has_every_row_with_its_names_and_one_version():
    files, [patch] = bundle_files(), read_patches(ASSETS / "patch.yml")
    package = json.loads(files["package.json"])

    assert {row["id"]: (row["name"], row.get("disabled", False)) for row in patch["insert"]} == {
        row: (module_name(row), row != MAIN_ROW) for row in installed() if row.startswith(MAIN_ROW)
    }
    for target in package["exports"].values():
        assert all(target.removeprefix("./").replace("*", language) in files for language in ("en", "zh"))
    assert package["version"] == version("session-messaging")


def schema_bytes(rows):
    tools = [tool.definition for row in rows for tool in declared_tools(installed()[row].load())]
    return len(json.dumps(tools, ensure_ascii=False, separators=(",", ":")).encode())


def test_tool_schemas_keep_to_their_budget():
    assert 0 < schema_bytes([MAIN_ROW]) <= 2000
    assert schema_bytes(LOCAL) <= 12_000
