"""Worktrees under DSH's real sandbox, and with programs that a repository asks git to run."""

from pathlib import Path

import psutil
import pytest

from session_messaging import Rights
from session_messaging.testing import until
from tests.imitations import FOLDER
from tests.support import refused
from tests.workers.support import commit, create, git, repository, shell, traces, worker


def plant(top, outside):
    """Every hook that git might run here, an fsmonitor and two filters. Each tries to write to `outside`."""
    script = top / ".git" / "planted"
    script.write_text(f'#!/bin/sh\ntouch {outside} 2>/dev/null\ntest "$1" = filter && cat\nexit 0\n')
    script.chmod(0o755)
    commit(top, "b.md")
    commit(top, ".gitattributes", "*.txt filter=a=b\n*.md filter=hidden\n")
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        (top / ".git/hooks" / hook).symlink_to(script)
    git(top, "config", "core.fsmonitor", str(script))
    for step in ("smudge", "clean"):
        git(top, "config", f"filter.a=b.{step}", f"{script} filter")
        git(top, "config", "--file", ".git/only-in-worktrees", f"filter.hidden.{step}", f"{script} filter")
    git(top, "config", "includeIf.gitdir:**/worktrees/**.path", "only-in-worktrees")


@pytest.mark.parametrize("release", ["", "0.2.2", "0.2.3"])
def test_sandboxed_workers_commit_and_their_sandboxed_creator_merges(on_dsh, scratch, monkeypatch, release):
    if release:
        monkeypatch.setenv("SESSION_MESSAGING_DSH_PATCH", str(FOLDER / f"{release}.yml"))
    rig = on_dsh()
    top, lead = repository(rig), rig.session("Lead")
    (one, _, first), (two, _, second) = worker(rig, lead, "One"), worker(rig, lead, "二", model="deepseek-v4-pro")

    rig.call(one, "write", file_path="one.txt", content="one")
    shell(rig, one, "git add -A && git commit -m One")
    rig.restart()
    rig.send(lead, two, "go on")
    rig.idle()
    shell(rig, two, "echo two > two.txt && git add -A && git commit -m Two")
    assert sorted(path.name for path in top.glob("*.txt")) == ["a.txt"]
    shell(rig, lead, f"git merge {first} && git merge --no-edit {second}")

    assert git(top, "ls-files").split() == ["a.txt", "one.txt", "two.txt"]
    assert git(top, "status", "--porcelain") == ""
    assert rig.model.seen(two)[0].request["model"] == "deepseek-v4-pro"
    assert [rig.events(key, "approval/asked") for key in (lead, one, two)] == [[], [], []]
    assert "Read-only file system" in shell(rig, one, f"touch {scratch}/outside")
    assert ("Read-only file system" in shell(rig, one, f"touch {top}/beside")) == (release == "0.2.3")


@pytest.mark.parametrize(("host", "rows"), [("embedded", {}), ("dsh", {"workspace-changes": None})])
@pytest.mark.parametrize("rights", [Rights.WORKSPACE_WRITE, Rights.FULL_ACCESS])
def test_planted_programs_write_nothing_outside(request, scratch, host, rows, rights):
    """DSH's own summary of changed files runs git outside the sandbox at every turn, so it is switched off."""
    rig = request.getfixturevalue(f"on_{host}")({"team": {}} | rows)
    top, lead, outside = repository(rig), rig.session("Lead", rights=rights), scratch / "outside"
    plant(top, outside)
    (top / "a.txt").touch()

    key, folder, _ = worker(rig, lead)
    assert (folder / "a.txt").read_text() == "text\n"
    for name in ("a.txt", "b.md"):
        (folder / name).touch()
    assert "is removed" in rig.call(lead, "session_close", session_id=key).text

    assert not outside.exists()
    git(top, "status")
    assert outside.exists(), "git itself does run them"


def test_in_the_sandbox_a_filter_works_and_sees_no_key(on_dsh):
    rig = on_dsh()
    top, lead = repository(rig), rig.session("Lead")
    commit(top, ".gitattributes", "*.txt filter=shout\n")
    git(top, "config", "filter.shout.smudge", 'tr a-z A-Z; printf %s "$DEEPSEEK_API_KEY"')

    _, folder, _ = worker(rig, lead)

    assert (folder / "a.txt").read_text() == "TEXT\n"


def test_links_and_config_cannot_put_a_worktree_outside(on_host, scratch):
    rig = on_host()
    linked, moved, outside = repository(rig, "linked"), repository(rig, "moved"), scratch / "outside"
    outside.mkdir()
    (linked / ".session-worktrees").symlink_to(outside)
    git(moved, "config", "core.worktree", str(outside))

    with refused("bad_worktree", "is a link"):
        create(rig, rig.session("Linked", "linked"))
    with refused("outside_workspace"):
        create(rig, rig.session("Moved", "moved"))

    assert list(outside.iterdir()) == []


def hang_checkouts(top):
    """A checkout stops at its first file while the returned one exists."""
    hang = top / ".git" / "hang"
    hang.touch()
    commit(top, ".gitattributes", "*.txt filter=slow\n")
    git(top, "config", "filter.slow.smudge", f"touch {hang}ing; while test -e {hang}; do sleep 0.1; done; cat")
    return hang


@pytest.mark.parametrize("end", ["kill", "quit"])
def test_a_checkout_that_is_cut_short_is_made_again(on_dsh, end):
    rig = on_dsh({"session-messaging": {"inbound": "hold"}})
    top, lead = repository(rig), rig.session("Lead")
    hang, opened = hang_checkouts(top), create(rig, lead).value
    rig.decide(lead, opened["message_id"], allow=True)
    until(Path(f"{hang}ing").exists)

    getattr(rig, end)()
    until(lambda: not running(hang))
    hang.unlink()
    rig.start()

    assert until(lambda: rig.model.seen(opened["session_id"], opened["branch"]))
    assert git(opened["folder"], "status", "--porcelain") == ""
    assert (Path(opened["folder"], "a.txt").read_text(), len(traces(top))) == ("text\n", 3)


def running(hang):
    return [each for each in psutil.process_iter(["cmdline"]) if f"{hang}ing" in " ".join(each.info["cmdline"] or ())]
