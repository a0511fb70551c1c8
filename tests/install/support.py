"""The working tree as a user would get it, and machines that have only certain programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from session_messaging.errors import Refusal
from session_messaging.testing import Rig, until
from session_messaging.testing.dsh_process import dsh_command
from tests.support import need

ROOT = Path(__file__).parents[2]
#: Outside this virtual environment, so it has none of our packages.
PYTHON = Path(sys._base_executable).resolve()
UV = Path(find_uv_bin())
#: Long enough to download and unpack packages on a busy machine.
BUILD_SECONDS = 200


def run(*command: str | Path, cwd: Path | None = None, **env: str) -> str:
    need(*{"git", "npm"} & {command[0]})
    env = {**os.environ, "PYTHONPATH": "", **env}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_of_tree(folder: Path) -> Path:
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def commit(folder: Path) -> str:
    """Make `folder` a repository, or add to it. Returns its git URL."""
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", "--all", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    run("git", *identity, "commit", "--quiet", "--message", "Test", cwd=folder)
    return f"git+{folder.as_uri()}"


def edit(path: Path, old: str, new: str) -> None:
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def machine(folder: Path, *, system: bool = False, **programs: Path) -> dict[str, str]:
    """The environment of a machine with these programs, and perhaps the `system`'s. There uv fetches no Python."""
    folder.mkdir(parents=True)
    for name, program in programs.items():
        (folder / name).symlink_to(program)
    no_pythons = {"UV_PYTHON_DOWNLOADS": "never", "UV_PYTHON_INSTALL_DIR": str(folder / "none"), "VIRTUAL_ENV": ""}
    return {"PATH": os.pathsep.join([str(folder), *[os.environ["PATH"]] * system]), "PYTHONPATH": "", **no_pythons}


def offline(home: Path, now: bool) -> None:
    """uv reads the `uv.toml` of any folder above the one that it runs in."""
    home.mkdir(exist_ok=True)
    (home / "uv.toml").write_text("offline = true\nno-cache = true\n" * now)


def dsh_plugin(home: Path, *arguments: str | Path) -> str:
    need("pnpm")
    return run(*dsh_command(), "plugin", "--profile", "web", *arguments, DSH_HOME=str(home), DSH_TELEMETRY_DISABLED="1")


def fault(rig: Rig, session: str, tool: str = "session_list") -> str:
    """What the tool refuses with, or nothing."""
    try:
        rig.call(session, tool)
    except Refusal as refusal:
        return str(refusal)
    return ""


def delivers(rig: Rig, sender: str, recipient: str, text: str) -> None:
    until(lambda: not fault(rig, sender), BUILD_SECONDS)
    rig.send(sender, recipient, text)
    until(lambda: text in rig.received(recipient))


def parts(home: Path, name: str) -> list[Path]:
    return sorted((home / "session-messaging" / "python").glob(f"{name}-*"))
