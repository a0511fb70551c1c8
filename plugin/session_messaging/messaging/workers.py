"""How a plugin opens a session in a flow of its own, and deals with that session's worktree."""

from attrs import evolve

from session_messaging.messaging.checkouts import Worktree
from session_messaging.messaging.choices import Choices
from session_messaging.messaging.creation import SessionPlan
from session_messaging.messaging.parts import Parts
from session_messaging.messaging.worktree_notes import for_creator, where
from session_messaging.store import Transaction
from session_messaging.values import Result, Session, SessionId


class Workers:
    _parts: Parts

    async def plan_session(self, creator: Session, title: str, choices: Choices) -> SessionPlan:
        """Check that `creator` can open such a session in its workspace. Raises `Refusal`, and changes nothing.

        Call it while `creator` is loaded, as it is during a tool call.
        """
        return await self._parts.creation.plan(creator, title, choices)

    def open_session(self, tx: Transaction, plan: SessionPlan, first_kind: str) -> Session:
        """Enter the session. It starts when a message of `first_kind` from its creator is delivered, now or later.

        Until then it is not listed, has no worktree, and other mail waits. If that message fails, it is forgotten.
        """
        return tx.atomically(self._parts.creation.enter, tx, plan, first_kind)

    def drop_session(self, tx: Transaction, session: SessionId) -> bool:
        """Forget a session from `open_session` that is no longer needed. False if it has been opened, or is gone."""
        return self._parts.openings.drop(tx, session)

    def worktree(self, session: SessionId) -> Worktree | None:
        """Its `folder` and `branch`, if it has or will have a worktree."""
        return self._parts.worktrees.get(session)

    def with_worktree(self, result: Result, session: SessionId) -> Result:
        """A receipt for the creator of `session`, which also names the folder and the branch if there are any."""
        if (worktree := self.worktree(session)) is None:
            return result
        value = result.value | {"folder": worktree.folder, "branch": worktree.branch}
        return evolve(result, text=f"{result.text} {for_creator(worktree)}", value=value)

    async def clear_worktree(self, session: SessionId) -> str:
        """Remove an archived session's worktree if no work is lost by that. Gives a sentence, or "" if it has none."""
        if (worktree := self.worktree(session)) is None:
            return ""
        if reason := await self._parts.worktrees.clear(worktree):
            return f"Its worktree {where(worktree)} stays, because {reason}."
        return "All of its work was merged, so its worktree is removed."
