"""The settings that point the test kit at another DSH."""

import json
import sys
from pathlib import Path

import pytest

from session_messaging.errors import Refusal
from session_messaging.testing.dsh_process import dsh_command


def test_the_dsh_command_can_be_chosen(monkeypatch):
    monkeypatch.setenv("SESSION_MESSAGING_DSH", f'"{sys.executable}" "my dsh/#1.js" --fast')
    assert dsh_command() == [sys.executable, "my dsh/#1.js", "--fast"]
    monkeypatch.setenv("SESSION_MESSAGING_DSH", "./missing-dsh")
    with pytest.raises(Refusal, match="not a program"):
        dsh_command()


def test_the_chosen_patch_comes_before_all_others(start_dsh, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("first.mjs").write_text("export function apply() { globalThis.firstPatch = true }")
    row = {"id": "first", "name": (tmp_path / "first.mjs").as_uri()}
    Path("first.yml").write_text(json.dumps([{"insert": [row]}]))
    monkeypatch.setenv("SESSION_MESSAGING_DSH_PATCH", "first.yml")
    rig = start_dsh()
    assert rig.js("return globalThis.firstPatch")
    patches = [word for word in rig.dsh.process.args if word.startswith("--patch=")]
    assert patches[0] == f"--patch={tmp_path / 'first.yml'}"
    assert rig.session("Works")
