"""Build the private environment, and start the child in it. A script: it needs only the standard library.

The environment is a few folders of packages, called parts: the core, each extra, and the user's own plugins. A part
is named after all that went into it, appears by one rename, and never changes. Our own code is not in any of them: it
runs from the bundle.

    environment.py build ROOT PART    prints one JSON line for each thing to say; the last has `python` if it is ready
    environment.py serve ROOT HOME    becomes the child
"""

import json
import os
import secrets
import shutil
import site
import sqlite3
import subprocess
import sys
import sysconfig
import threading
import time
import tomllib
import zipfile
from collections.abc import Callable
from contextlib import closing, suppress
from hashlib import blake2b
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

CORE, PLUGINS = "core", "plugins"
#: Inside the store's folder.
FOLDER, PLUGINS_FILE = "python", "plugins.txt"
#: Inside a part: the Python that last used it, written at each use.
STAMP = "used-by.txt"
STALE_DAYS = 30
INSTALL_SECONDS = 900
PINS = Path(__file__).with_name("constraints.txt")
_DRAFT, _LOCK = "draft-", "lock.db"


class Environment:
    """The parts under `root`, for this bundle and this Python."""

    script = __file__
    core_part, plugins_part = CORE, PLUGINS

    def __init__(self, root: Path) -> None:
        self.root, self.plugins_file = root, root.with_name(PLUGINS_FILE)
        self.bundle = Path(__file__).parents[5]
        self.project = tomllib.loads((self.bundle / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        binaries = sysconfig.get_config_var("EXT_SUFFIX"), sysconfig.get_platform()
        self._inputs = [self.project, PINS.read_bytes(), binaries]
        self._used: dict[str, sqlite3.Connection] = {}
        self._installer: subprocess.Popen[bytes] | None = None

    def folder(self, part: str) -> Path:
        inputs = [*self._inputs, part == PLUGINS and self.plugins_file.read_bytes()]
        return self.root / f"{part}-{blake2b(repr(inputs).encode(), digest_size=6).hexdigest()}"

    def use(self, part: str) -> bool:
        """Make a part importable if it is built, and keep it from being cleared while this process lives."""
        folder = self.folder(part)
        if folder.name not in self._used and folder.exists():
            (folder / STAMP).write_text(sys.executable, encoding="utf-8")
            self._used[folder.name] = _lock(folder, "BEGIN; SELECT * FROM sqlite_master", 5)
            site.addsitedir(str(folder))
        return folder.name in self._used

    def build(self, part: str, say: Callable[..., None]) -> bool:
        """Says what it is doing and, if it fails, why, by keys of `wording.py`."""
        folder, log = self.folder(part), self.root / f"{part}.log"
        if version := _from_store("sqlite_support").unfit_sqlite():
            say("old_sqlite", interpreter=sys.executable, version=version)
            return False
        if folder.exists():
            return True
        say("building")
        _from_store("owner_only").make_private(self.root.parent)
        self.root.mkdir(exist_ok=True)
        with closing(_lock(self.root, "BEGIN EXCLUSIVE", 4 * INSTALL_SECONDS)):
            if folder.exists():  # Another process was building it.
                return True
            self._clear()
            log.write_bytes(b"")
            draft = self.root / f"{_DRAFT}{secrets.token_hex(4)}"
            draft.mkdir()  # Not `mkdtemp`: on Windows, what an elevated process makes in one stays closed to the user.
            try:
                if not (install := self._find_installer(draft, log)):
                    say("no_installer", interpreter=sys.executable)
                elif not self._run([*install, "--target", draft / part, *self._requirements(part, draft)], draft, log):
                    say("no_download", log=str(log))
                else:
                    (draft / part / STAMP).touch()
                    (draft / part).rename(folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        return folder.exists()

    def end_with_input(self) -> None:
        """Whoever asked for the build holds our standard input open, so no download outlives DSH."""
        os.read(0, 1)
        if self._installer:
            self._installer.kill()
        os._exit(1)

    def _find_installer(self, draft: Path, log: Path) -> list[str | Path] | None:
        if uv := shutil.which("uv"):
            return [uv, "pip", "install", "--python", sys.executable]
        python: str | Path = sys.executable
        if not self._run([python, "-E", "-m", "pip", "--version"], draft, log):
            if not find_spec("ensurepip") or not self._run([python, "-I", "-m", "venv", "pip"], draft, log):
                return None
            python = draft / "pip" / ("Scripts" if os.name == "nt" else "bin") / "python"
        return [python, "-E", "-P", "-m", "pip", "install", "--no-input", "--no-user", "--no-compile"]

    def _requirements(self, part: str, draft: Path) -> list[str | Path]:
        """Files go by relative names, because installers split some of their arguments at spaces."""
        pinned: list[str | Path] = ["--constraint", Path(shutil.copy(PINS, draft)).name]
        if part == PLUGINS:
            return [
                *pinned,
                self._write_wheel(draft),
                "--requirement",
                Path(shutil.copy(self.plugins_file, draft)).name,
            ]
        if part == CORE:
            return [*pinned, self._write_wheel(draft), "--only-binary", ":all:"]
        return [*pinned, *self.project["optional-dependencies"][part]]

    def _write_wheel(self, draft: Path) -> str:
        """Our version and entry points without our code, so that no index is asked for a package of our name."""
        project = self.project
        name = f"{project['name'].replace('-', '_')}-{project['version']}"
        metadata = ["Metadata-Version: 2.1", f"Name: {project['name']}", f"Version: {project['version']}"]
        files = {
            "METADATA": [*metadata, *(f"Requires-Dist: {wanted}" for wanted in project["dependencies"])],
            "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
            "entry_points.txt": [
                line
                for group, points in project["entry-points"].items()
                for line in (f"[{group}]", *map(" = ".join, points.items()))
            ],
        }
        files["RECORD"] = [f"{name}.dist-info/{file},," for file in (*files, "RECORD")]
        with zipfile.ZipFile(path := draft / f"{name}-py3-none-any.whl", "w") as wheel:
            for file, lines in files.items():
                wheel.writestr(f"{name}.dist-info/{file}", "\n".join(lines) + "\n")
        return path.name

    def _run(self, command: list[str | Path], draft: Path, log: Path) -> bool:
        """The output goes to a file and not to a model, as it may name a private index."""
        hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        with log.open("ab") as output:
            self._installer = subprocess.Popen(
                command, cwd=draft, stdin=subprocess.DEVNULL, stdout=output, stderr=output, creationflags=hidden
            )
        with suppress(subprocess.TimeoutExpired):
            self._installer.wait(INSTALL_SECONDS)
        self._installer.kill()
        return self._installer.wait() == 0

    def _clear(self) -> None:
        """Delete what interrupted builds left, and parts that no process has open or has used lately."""
        for stamp in self.root.glob(f"*/{STAMP}"):
            with suppress(OSError, sqlite3.OperationalError):
                if stamp.stat().st_mtime < time.time() - STALE_DAYS * 86400:
                    _lock(stamp.parent, "BEGIN EXCLUSIVE", 0).close()
                    stamp.parent.rename(self.root / (_DRAFT + stamp.parent.name))
        for draft in self.root.glob(f"{_DRAFT}*"):
            shutil.rmtree(draft, ignore_errors=True)


def _from_store(name: str) -> ModuleType:
    """A module of the store, loaded alone, because importing its package needs the packages that this builds."""
    spec = spec_from_file_location(name, Path(__file__).parents[3] / "store" / f"{name}.py")
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _lock(folder: Path, statements: str, seconds: float) -> sqlite3.Connection:
    """SQLite's file locks work on every system, can be shared, and end with their process."""
    lock = sqlite3.connect(folder / _LOCK, timeout=seconds, isolation_level=None)
    try:
        lock.executescript(statements)
    except sqlite3.Error:
        lock.close()
        raise
    return lock


def _say(key: str, **values: str) -> None:
    print(json.dumps({"say": key, **values}), flush=True)


def main(mode: str, root: str, argument: str) -> None:
    environment = Environment(Path(root))
    if mode == "serve":
        environment.use(CORE)
        sys.path.insert(0, str(environment.bundle / "plugin"))
        from session_messaging.hosts.dsh.private.service import serve

        serve(Path(argument), environment)
        return
    threading.Thread(target=environment.end_with_input, daemon=True).start()
    try:
        if environment.build(argument, _say):
            print(json.dumps({"python": sys.executable}))
    except (OSError, sqlite3.Error) as error:
        _say("no_space", folder=root, error=str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
