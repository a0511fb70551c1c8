"""Workspaces in one canonical spelling, and which of them a session may reach."""

import ntpath
import os
import re
from collections.abc import Sequence

from session_messaging.errors import Refusal
from session_messaging.values import Session

#: The folder, at the top of a repository, that holds the worktrees of its sessions.
WORKTREES = ".session-worktrees"
_WORKTREE = re.compile(rf"[\\/]{re.escape(WORKTREES)}[\\/]([\w-]+)(?=[\\/]|$)")
_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
#: `\\?\`, `\\.\` or `\??\`, before a drive or a share.
_BEFORE_DRIVE = re.compile(r"^\\(\\[?.]|\?\?)\\(?=[A-Za-z]:\\)")
_BEFORE_SHARE = re.compile(r"^\\(\\[?.]|\?\?)\\UNC(?=\\)", re.IGNORECASE)


def canonical(path: str, near: str = "") -> str:
    r"""One spelling for `C:\x`, `c:/x/` and a link to either. It always uses forward slashes.

    Links on a network share are followed only if the place `near` is on that share.
    """
    if not path:
        return ""
    if os.name != "nt" and not _WINDOWS.match(path):
        return os.path.realpath(path)
    path = _without_prefix(path)
    if os.name == "nt" and may_look_at(path, near):
        path = _without_prefix(os.path.realpath(path))
    return path.lower().replace("\\", "/")


def may_look_at(path: str, near: str) -> bool:
    r"""Whether a file call may be made on a path that a session at the place `near` wrote.

    Windows connects and signs in to `host` for any call on `\\host\share`, so only the session's own share is allowed.
    """
    if os.name != "nt":
        return True
    path = ntpath.normcase(path)
    if "?" in path:  # No file has it in its name, and it begins the other ways to spell a share.
        return False
    if not path.startswith("\\\\"):
        return True
    own_share, _ = ntpath.splitdrive(ntpath.normcase(near))
    return ntpath.splitdrive(path)[0] == own_share


def _without_prefix(path: str) -> str:
    path = _BEFORE_DRIVE.sub("", ntpath.normpath(path))
    return _BEFORE_SHARE.sub(r"\\", path)


def contains(outer: str, inner: str) -> bool:
    """Whether one canonical path is, or is above, another: `/a` contains `/a/b` but not `/ab`."""
    return inner == outer or (bool(outer) and inner.startswith(outer.rstrip("/") + "/"))


def worktree_name(path: str) -> str:
    """The name of the session's worktree that `path` lies in. Empty if it lies in none."""
    found = _WORKTREE.search(path)
    return found[1] if found else ""


def outside_worktree(path: str) -> str:
    """The same file in the repository's own checkout."""
    return _WORKTREE.sub("", path, count=1)


class Reach:
    """`crossWorkspace`, `scope` and `allowCwds`, as one question."""

    def __init__(self, cross_workspace: bool, scope: str, allow_cwds: Sequence[str]) -> None:
        self._cross_workspace, self._scope = cross_workspace, scope
        self._allowed = [canonical(os.path.expanduser(folder)) for folder in allow_cwds]  # noqa: PTH111
        #: Every workspace may reach every other.
        self.unbounded = cross_workspace and scope == "host" and not self._allowed

    def allows(self, origin: str, place: str) -> bool:
        if self.unbounded or origin == place:
            return True
        related = self._scope == "same-root" and (contains(origin, place) or contains(place, origin))
        return self._cross_workspace and (related or any(contains(folder, place) for folder in self._allowed))

    def check(self, caller: Session, place: str) -> None:
        if not self.allows(caller.place, place):
            setting = "scope and allowCwds" if self._cross_workspace else "crossWorkspace: false"
            raise Refusal(
                "out_of_scope",
                f"That is in another workspace, which the settings ({setting}) put out of reach.",
                "Choose from session_list, or ask the user.",
            )
