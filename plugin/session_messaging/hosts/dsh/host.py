"""DSH as a `Host`, and as the plugin that asks its person."""

import re
from collections.abc import Awaitable, Collection
from functools import partial
from pathlib import Path
from typing import Any, Literal

from attrs import asdict

from session_messaging.errors import Refusal, Unreachable
from session_messaging.hosts.dsh.inbox import DshInbox
from session_messaging.hosts.dsh.index import Index
from session_messaging.hosts.dsh.process import Process
from session_messaging.hosts.dsh.prompt import Prompt
from session_messaging.hosts.dsh.tables import STEPS
from session_messaging.hosts.dsh.wire import BridgeError, Wire
from session_messaging.markers import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.framing import body_of
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.ports import Command, Host, Output
from session_messaging.runtime import Runtime
from session_messaging.store import FOLDER, Transaction, migrate
from session_messaging.values import (
    FILE_CHANGE,
    Answer,
    Capability,
    Entry,
    Json,
    Question,
    Rights,
    Session,
    SessionId,
    Text,
)

_SESSION_ID = re.compile(r"[\w.-]{1,200}", re.ASCII)
_SANDBOX_MODES = {
    Rights.READ_ONLY: "read-only",
    Rights.WORKSPACE_WRITE: "workspace-write",
    Rights.FULL_ACCESS: "danger-full-access",
}
_RUN_LIMITS = {"maxBytes": 8 * 1024 * 1024, "graceMs": 3000}


class DshHost(Host):
    name = "dsh"
    capabilities = Capability.ALL
    how_to_allow = "The user can allow it on the Teamwork page, or by typing /messages."
    has_sandbox = True

    def __init__(self, wire: Wire, home: Path) -> None:
        self.runtime = Runtime(self, home / FOLDER)
        self.wire, self.sessions = wire, HostedSessions(self.runtime)
        self.process = Process(wire, self.runtime, self.sessions)
        self.release, self.index = self.process.release, Index(self.process)
        self.inboxes: dict[SessionId, DshInbox] = {}
        #: That of the page that asked last. Empty until one has.
        self.language = ""
        self._prompt = Prompt(wire, self.say)
        self._watched: Collection[str] = set()
        self._models: dict[str, Json] = {}

    def inbox(self, session: SessionId) -> DshInbox:
        if session not in self.inboxes:
            self.inboxes[session] = DshInbox(self.process, self.index, session)
        return self.inboxes[session]

    @hookimpl(trylast=True)
    def ask_person(self, question: Question) -> Awaitable[Answer | None]:
        return self._prompt.ask(question)

    def say(self, text: Text) -> str:
        return {"en": text.en, "zh": text.zh}.get(self.language) or super().say(text)

    @hookimpl
    def session_changed(self, tx: Transaction, after: Session) -> None:
        """Newer releases keep a session inside its worktree, and forget at each load that it may commit."""
        worker = after.origin.parent if after.subagent else after.id
        messaging = self.runtime.find(Messaging)
        if worker and messaging and after.id in self.index.live and (worktree := messaging.worktree(worker)):
            tx.after_commit(partial(self.wire.notify, "allowWrites", id=after.id, folder=worktree.git_folder))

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

    async def models(self) -> list[str]:
        self.release.require("models")
        self._models = {f"{each['provider']}/{each['model']}": each for each in await self.wire.call("models")}
        return list(self._models)

    def with_model(self, settings: Json, model: str) -> Json:
        """The creator's reasoning effort is kept only with its own model, as another may not have that level."""
        chosen = self._models[model]
        is_own = chosen.items() <= settings.get("model", {}).items()
        return settings if is_own else settings | {"model": chosen}

    def with_rights(self, settings: Json, rights: Rights) -> Json:
        """Only the sandbox changes. A preset would also turn "never ask for more" into "ask"."""
        if "permission" not in settings:
            cause = "This DSH profile has no permission presets, so it cannot hold a session to narrower rights."
            raise Refusal("unsupported", cause, "Leave out rights.")
        return settings | {"permission": None, "sandbox": _SANDBOX_MODES[rights]}

    async def run(self, command: Command) -> Output:
        self.release.require("run")
        try:
            done = await self.wire.call("run", **asdict(command), mode=_SANDBOX_MODES[command.rights], **_RUN_LIMITS)
        except BridgeError as error:
            if error.code == "SubprocessExecutableNotFoundError":
                raise FileNotFoundError(command.argv[0]) from error
            raise Refusal("cannot_run", f"DSH cannot run {command.argv[0]} ({error}).", "Tell the user.") from error
        if done is None:
            raise Unreachable("DSH is quitting, and opens that session when it next starts")
        if done["cut"]:
            raise Refusal("cannot_run", f"{command.argv[0]} printed more than can be read.", "Tell the user.")
        return Output(done["code"], done["stdout"], done["stderr"])

    async def workspaces(self) -> list[str]:
        registered: list[str] | None = await self.wire.call("workspaces") if self.release.has("create") else None
        return self.sessions.places() if registered is None else registered

    async def forget_workspace(self, workspace: str) -> None:
        await self._manage("forgetWorkspace", path=workspace)

    async def archive(self, session: SessionId) -> None:
        await self._manage("archive", id=session)
        await self.index.save()

    async def interrupt(self, session: SessionId, *, turn: bool, jobs_since: float | None) -> None:
        if self.release.has("interrupt"):
            await self.inbox(session).interrupt(turn=turn, jobs_since=jobs_since)

    async def last_active(self, session: SessionId) -> float:
        try:
            milliseconds: float = await self.wire.call("lastActive", id=session)
        except BridgeError:
            return 0
        return milliseconds / 1000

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


def entry_of(item: Json) -> Entry:
    """A message of DSH's log. Ours have three blocks, unless a person's edit has joined them."""
    texts, source, at = item["texts"], item["source"], item["time"] / 1000
    if source["kind"] != "agent-message":
        role: Literal["person", "agent"] = "person" if source["kind"] == "user" else "agent"
        return Entry(role, "".join(texts), at, with_tool_call=item.get("calls", False))
    whole = body = "".join(texts)
    if "plugin" in source and len(texts) == 3:
        body = texts[1]
    elif "plugin" in source:
        body, source = body_of(whole), source | {"edited": True}
    return Entry("relay", whole, at, item["id"], source, body)
