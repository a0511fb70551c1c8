"""`session-messaging install` and `uninstall`."""

import json
from pathlib import Path

import pytest

from session_messaging.testing.dsh_process import dsh_command
from session_messaging.testing.fixtures import Start
from tests.cli.support import cli
from tests.install.support import delivers, dsh_plugin, fault, machine, parts, run


def files(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_install_upgrade_a_later_pnpm_run_and_uninstall(tmp_path: Path, start_dsh: Start) -> None:
    home, other = tmp_path / "home", tmp_path / "other"
    profile = home / "profiles/web"
    cli("install", "--home", home)
    (profile / "cordis.patch.yml").write_text(mine := "- {id: session-messaging, config: {maxHops: 3}} # mine")
    before = files(home)
    (profile / "node_modules/dsh-session-messaging-py/of-an-older-release.js").touch()
    cli("install", "--home", home)
    assert files(home) == before

    other.mkdir()
    (other / "package.json").write_text('{"name": "other", "version": "1.0.0"}')
    dsh_plugin(home, "add", other)
    env = {"PATH": machine(tmp_path / "bin")["PATH"]}
    rig = start_dsh(home=home, patches=[], env=env)
    a, b = rig.session("a"), rig.session("b")
    delivers(rig, a, b, "hello")
    assert not parts(home, "core")

    rig.quit()
    assert "Removed" in cli("uninstall", "--home", home).output
    assert "not installed" in cli("uninstall", "--home", home).output
    assert list(json.loads((profile / "package.json").read_text())["dependencies"]) == ["other"]
    assert (profile / "cordis.patch.yml").read_text() == mine and not list(profile.rglob("installation.json"))
    dsh_plugin(home, "remove", "other")
    rig.start()
    assert fault(rig, a) and "hello" in cli("log", "--home", home).output


@pytest.mark.parametrize("profile", ["web", "sdk", "sdk-minimal", "headless", "acp", "mine"])
def test_a_new_profile_is_the_one_that_dsh_would_make(tmp_path: Path, profile: str) -> None:
    run(*dsh_command(), "plugin", "--profile", profile, "version-exemptions", DSH_HOME=str(tmp_path / "theirs"))
    for command in ("install", "uninstall"):
        cli(command, "--home", tmp_path / "ours", "--profile", profile)
    ours, theirs = (tmp_path / home / "profiles" / profile for home in ("ours", "theirs"))
    for name in ("package.json", "pnpm-workspace.yaml"):
        assert (ours / name).read_text() == (theirs / name).read_text()


def test_a_linked_checkout_is_unlinked_and_never_changed(tmp_path: Path) -> None:
    home, checkout = tmp_path / "home", tmp_path / "checkout"
    link = home / "profiles/web/node_modules/dsh-session-messaging-py"
    checkout.mkdir()
    (checkout / "package.json").write_text("mine")
    for command in ("uninstall", "install"):
        cli("install", "--home", home)
        cli("uninstall", "--home", home)
        link.symlink_to(checkout)
        cli(command, "--home", home)
        assert not link.is_symlink() and files(checkout) == {checkout / "package.json": b"mine"}


def test_bad_profiles_are_refused_and_nothing_changes(tmp_path: Path) -> None:
    (broken := tmp_path / "profiles/web/package.json").parent.mkdir(parents=True)
    for text in ("{", "[]", '{"dsh": {"profile": {"bundles": 1}}}'):
        broken.write_text(text)
        assert "Correct or restore it" in cli("install", "--home", tmp_path, status=1).output
    assert "not a profile's name" in cli("install", "--home", tmp_path, "--profile", "../x", status=1).output
    assert "Open it once" in cli("install", "--home", tmp_path, "--profile", "desktop", status=1).output
    assert list(files(tmp_path)) == [broken]
    assert "Check its permissions" in cli("install", "--home", broken / "home", status=1).output
