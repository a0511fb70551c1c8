"""The Python package, installed outside the checkout."""

import shutil
from pathlib import Path

import pytest

from tests.install.support import PYTHON, UV, commit, copy_of_tree, run


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_both_demos_and_the_doctor_run(tmp_path: Path, source: str) -> None:
    tree, venv = copy_of_tree(tmp_path / "tree"), tmp_path / "venv"
    if source == "wheel":
        run(UV, "build", "--out-dir", tmp_path, "--python", PYTHON, tree)
    address = next(tmp_path.glob("*.whl")).as_uri() if source == "wheel" else commit(tree)
    run(UV, "venv", "--python", PYTHON, venv)
    run(UV, "pip", "install", "--python", venv, f"session-messaging[dsh] @ {address}", cwd=tmp_path)
    shutil.rmtree(tree)

    def command(*arguments: str) -> str:
        home = {"DSH_HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        return run(venv / "bin/session-messaging", *arguments, cwd=tmp_path, **home)

    for options, host in (([], "real DeepSeek Harness"), (["--embedded"], "this Python process")):
        transcript = command("demo", *options)
        for phrase in (host, "The model is scripted", "reads a message from 修复登录超时", "changelog line is drafted"):
            assert phrase in transcript
    assert f"starts with {venv}" in command("doctor", "--patch", command("patch").strip())
