"""How a DSH profile loads the plugin: from which bundle, under which layers of config, with which Python."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

from session_messaging.cli.trial import trial
from session_messaging.config.patch_files import read_patches
from session_messaging.config.rows import BUNDLE
from session_messaging.errors import Refusal
from session_messaging.hosts.dsh.bundle import bundle_files
from session_messaging.hosts.dsh.installer import profile_folder, read_manifest
from session_messaging.hosts.dsh.private import environment
from session_messaging.hosts.dsh.profile import inserts_main_row
from session_messaging.store import FOLDER
from session_messaging.values import Finding, Json

_PATCH = "cordis.patch.yml"
_ISOLATED = ("-I", "-S", "-X", "utf8")


@frozen
class Setup:
    home: Path
    profile: str
    patches: Sequence[Path]

    @property
    def _folder(self) -> Path:
        return profile_folder(self.home, self.profile)

    @property
    def _bundle(self) -> Path:
        return self._folder / "node_modules" / BUNDLE

    @property
    def _install(self) -> str:
        return f"Run `session-messaging install --profile {self.profile}`"

    @property
    def has_private_plugins(self) -> bool:
        return not self._python() and (self.home / FOLDER / environment.PLUGINS_FILE).exists()

    def check_profile(self) -> Iterator[Finding]:
        manifest, where = read_manifest(self._folder), f"the profile {self.profile} of {self.home}"
        if loading := self._loading_patches():
            yield Finding(True, f"The plugin is loaded by {loading[0]}.")
        elif not manifest or not (self._bundle / "package.json").exists():
            cure = f"{self._install}. If you start DSH with --patch, give that here too."
            yield Finding(False, f"The plugin is not installed in {where}.", cure)
        elif BUNDLE not in manifest["dsh"]["profile"]["bundles"]:
            yield Finding(False, f"The plugin is switched off in {where}.", "Switch it on under Plugins.")
        elif self._python() == sys.executable and any(
            not (self._bundle / name).exists() or (self._bundle / name).read_bytes() != data
            for name, data in bundle_files().items()
        ):
            yield Finding(False, f"The copy in {where} differs from this release.", f"{self._install} again.")
        else:
            yield Finding(True, f"The plugin is installed in {where}.")

    def layers(self) -> list[Path]:
        """In DSH's order. A `--patch` that inserts our rows counts as a bundle: the user's files apply to them too."""
        manifest, loading = read_manifest(self._folder), self._loading_patches()
        files: list[Path] = []
        for name in manifest["dsh"]["profile"]["bundles"] if manifest else ():
            package = self._folder / "node_modules" / str(name)  # DSH's own bundles are not there, and do not name us.
            declared = _read(package / "package.json").get("dsh", {}).get("bundle", {}).get("patch", [])
            files += [package / file for file in ([declared] if isinstance(declared, str) else declared)]
        own = [file for file in (self._folder / _PATCH, self.home / _PATCH) if file.exists()]
        return [*files, *loading, *own, *(patch for patch in self.patches if patch not in loading)]

    def check_child(self) -> Iterator[Finding]:
        """With the Python that the bridge would start, which need not be this one."""
        if python := self._python():
            cure = f"Reinstall the session-messaging package. {self._install} after that."
            yield trial([python, "-P", "-X", "utf8", "-m", "session_messaging.hosts.dsh"], cure)
            return
        root = self.home / FOLDER / environment.FOLDER
        cure = "Start DSH, which builds it and shows any trouble under Plugins"
        if stamps := [
            stamp for stamp in root.glob(f"{environment.CORE}-*/{environment.STAMP}") if stamp.stat().st_size
        ]:
            python = max(stamps, key=lambda stamp: stamp.stat().st_mtime).read_text(encoding="utf-8")
            script = self._bundle / "plugin/session_messaging/hosts/dsh/private/environment.py"
            yield trial([python, *_ISOLATED, str(script), "serve", str(root)], f"Quit DSH and delete {root}. {cure}.")
        else:
            yield Finding(False, "The private Python environment is not built.", f"{cure}. Its logs are in {root}.")

    def _python(self) -> str | None:
        """None if the bundle has a private environment."""
        if self._loading_patches() or not (self._bundle / "package.json").exists():
            return sys.executable
        return _read(self._bundle / "installation.json").get("python")

    def _loading_patches(self) -> list[Path]:
        return [file for file in self.patches if any(map(inserts_main_row, read_patches(file)))]


def _read(path: Path) -> Json:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise Refusal("bad_profile", f"{path} cannot be read ({error}).", "Install its plugin again.") from error
