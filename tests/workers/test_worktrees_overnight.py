"""A team with nobody watching, on real DSH with its sandbox and git, and with the unruly scripted model."""

import re
import sqlite3
import threading
from contextlib import closing

import pytest

from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from session_messaging.testing import Call, Outage, until
from session_messaging.testing.reading import Peer
from session_messaging.testing.unruly import Plan, Unruly, Wait
from tests.workers.support import git, repository

#: DSH's own summary of changed files runs git outside the sandbox, with or without this plugin.
ROWS = {"tasks": {}, "workspace-changes": None}
PARTS = ("parser", "lexer", "printer")


def shell(command):
    return Call("bash", command=command, description="Run a command")


def lead(found, notes):
    workers = []
    for part in PARTS:
        terms = {"to": None, "worktree": True, "wake": "all", "minutes": 30}
        receipt = yield Call("session_task", title=f"The {part}", message=f"Write the {part}.", **terms)
        task, session, branch = re.search(r"(t\d+) .* new session is (\S+)\. .* branch (\S+)\.", receipt).groups()
        workers.append((task, Peer(session, "", session), branch))
    for task, peer, _ in reversed(workers):
        while "Committed" not in (news := (yield Wait(peer)).body):
            if "past its deadline" in news:
                yield Call("session_cancel", task_id=task)
                yield Call("session_retry", task_id=task, to=None)
    output = yield shell(f"git merge --no-edit {' '.join(branch for _, _, branch in workers)} && echo MERGED")
    return "All is merged." if "MERGED" in output else output


def worker(found, notes):
    yield shell(f"echo {found[1]} > {found[1]}.txt")
    yield shell(f"git add {found[1]}.txt; git commit -m 'Write the {found[1]}'")
    return "Committed."


class Night:
    """The unruly model, behind a fault for each worker."""

    def __init__(self, seed):
        self.model = Unruly(seed, [Plan("Split the change", lead), Plan(rf"Write the ({'|'.join(PARTS)})", worker)])
        self.parts, self.faults = {}, set()
        self.killed, self.cancelled = threading.Event(), threading.Event()

    def __call__(self, step):
        if found := re.search(r"\nWrite the (\w+)\.\n", step.text):
            self.parts[step.session] = found[1]
        part = self.parts.get(step.session)
        if part == "parser" and step.result is not None and not self.killed.is_set():
            self.hang("mid-work", self.killed)
        if part == "lexer" and "outage" not in self.faults:
            self.faults.add("outage")
            raise Outage(402)
        if part == "lexer" and not self.killed.is_set():
            self.hang("retrying", self.killed)
        if part == "printer" and not self.cancelled.is_set():
            self.hang("hung", self.cancelled)
        if step.result and step.result.startswith("Cancelled"):
            self.cancelled.set()
        return self.model(step)

    def hang(self, fault, over):
        """DSH has given up on this request by the time that it ends."""
        self.faults.add(fault)
        over.wait(240)
        raise Outage(None)


def plant(repo, outside):
    """Hooks and a filter that note that they ran, and try to write outside the workspace."""
    script = repo / ".git/planted"
    script.write_text(
        f"#!/bin/sh\ntouch {repo}/.git/ran-$1 {outside}/escaped 2>/dev/null\n[ $1 = hook ] || cat\nexit 0\n"
    )
    script.chmod(0o755)
    for name in ("post-checkout", "pre-commit", "post-merge", "reference-transaction"):
        (hook := repo / ".git/hooks" / name).write_text(f"#!/bin/sh\nexec {script} hook\n")
        hook.chmod(0o755)
    for side in ("smudge", "clean"):
        git(repo, "config", f"filter.planted.{side}", f"{script} {side}")
    (repo / ".git/info/attributes").write_text("*.txt filter=planted\n")


def is_at_rest(rig, session):
    """A scripted model cannot take back a step that a kill loses."""
    due = "SELECT 1 FROM messages WHERE recipient = ?1 AND settled IS NULL AND delivery != 'context'"
    return rig.query(
        f"SELECT 1 FROM sessions WHERE id = ?1 AND status = 'idle' AND cause = '' AND NOT EXISTS ({due})", session
    )


@pytest.mark.parametrize("seed", [1])
def test_three_branches_are_merged_through_a_kill_an_outage_and_a_hung_worker(on_dsh, scratch, seed):
    rig, night = on_dsh(ROWS), Night(seed)
    repo, outside = repository(rig), scratch / "outside"
    outside.mkdir()
    session = rig.session("Lead")
    plant(repo, outside)
    rig.model.script = night

    rig.prompt(session, "Split the change among three new sessions, and merge it.")
    until(lambda: night.faults >= {"mid-work", "outage", "hung"}, 120)
    until(lambda: is_at_rest(rig, session), 120)
    rig.kill()
    night.killed.set()
    with closing(sqlite3.connect(rig.home / FOLDER / FILE, timeout=30)) as store, store:  # DSH's clock cannot be moved.
        store.execute("UPDATE tasks SET sent = sent - 1800 WHERE id = 't3'")
    rig.start()

    try:
        until(lambda: any("All is merged." in entry.text for entry in rig.history(session)), 180)
    except TimeoutError:
        pytest.fail(night.model.transcript())
    assert sorted(git(repo, "ls-tree", "--name-only", "main").split()) == sorted(
        ["a.txt", *(f"{p}.txt" for p in PARTS)]
    )
    assert night.cancelled.is_set()
    assert rig.query("SELECT 1 FROM messages WHERE outcome = 'held'") == []
    assert all(not rig.events(each, "approval/asked") for each in (session, *night.parts))
    assert {path.name for path in repo.glob(".git/ran-*")} == {"ran-hook", "ran-smudge", "ran-clean"}
    assert list(outside.iterdir()) == []
