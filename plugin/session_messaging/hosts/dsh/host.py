"""DSH as a `Host`, and as the plugin that asks its person."""

import re
from collections.abc import Awaitable, Collection
from pathlib import Path
from typing import Any, Literal

from session_messaging.errors import Refusal
from session_messaging.hosts.dsh.inbox import DshInbox
from session_messaging.hosts.dsh.index import Index
from session_messaging.hosts.dsh.process import Process
from session_messaging.hosts.dsh.tables import STEPS
from session_messaging.hosts.dsh.wire import BridgeError, Wire
from session_messaging.markers import hookimpl
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.ports import Host
from session_messaging.runtime import Runtime
from session_messaging.store import FOLDER, migrate
from session_messaging.values import FILE_CHANGE, Answer, Capability, Entry, Json, Question, Session, SessionId

ALLOW, REFUSE = "Allow / 允许", "Refuse / 拒绝"
_SESSION_ID = re.compile(r"[\w.-]{1,200}", re.ASCII)


class DshHost(Host):
    name = "dsh"
    capabilities = Capability.ALL
    how_to_allow = "The user can allow it in the Messages sidebar, or by typing /messages."

    def __init__(self, wire: Wire, home: Path) -> None:
        self.runtime = Runtime(self, home / FOLDER)
        self.wire, self.sessions = wire, HostedSessions(self.runtime)
        self.process = Process(wire, self.runtime, self.sessions)
        self.release, self.index = self.process.release, Index(self.process)
        self.inboxes: dict[SessionId, DshInbox] = {}
        self._watched: Collection[str] = set()

    def inbox(self, session: SessionId) -> DshInbox:
        if session not in self.inboxes:
            self.inboxes[session] = DshInbox(self.process, self.index, session)
        return self.inboxes[session]

    @hookimpl(trylast=True)
    def ask_person(self, question: Question) -> Awaitable[Answer | None]:
        return self._ask(question)

    async def prepare(self) -> None:
        await self.sessions.open()
        await migrate(self.runtime.store, self.name, STEPS)

    async def reconcile(self) -> None:
        await self.record_release()
        unlisted = {"sessions": None, "archived": None}
        await self.index.reconcile(await self.wire.call("list") if self.release.has("list") else unlisted)
        for key, facts in self.index.live.items():
            if not facts["blank"] and not facts["dependent"]:
                self.sessions.deliver_soon(key)

    def record_release(self) -> Awaitable[None]:
        """Let the other processes, and `doctor`, know what this one cannot do."""
        return self.runtime.store.transact(self.sessions.record_faults, self.release.refusals)

    async def refresh(self, session: SessionId) -> None:
        """One that DSH cannot describe stays as it is: an attempt to resume it tells whether it is gone."""
        if session not in self.index.live and _SESSION_ID.fullmatch(session) and self.release.has("read"):
            facts = await self._read("describe", id=session)
            if facts and session not in self.index.live:
                self.index.changed([facts])
        await self.index.save()

    async def settings(self, creator: Session) -> Json:
        self.release.require("deliver", "resume", "create")
        settings: Json = await self.wire.call("settings", id=creator.id)
        return settings

    async def workspaces(self) -> list[str]:
        registered: list[str] | None = await self.wire.call("workspaces") if self.release.has("create") else None
        return self.sessions.places() if registered is None else registered

    async def forget_workspace(self, workspace: str) -> None:
        await self._manage("forgetWorkspace", path=workspace)

    async def archive(self, session: SessionId) -> None:
        await self._manage("archive", id=session)
        await self.index.save()

    async def transcript(self, session: SessionId, limit: int) -> list[Entry]:
        self.release.require("read")
        return [entry_of(item) for item in await self._read("transcript", id=session, limit=limit)]

    def watch_tools(self, names: Collection[str]) -> None:
        if names != self._watched:
            self._watched = names
            self.wire.notify("watch", names=list(names), files=FILE_CHANGE in names)

    async def _read(self, method: str, **params: object) -> Any:
        try:
            return await self.wire.call(method, **params)
        except BridgeError as error:
            raise Refusal("unreadable", f"DSH cannot read that session ({error}).", "Tell the user.") from error

    async def _manage(self, method: str, **params: object) -> None:
        if not self.process.profile.presets:
            raise Refusal("unsupported", "This DSH profile keeps no workspaces or archive.", "Do it in DSH's web app.")
        self.release.require("archive")
        await self.wire.call(method, **params)

    async def _ask(self, question: Question) -> Answer | None:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", question.detail))])
        answers: dict[str, Answer] = {ALLOW: True, question.wider: "wider", REFUSE: False}
        options = [{"label": label} for label in answers if label]
        prompt: Json = {"id": "allow", "question": question.text, "options": options}
        if question.detail:  # DSH draws it as Markdown, which would fetch an agent's images.
            prompt["detail"] = f"{fence}text\n{question.detail}\n{fence}"
        try:
            answer = await self.wire.call("ask", id=question.session.id, questions=[prompt])
        except BridgeError:  # Dismissed, or a profile with nobody to ask.
            return None
        chosen = [label for each in answer["answers"] for label in each["selected"]]
        return answers.get(chosen[0]) if len(chosen) == 1 else None


def entry_of(item: Json) -> Entry:
    """A message of DSH's log. Ours have three blocks, unless a person edited them."""
    texts, source, at = item["texts"], item["source"], item["time"] / 1000
    if source["kind"] != "agent-message":
        role: Literal["person", "agent"] = "person" if source["kind"] == "user" else "agent"
        return Entry(role, "".join(texts), at, with_tool_call=item.get("calls", False))
    body = texts[1] if "plugin" in source and len(texts) == 3 else "".join(texts)
    return Entry("relay", "".join(texts), at, item["id"], source, body)
