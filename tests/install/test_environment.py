"""The script that builds the private environment, run as the bridge runs it."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from session_messaging.hosts.dsh.private import environment
from session_messaging.testing import until
from tests.install.support import PYTHON, ROOT, UV, machine, run
from tests.support import gone

#: An installer that has written half of a package, and hangs.
STUCK = f"""#!{PYTHON}
import pathlib, sys, time
target = pathlib.Path(sys.argv[sys.argv.index("--target") + 1])
(target / "half").mkdir(parents=True)
time.sleep(300)
"""


class Builds:
    def __init__(self, folder: Path, running: ExitStack) -> None:
        self.root, self._running = folder / "home" / "session-messaging" / "python", running
        self.with_uv = machine(folder / "bin", uv=UV)

    def start(self, env: dict[str, str], python: Path = PYTHON) -> subprocess.Popen[bytes]:
        command = [python, "-I", "-S", environment.__file__, "build", self.root, "core"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return self._running.enter_context(subprocess.Popen(command, env=os.environ | env, **pipes))

    def said(self, build: subprocess.Popen[bytes]) -> list[str]:
        return [json.loads(line).get("say", "ready") for line in build.stdout]

    def folders(self) -> list[str]:
        return sorted(path.name for path in self.root.iterdir() if path.is_dir())


@pytest.fixture
def builds(tmp_path: Path) -> Iterator[Builds]:
    with ExitStack() as running:
        yield Builds(tmp_path, running)


def test_two_builds_wait_for_an_interrupted_one_and_make_one_environment(builds: Builds, tmp_path: Path) -> None:
    (stuck := tmp_path / "stuck").write_text(STUCK)
    stuck.chmod(0o755)
    first = builds.start(machine(tmp_path / "slow", uv=stuck))
    until(lambda: list(builds.root.glob("*/core/half")))
    [installer] = psutil.Process(first.pid).children()
    others = [builds.start(builds.with_uv) for _ in range(2)]
    assert [json.loads(build.stdout.readline()) for build in others] == [{"say": "building"}] * 2

    first.stdin.close()  # As when DSH is killed.
    until(lambda: gone(installer))
    assert [builds.said(build) for build in others] == [["ready"]] * 2
    [core] = builds.folders()
    assert (builds.root / core / "pluggy").is_dir() and not (builds.root / core / "half").exists()
    assert builds.said(builds.start(builds.with_uv | {"UV_OFFLINE": "1", "UV_NO_CACHE": "1"})) == ["ready"]


def test_a_build_clears_only_parts_that_are_old_and_not_in_use(builds: Builds) -> None:
    for name, days in {"core-recent": 29, "core-old": 31, "core-running": 31}.items():
        (builds.root / name).mkdir(parents=True)
        (builds.root / name / environment.STAMP).touch()
        if name == "core-running":
            user = environment.Environment(builds.root)
            user.folder = lambda part: builds.root / "core-running"
            assert user.use("core")
            sys.path.remove(str(builds.root / name))
        os.utime(builds.root / name / environment.STAMP, (time.time() - days * 86400,) * 2)
    assert builds.said(builds.start(builds.with_uv)) == ["building", "ready"]
    assert builds.folders()[1:] == ["core-recent", "core-running"]


def test_a_python_without_pip_borrows_one_and_no_index_is_a_failed_download(builds: Builds, tmp_path: Path) -> None:
    run(PYTHON, "-m", "venv", "--without-pip", tmp_path / "bare")
    env = machine(tmp_path / "nothing") | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
    python = tmp_path / "bare" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    assert builds.said(builds.start(env, python)) == ["building", "no_download"]
    assert "ERROR" in (builds.root / "core.log").read_text()
    assert builds.folders() == []


def test_a_folder_that_cannot_be_written_is_named(builds: Builds) -> None:
    builds.root.parent.mkdir(parents=True)
    builds.root.touch()
    assert builds.said(builds.start(builds.with_uv)) == ["building", "no_space"]


def test_a_python_with_an_old_sqlite_says_so_even_if_another_has_built_the_packages(
    builds: Builds, monkeypatch
) -> None:
    built, said = environment.Environment(builds.root), []
    built.folder("core").mkdir(parents=True)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    assert not built.build("core", lambda key, **values: said.append({"say": key, **values}))
    assert said == [{"say": "old_sqlite", "interpreter": sys.executable, "version": "3.34.1"}]


def resolved(*options: str) -> list[str]:
    pinned = ["--no-header", "--no-annotate", "--constraint", environment.PINS]
    return run(UV, "pip", "compile", ROOT / "pyproject.toml", *options, *pinned).splitlines()


def test_the_pins_are_exactly_what_the_core_and_the_rows_extras_need_on_every_python() -> None:
    project = environment.Environment(Path("unused")).project
    rows = project["entry-points"]["session_messaging"]
    extras = [f"--extra={name}" for name in project["optional-dependencies"] if f"session-messaging-{name}" in rows]
    pins = [line for line in environment.PINS.read_text().splitlines() if not line.startswith("#")]
    assert resolved(*extras, "--universal", "--python-version=3.11") == pins


@pytest.mark.parametrize(("version", "system"), [("3.11", "linux"), ("3.12", "windows"), ("3.13", "macos")])
def test_the_core_needs_no_compiler(version: str, system: str) -> None:
    wheels = resolved(f"--python-version={version}", f"--python-platform={system}", "--only-binary=:all:")
    assert wheels and set(wheels) <= set(environment.PINS.read_text().split())
