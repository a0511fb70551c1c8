"""What models read about a worktree: in its first message, in a receipt, with each answer and in a listing."""

import json
from collections.abc import Generator, Mapping, Sequence

from attrs import evolve

from session_messaging.markers import hookimpl
from session_messaging.messaging.checkouts import Worktree
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.worktrees import Worktrees
from session_messaging.values import Message, Relay, Session, SessionId


def where(worktree: Worktree) -> str:
    return f"{json.dumps(worktree.folder, ensure_ascii=False)} on the git branch {worktree.branch}"


def for_creator(worktree: Worktree) -> str:
    text = f"Its worktree {'is' if worktree.ready else 'will be'} {where(worktree)}."
    if worktree.lacks_changes and worktree.ready:
        return f"{text} Your uncommitted changes are not in it."
    if worktree.lacks_changes:
        return f"{text} Your uncommitted changes will not be in it, unless you commit them before it starts."
    return text


def _for_worker(worktree: Worktree) -> str:
    text = f"You have a worktree of your own: {where(worktree)}. Change files only there, and commit to that branch."
    return f"{text} The sender's uncommitted changes are not in it." if worktree.lacks_changes else text


class WorktreeNotes:
    def __init__(self, directory: Directory, worktrees: Worktrees) -> None:
        self._directory, self._worktrees = directory, worktrees

    @hookimpl(wrapper=True)
    def turn_trigger(self, message: Message, recipient: Session) -> Generator[None, Relay, Relay]:
        """A note follows the boundary, where no sender can write."""
        relay = yield
        for note in self._notes(message, recipient):
            relay = evolve(relay, tail=f"{relay.tail}[{note}]\n")
        return relay

    @hookimpl
    def describe_sessions(self, sessions: Sequence[Session]) -> Mapping[SessionId, Mapping[str, str]]:
        found = [self._worktrees.get(session.id) for session in sessions if session.origin.creator]
        return {worktree.session: {"branch": worktree.branch} for worktree in found if worktree}

    def _notes(self, message: Message, recipient: Session) -> list[str]:
        notes = []
        own = self._worktrees.get(recipient.id) if recipient.origin.creator else None
        if own and own.first_message == message.id:
            notes.append(_for_worker(own))
        senders = self._worktrees.get(message.sender)
        if senders and senders.ready and self._is_report(message, recipient):
            notes.append(f"That session commits to the git branch {senders.branch}.")
        return notes

    def _is_report(self, message: Message, recipient: Session) -> bool:
        """Whatever a worker's creator hears from it or about it, and its answers to anyone."""
        sender = self._directory.get(message.sender)
        return bool(message.answers) or (sender is not None and sender.origin.creator == recipient.id)
