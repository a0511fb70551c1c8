"""Put this installation into a DSH profile, and take it out again, with no pnpm and no download."""

import json
import shutil
from pathlib import Path

from session_messaging.config.rows import BUNDLE
from session_messaging.errors import Refusal
from session_messaging.hosts.dsh.bundle import bundle_files, make_draft, write_files
from session_messaging.values import Json

_BASE = "@deepseek-ai/dsh-base"
#: The bundles that DSH gives a profile when it creates one. Any other name gets the base alone.
_SHIPPED = {
    "acp": [_BASE, "@deepseek-ai/dsh-acp-app"],
    "headless": [_BASE, "@deepseek-ai/dsh-headless"],
    "sdk": [_BASE, "@deepseek-ai/dsh-sdk-app"],
    "sdk-minimal": ["@deepseek-ai/dsh-sdk-minimal"],
    "web": [_BASE, "@deepseek-ai/dsh-web-app"],
}
#: DSH writes these only along with a profile's `package.json`.
_FIRST_FILES = {
    "cordis.patch.yml": b"[]\n",
    "pnpm-workspace.yaml": b"packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n",
}


def profile_folder(home: Path, profile: str) -> Path:
    if profile in ("", ".", "..", "node_modules") or set(profile) & set("/\\:"):
        raise Refusal(
            "bad_profile", f"{json.dumps(profile)} is not a profile's name.", "Give one such as web or desktop."
        )
    return home / "profiles" / profile


def read_manifest(folder: Path) -> Json | None:
    """A profile's `package.json`, which then has `dependencies` and `dsh.profile.bundles`. None if there is none."""
    path = folder / "package.json"
    try:
        manifest: Json = json.loads(path.read_bytes())
        bundles = manifest.setdefault("dsh", {}).setdefault("profile", {}).setdefault("bundles", [])
        if not isinstance(bundles, list) or not isinstance(manifest.setdefault("dependencies", {}), dict):
            raise ValueError("its bundles must be a list, and its dependencies an object")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, AttributeError) as error:
        raise Refusal(
            "bad_profile", f"{path} cannot be read as a profile ({error}).", "Correct or restore it."
        ) from error
    return manifest


def install(home: Path, profile: str) -> Path:
    """Install or upgrade, creating the profile as DSH would. Returns the profile's folder."""
    folder = profile_folder(home, profile)
    manifest, files = read_manifest(folder), bundle_files()
    if manifest is None:
        if profile == "desktop":
            raise Refusal(
                "bad_profile", "Desktop has not made its profile yet.", "Open it once, quit it, and try again."
            )
        write_files(folder, {name: data for name, data in _FIRST_FILES.items() if not (folder / name).exists()})
        shipped = {"profile": {"bundles": [*_SHIPPED.get(profile, [_BASE])]}}
        manifest = {"name": f"dsh-profile-{profile}", "private": True, "dependencies": {}, "dsh": shipped}
    for copy in _copies(folder):
        _replace(copy, files)
    manifest["dependencies"][BUNDLE] = f"file:{BUNDLE}"
    if BUNDLE not in (bundles := manifest["dsh"]["profile"]["bundles"]):
        bundles.append(BUNDLE)
    _write_manifest(folder, manifest)
    return folder


def uninstall(home: Path, profile: str) -> bool:
    """Remove the bundle, however it came. Settings and messages stay. Says whether it was there."""
    folder = profile_folder(home, profile)
    if (manifest := read_manifest(folder)) is None:
        return False
    bundles = manifest["dsh"]["profile"]["bundles"]
    if found := bool(manifest["dependencies"].pop(BUNDLE, None)) or BUNDLE in bundles:
        bundles[:] = [name for name in bundles if name != BUNDLE]
        _write_manifest(folder, manifest)
    for copy in _copies(folder):
        _replace(copy, {})
    return found


def _copies(folder: Path) -> tuple[Path, Path]:
    """DSH loads the second. The first is where pnpm gets it again, whenever it next runs on the profile."""
    return folder / BUNDLE, folder / "node_modules" / BUNDLE


def _replace(folder: Path, files: dict[str, bytes]) -> None:
    """By renaming, because what is there may be a link to the user's checkout, or share its files with pnpm's store."""
    scratch = make_draft(folder.parent)
    try:
        write_files(scratch / "new", files)
        if folder.exists() or folder.is_symlink():
            folder.rename(scratch / "old")
        if files:
            (scratch / "new").rename(folder)
    finally:
        shutil.rmtree(scratch)


def _write_manifest(folder: Path, manifest: Json) -> None:
    draft = folder / "package.json.draft"
    draft.write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    draft.replace(folder / "package.json")
