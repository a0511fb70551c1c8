import subprocess
from pathlib import Path

from session_messaging.testing import until


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, encoding="utf-8")
    return done.stdout.strip()


def commit(folder, name, text="text\n"):
    Path(folder, name).write_text(text)
    git(folder, "add", name)
    git(folder, "commit", "-m", f"Write {name}")


def repository(rig, workspace="main", *, empty=False):
    folder = rig.workspace(workspace)
    git(folder, "init", "--initial-branch=main")
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.com")
    if not empty:
        commit(folder, "a.txt")
    return folder


def create(rig, creator, title="Worker", **more):
    return rig.call(creator, "session_create", **{"title": title, "message": "go", "worktree": True} | more)


def worker(rig, creator, title="Worker", **more):
    """The id, folder and branch of a session that has finished its first turn."""
    opened = create(rig, creator, title, **more).value
    until(lambda: rig.model.seen(opened["session_id"]))
    rig.idle()
    return opened["session_id"], Path(opened["folder"]), opened["branch"]


def traces(folder):
    """Whatever worktrees have added to a repository."""
    branches = [name for name in git(folder, "branch", "--format=%(refname:short)").split() if name != "main"]
    paths = [*folder.glob(".session-worktrees"), *folder.glob(".git/worktrees/*")]
    return [*branches, *paths]


def shell(rig, session, command):
    """What DSH's own `bash` prints, in the session's sandbox."""
    return rig.call(session, "bash", command=command, description="Run a command").text
