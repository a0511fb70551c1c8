"""What is done in a repository to plan, make and remove a session's worktree. Only git writes there."""

import os
import re
from pathlib import Path

from attrs import evolve, field, frozen

from session_messaging.errors import Refusal
from session_messaging.messaging.directory import fold
from session_messaging.messaging.git import CHECKOUT_SECONDS, Git, failure
from session_messaging.messaging.places import WORKTREES, canonical, contains, outside_worktree
from session_messaging.ports import Host
from session_messaging.values import Rights, Session, SessionId

_NAME_LENGTH, _ID_LENGTH = 24, 6
#: A patch that hides the folder of worktrees from `git status`. Git applies no patch through a link.
_IGNORE_ALL = f"--- /dev/null\n+++ b/{WORKTREES}/.gitignore\n@@ -0,0 +1 @@\n+*\n"
#: It does not look inside submodules, which have config of their own.
_STATUS = ("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")


@frozen
class Worktree:
    """A session's own checkout and branch. They exist once it is `ready`."""

    session: SessionId
    host: str
    workspace: str
    #: What git runs with.
    rights: Rights = field(converter=Rights)
    #: The checkout whose last commit it starts from.
    source: str
    #: The repository's `.git`, which a commit writes to.
    git_folder: str
    folder: str
    branch: str
    #: `source` had uncommitted changes, which are not in it.
    lacks_changes: bool = field(converter=bool)
    #: The commit that it starts from. Empty until git begins to make it.
    base: str = ""
    ready: bool = field(default=False, converter=bool)
    #: The message that it was made for.
    first_message: str = ""


async def plan_worktree(host: Host, session: Session, folder: str) -> Worktree:
    """A worktree for `session`, of the repository that `folder` is in. Nothing is written."""
    if session.rights == Rights.READ_ONLY:
        raise Refusal("read_only", "A read-only session can neither make nor use a worktree.", "Leave out worktree.")
    is_free = session.rights == Rights.FULL_ACCESS
    reader = Git(host, session.workspace, Rights.FULL_ACCESS if is_free else Rights.READ_ONLY)
    source, git_folder = await _find_repository(reader, folder)
    await _last_commit(reader, source)
    words = "-".join(re.findall(r"\w+", fold(session.title)))[:_NAME_LENGTH].rstrip("-")
    name = f"{words or 'session'}-{session.id[-_ID_LENGTH:]}"
    return Worktree(
        session.id,
        session.host,
        session.workspace,
        Rights.FULL_ACCESS if is_free else Rights.WORKSPACE_WRITE,
        source,
        git_folder,
        str(Path(outside_worktree(source), WORKTREES, name)),
        name,
        bool(await reader.run(source, *_STATUS)),
    )


class Checkout:
    """One worktree on disk. Its caller runs one of these at a time for each repository."""

    def __init__(self, host: Host, worktree: Worktree) -> None:
        self._worktree, self._git = worktree, Git(host, worktree.workspace, worktree.rights)
        self._folder, self._ref = worktree.folder, f"refs/heads/{worktree.branch}"
        self._shared_folder = Path(worktree.folder).parent
        self._top = str(self._shared_folder.parent)

    async def start(self) -> Worktree:
        """The worktree with the commit that it would start from now. Its name must be free."""
        worktree, source = self._worktree, self._worktree.source
        if await _find_repository(self._git, source) != (source, worktree.git_folder):
            raise Refusal("no_repository", f"The repository in {source} has moved.", "Try again.")
        if os.path.realpath(self._shared_folder) != str(self._shared_folder):
            raise Refusal("bad_worktree", f"{self._shared_folder} is a link.", "Remove it, then try again.")
        branch = await self._git.attempt(source, "show-ref", "--verify", "--quiet", self._ref)
        if branch.code == 0 or os.path.lexists(self._folder):
            raise Refusal("name_in_use", f"A branch or a folder is already called {worktree.branch}.", "Try again.")
        base = await _last_commit(self._git, source)
        return evolve(worktree, base=base, lacks_changes=bool(await self._git.run(source, *_STATUS)))

    async def make(self) -> None:
        """Files are checked out in a step of their own, because the new worktree may have config of its own."""
        git, worktree = self._git, self._worktree
        if not os.path.lexists(self._shared_folder / ".gitignore"):
            await git.run(self._top, "apply", stdin=_IGNORE_ALL)
        add = ("worktree", "add", "--no-checkout", "-b", worktree.branch, self._folder, worktree.base)
        await git.run(worktree.source, *add)
        reset = ("reset", "--hard", "--quiet", "--no-recurse-submodules")
        await git.run(self._folder, f"--work-tree={self._folder}", *reset, seconds=CHECKOUT_SECONDS)

    async def undo(self) -> None:
        """Take away whatever part `make` got to. The branch goes only if it has not moved."""
        remove = ("worktree", "remove", "--force", "--force", self._folder)
        await self._git.attempt(self._top, *remove, seconds=CHECKOUT_SECONDS)
        await self._git.attempt(self._top, "update-ref", "--no-deref", "-d", self._ref, self._worktree.base)
        await self._remove_shared_folder()

    async def work_left(self) -> str:
        """What would be lost with the worktree, in words. Empty if nothing would."""
        tips, changes = [self._ref], []
        if os.path.lexists(self._folder):
            changes = (await self._git.run(self._folder, *_STATUS, "--ignored")).splitlines()
            tips.append(await _last_commit(self._git, self._folder))
        if any(not line.startswith("!!") for line in changes):
            return "uncommitted changes"
        if await self._git.run(self._merged_in, "rev-list", "-1", "--ignore-missing", *tips, "--not", "HEAD", "--"):
            return "commits that are not merged"
        return "files that git ignores" if changes else ""

    async def remove(self) -> None:
        """Nothing is forced, so git refuses if there is work after all."""
        inside = self._folder if os.path.lexists(self._folder) else ""
        remove = ("worktree", "remove", self._folder)
        removed = await self._git.attempt(self._top, *remove, seconds=CHECKOUT_SECONDS, also_reads=inside)
        if os.path.lexists(self._folder):
            raise failure(removed)
        await self._git.attempt(self._merged_in, "branch", "--delete", self._worktree.branch)
        await self._remove_shared_folder()

    @property
    def _merged_in(self) -> str:
        """Its source may have been another session's worktree, which is gone."""
        return self._worktree.source if Path(self._worktree.source).is_dir() else self._top

    async def _remove_shared_folder(self) -> None:
        if [path.name for path in self._shared_folder.glob("*")] == [".gitignore"]:
            await self._git.attempt(self._top, "apply", "--reverse", stdin=_IGNORE_ALL)


async def _find_repository(git: Git, folder: str) -> tuple[str, str]:
    """The top of the checkout that `folder` is in, and the repository's `.git`."""
    found = await git.attempt(folder, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    if "not a git repository" in found.stderr:
        cure = "Give the repository's folder as workspace, or leave out worktree."
        raise Refusal("no_repository", f"{folder} is not in a git repository.", cure)
    if found.code:
        raise failure(found)
    paths = found.stdout.removesuffix("\n").split("\n")
    if len(paths) != 2:
        raise Refusal("git_failed", "A worktree needs git 2.31 or newer, and a path with no line break in it.")
    top, git_folder = paths
    place = canonical(git.workspace)
    written = (top, outside_worktree(top), git_folder)
    if git.rights != Rights.FULL_ACCESS and not all(contains(place, canonical(path, place)) for path in written):
        cause = f"The repository ({git_folder}) is not inside the workspace, so the new session could not commit."
        raise Refusal("outside_workspace", cause, "Leave out worktree, or ask the user to open the repository itself.")
    return os.path.realpath(top), os.path.realpath(git_folder)


async def _last_commit(git: Git, folder: str) -> str:
    found = await git.attempt(folder, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
    if found.code:
        raise Refusal("no_commit", f"{folder} has no commit for a worktree to start from.", "Commit first.")
    return found.stdout.strip()
