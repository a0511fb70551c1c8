"""Paths and topics as keys. Two resources overlap exactly when one's key starts with the other's."""

import json
import os
import re
from pathlib import Path
from typing import Self

from attrs import field, frozen

from session_messaging.api import (
    Messaging,
    Refusal,
    Rights,
    Session,
    canonical,
    contains,
    fold,
    may_look_at,
    outside_worktree,
    quote,
    split_list,
    worktree_name,
)

MAX_DEPTH = 100
_QUOTES = "\"'`“”"
#: After a file's name: `:10`, `:10-20`, `:10:4`, `#L10-L20` or ` (lines 10-20)`.
_LINES = re.compile(r"(?:[:：]L?\d+(?:[-–:]L?\d+)?|#L\d+(?:-L?\d+)?| \(lines? \d+(?:[-–]\d+)?\))$")
#: Starts the key of a path in a worktree, so that no claim on a folder around the worktree covers it.
_IN_WORKTREE = "worktree:"
#: SQL for a `key` column, with `Resource.bounds` as its parameters.
WITHIN = "(key >= :key AND key < :beyond)"
OVERLAPS = f"(key IN (SELECT value FROM json_each(:above)) OR {WITHIN})"


@frozen
class Resource:
    key: str
    #: As its session would write it: a path is relative to the workspace if it lies there.
    name: str
    topic: bool = field(default=False, converter=bool)

    @classmethod
    def of_path(cls, session: Session, text: str) -> Self:
        """The file or folder that the host's own tools would reach by `text`, whether or not it exists."""
        if "\0" in text or text.replace(os.sep, "/").count("/") > MAX_DEPTH:
            raise Refusal("bad_path", f"A path has no NUL character and at most {MAX_DEPTH} slashes.", "Correct it.")
        path = canonical(str(Path(session.cwd or session.workspace, text)), session.place)
        key = path.rstrip("/") + "/"
        return cls(_IN_WORKTREE + key if worktree_name(path) else key, _name(session, path))

    @classmethod
    def of_claim(cls, session: Session, text: str, messaging: Messaging) -> Self:
        """The path that a model means, despite quotes or line numbers. One that exists is taken as it is."""
        if _exists(session, text, messaging):
            return cls.of_path(session, text)
        pieces = split_list(text)
        words = text.split()
        if len(pieces) == 1 and sum(_exists(session, word, messaging) for word in words) > 1:
            pieces = words
        if len(pieces) > 1:
            raise Refusal(
                "ambiguous",
                f"{quote(text)} could be one path, or {len(pieces)} of them.",
                "Give each in a call of its own, or give their folder.",
            )
        path = "".join(pieces).removeprefix('["').removesuffix('"]').strip(_QUOTES)
        return cls.of_path(session, _LINES.sub("", path).strip(_QUOTES) or text)

    @classmethod
    def of_topic(cls, session: Session, text: str) -> Self:
        return cls(json.dumps([session.place, fold(text)], ensure_ascii=False), " ".join(text.split()), topic=True)

    @property
    def path(self) -> str:
        return self.key.removeprefix(_IN_WORKTREE).removesuffix("/") or "/"

    @property
    def in_any_checkout(self) -> "Resource":
        """One resource for a file and for its copies in worktrees."""
        if not self.key.startswith(_IN_WORKTREE):
            return self
        return Resource(outside_worktree(self.path) + "/", self.name)

    @property
    def label(self) -> str:
        return f"the topic {quote(self.name)}" if self.topic else quote(self.name)

    @property
    def above(self) -> list[str]:
        """The keys of the folders that contain it."""
        return [] if self.topic else [self.key[: end + 1] for end, char in enumerate(self.key[:-1]) if char == "/"]

    @property
    def bounds(self) -> dict[str, object]:
        return {"key": self.key, "beyond": self.key[:-1] + chr(ord(self.key[-1]) + 1), "above": json.dumps(self.above)}


def _name(session: Session, path: str) -> str:
    """A session's own worktree stands for the repository. A path in any other checkout is named in full."""
    original = outside_worktree(path)
    if worktree_name(path) != worktree_name(session.cwd) or not contains(session.place, original):
        return path
    return original.removeprefix(session.place).lstrip("/") or "."


def _exists(session: Session, text: str, messaging: Messaging) -> bool:
    """A path that is out of the session's reach counts as absent, so that no refusal tells what is there."""
    path = Resource.of_path(session, text).path
    in_reach = contains(session.place, path) or messaging.may_reach(session, path)
    return in_reach and may_look_at(path, session.place) and os.path.lexists(path)


def check_claimable(session: Session, resource: Resource, messaging: Messaging) -> None:
    """A claim stops other sessions' writes, so it must not reach further than its holder does."""
    if resource.topic:
        return
    if "*" in resource.name:
        raise Refusal("bad_path", "A claim takes no wildcards.", "Claim the folder, or each file.")
    if session.rights == Rights.READ_ONLY:
        raise Refusal("read_only", "A read-only session cannot keep others from files.", "Claim a topic instead.")
    if not contains(session.place, resource.path):
        messaging.check_reach(session, resource.path)
        if contains(resource.path, session.place):
            raise Refusal("too_broad", f"{resource.label} is above your workspace.", "Claim only what you will change.")
