"""The bundle as a package manager leaves it, with no note of a Python: the first start builds a private environment."""

import json
import os
import shutil
from pathlib import Path

import pytest

from session_messaging.config.rows import BUNDLE
from session_messaging.hosts.dsh.installer import install
from session_messaging.testing import until
from tests.install.support import BUILD_SECONDS, PYTHON, ROOT, UV, delivers, fault, parts


def unpack_bundle(home: Path) -> None:
    folder = install(home, "web") / "node_modules" / BUNDLE
    shutil.rmtree(folder)
    folder.mkdir()
    for name in ["package.json", *json.loads((ROOT / "package.json").read_bytes())["files"]]:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        elif not name.startswith("!"):
            shutil.copy(ROOT / name, folder)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_first_run_builds_an_environment_and_a_row_adds_to_it(installer, tmp_path, start_dsh):
    home, tools = tmp_path / "家 home", tmp_path / "tools"
    unpack_bundle(home)
    tools.mkdir()
    if installer == "uv":
        shutil.copy(UV, tools)
    rig = start_dsh(home=home, patches=[], env={"PATH": os.pathsep.join([str(PYTHON.parent), str(tools)])})
    a, b = rig.session("a"), rig.session("b")

    delivers(rig, a, b, "你好")
    [core] = parts(home, "core")
    assert next(core.glob("pluggy-*/INSTALLER")).read_text().strip() == installer

    rig.configure({"hapi": {}})
    until(lambda: not fault(rig, a, "list_peers"), BUILD_SECONDS)
    rig.kill()
    rig.start()
    delivers(rig, a, b, "after a kill")
    assert parts(home, "core") == [core]
