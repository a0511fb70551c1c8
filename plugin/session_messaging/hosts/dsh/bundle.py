"""This installation as a DSH bundle: the JavaScript and its assets, and a note of which Python to start."""

import json
import os
import secrets
import shutil
import sys
from hashlib import blake2b
from pathlib import Path

from session_messaging.config.rows import installed, module_name
from session_messaging.runtime import MAIN_ROW
from session_messaging.store.owner_only import make_private

_PACKAGE = Path(__file__).parents[2]
#: In a wheel the repository's root files lie inside the package.
ASSETS = _PACKAGE / "_assets" if (_PACKAGE / "_assets").is_dir() else _PACKAGE.parents[1]


def bundle_files() -> dict[str, bytes]:
    """The bundle by relative path, laid out as the repository is, which is what `package.json` describes."""
    assets = [ASSETS / "package.json", ASSETS / "patch.yml", ASSETS / "icon.svg", *ASSETS.glob("locale/**/*.json")]
    scripts = [path for suffix in ("js", "json") for path in Path(__file__).parent.rglob(f"*.{suffix}")]
    files = {path.relative_to(ASSETS).as_posix(): path.read_bytes() for path in assets}
    files |= {f"plugin/{path.relative_to(_PACKAGE.parent).as_posix()}": path.read_bytes() for path in scripts}
    package = json.loads(files["package.json"])
    del package["files"]  # Or pnpm would leave the next file out of its copy.
    files["package.json"] = json.dumps(package, indent=2).encode()
    files["installation.json"] = json.dumps({"python": sys.executable}).encode()
    return files


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def make_draft(parent: Path) -> Path:
    """A new folder. Not by `mkdtemp`: on Windows, what an elevated process makes in one stays closed to the user."""
    draft = parent / f".session-messaging-{secrets.token_hex(4)}"
    draft.mkdir(parents=True)
    return draft


def patch_path() -> str:
    """A patch file that loads this installation, for `dsh --patch` or the Python SDK's `patches=`.

    It has a row for every installed plugin; only `session-messaging` is on.
    """
    files, rows = bundle_files(), list(installed())
    digest = blake2b(repr((sorted(files.items()), rows)).encode(), digest_size=8).hexdigest()
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    folder = Path(cache, MAIN_ROW, digest).resolve()
    if not (folder / "rows.yml").exists():
        exports = json.loads(files["package.json"])["exports"]
        modules = {
            row: exports.get(f"./{module_name(row).partition('/')[2]}".rstrip("/"), exports["./plugin"]) for row in rows
        }
        inserted = [{"id": row, "name": (folder / modules[row]).as_uri(), "disabled": row != MAIN_ROW} for row in rows]
        make_private(folder.parent)
        draft = make_draft(folder.parent)
        write_files(draft, files | {"rows.yml": json.dumps([{"insert": inserted}], indent=1).encode()})
        try:
            draft.rename(folder)
        except OSError:
            shutil.rmtree(draft)
            if not (folder / "rows.yml").exists():  # Otherwise another process wrote the same folder first.
                raise
    return str(folder / "rows.yml")
