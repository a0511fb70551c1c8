"""Archive a session, or unregister a workspace. Neither deletes any work, and most cases need a person's yes."""

import asyncio
import os

from session_messaging.api import (
    OPEN,
    Answer,
    Context,
    Item,
    Messaging,
    Part,
    Question,
    Refusal,
    Result,
    Section,
    Session,
    SessionId,
    Text,
    Transaction,
    View,
    canonical,
    hookimpl,
    quote,
)

_MAY_ARCHIVE = Text(
    "Let session {who} stop and archive {whom} in {workspace}? {files}",
    "是否允许会话 {who} 停止并归档 {workspace} 中的 {whom}？{files}",
)
_MAY_FORGET = Text(
    "Let session {who} remove the empty workspace {workspace} from the list? {files}",
    "是否允许会话 {who} 从列表中移除空工作区 {workspace}？{files}",
)
_FILES_STAY = Text("Files are not touched.", "不会改动文件。")
_WORKTREE_MAY_GO = Text(
    "Its worktree is removed only if all of its work is merged.", "仅当其工作已全部合并时才会移除其 worktree。"
)


class Closing:
    def __init__(self, context: Context, messaging: Messaging) -> None:
        self._context, self._host, self._messaging = context, context.host, messaging
        #: The open questions, each with the session that asks it.
        self._questions: dict[object, tuple[SessionId, Text]] = {}

    @hookimpl
    def sidebar_sections(self, view: View) -> list[Section]:
        return self.page_sections("attention", view)

    @hookimpl
    def page_sections(self, part: Part, view: View) -> list[Section]:
        items = tuple(
            Item(f"{key} {text.en}", self._messaging.name_of(key), text, tone="warning", link=key, actions=(OPEN,))
            for key, text in dict.fromkeys(self._questions.values())
            if part == "attention" and view.concerns(key)
        )
        return [Section("closing", Text("Asks to close something", "请求关闭"), items, order=3, urgent=True)]

    async def session(self, caller: Session, address: str) -> Result:
        found = await self._messaging.find(caller, address)
        if found.origin.creator == caller.id and await self._context.store.transact(self._withdraw, found):
            text = f"Withdrew {found.label}, which was waiting for a person's yes. It will not be opened."
            return Result(text, {"session_id": found.id, "title": found.title, "outcome": "withdrawn"})
        session = await self._closable(caller, found.id)
        if session.origin.creator == caller.id:
            self._require_only_ours(caller, session)
        else:
            who, whom = quote(caller.title), quote(session.title)
            files = _WORKTREE_MAY_GO if self._messaging.worktree(session.id) else _FILES_STAY
            question = _MAY_ARCHIVE.format(who=who, whom=whom, workspace=session.workspace, files=files)
            await self._require_yes(caller, question)
            await self._closable(caller, session.id)  # A person may take minutes.
        await self._host.archive(session.id)
        if worktree := await self._messaging.clear_worktree(session.id):
            text = f"Archived {session.label}, and the user can restore it. {worktree}"
        else:
            text = f"Archived {session.label}. Its files are untouched, and the user can restore it."
        return Result(text, {"session_id": session.id, "title": session.title, "outcome": "archived"})

    async def workspace(self, caller: Session, path: str) -> Result:
        workspace, who = await self._empty(caller, path), quote(caller.title)
        await self._require_yes(caller, _MAY_FORGET.format(who=who, workspace=workspace, files=_FILES_STAY))
        await self._host.forget_workspace(await self._empty(caller, path))
        text = f"Unregistered the workspace {workspace}. Its files are untouched."
        return Result(text, {"workspace": workspace, "outcome": "unregistered"})

    def _withdraw(self, tx: Transaction, session: Session) -> bool:
        """Take back the first message of `session`, if that is still held. The core then forgets the session."""
        for message in self._messaging.unread(session.id):
            if message.kind == "create" and message.state == "held":
                self._messaging.fail(tx, message.id, "withdrawn", "its sender took it back")
                return True
        return False

    async def _closable(self, caller: Session, address: str) -> Session:
        """Only the process that has a session open can stop it, and DSH keeps an archive for each process."""
        session = await self._messaging.find(caller, address)
        if session.machine or session.host != caller.host or session.owner not in (None, self._context.peers.id):
            raise Refusal(
                "not_local",
                f"{session.label} belongs to another process or machine.",
                "Archive it there.",
                for_user=True,
            )
        if session.origin.opening is not None:
            raise Refusal("not_open", f"{session.label} has not been opened yet.", "Close it once it has started.")
        return session

    def _require_only_ours(self, caller: Session, session: Session) -> None:
        """A creator may end its own work at once. It never waits for a person, who may be away for the night."""
        if self._messaging.is_working_for_others(session, caller.id):
            cause = f"{session.label} is at work for a person or for another session, so it stays open."
            raise Refusal("in_use", cause, "Close it later, or leave it to the user.")

    async def _empty(self, caller: Session, path: str) -> str:
        """The host's own spelling of a workspace that has no sessions but archived ones."""
        if "\0" in path or not os.path.isabs(path):  # noqa: PTH117
            raise Refusal("bad_workspace", "The workspace must be an absolute path, as session_list shows it.")
        self._messaging.check_reach(caller, place := canonical(path))
        known = [each for each in await self._host.workspaces() if canonical(each) == place]
        if not known:
            raise Refusal("not_found", "That folder is not a workspace, so there is nothing to unregister.")
        if left := self._messaging.sessions_in(place, 1):
            raise Refusal("workspace_in_use", f"It still has sessions, such as {left[0].label}.", "Close them first.")
        return known[0]

    async def _require_yes(self, caller: Session, text: Text) -> None:
        """A question is withdrawn when its time is up, the caller is stopped, or the settings change."""
        context, seconds = self._context, self._messaging.config.approval_timeout_seconds
        asking = context.spawn(self._ask(Question(caller, self._host.say(text))))
        self._questions[asking] = caller.id, text
        over = asyncio.Event()
        asking.add_done_callback(lambda _: over.set())
        try:
            await context.clock.wait(over, context.clock.now() + seconds)
        finally:
            asking.cancel()
            del self._questions[asking]
        answer = asking.result() if asking.done() and not asking.cancelled() else None
        if answer is False:
            raise Refusal("refused", "A person said no, so nothing was closed.", "Leave it as it is.")
        if answer is not True:
            raise Refusal("not_approved", "This needs a person's yes, and nobody gave one.", "Do it.", for_user=True)

    async def _ask(self, question: Question) -> Answer | None:
        asked = self._context.hooks.ask_person(question)
        return None if asked is None else await asked
