"""What a host or a transport provides to the library."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, Protocol

from attrs import frozen

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.values import Capability, Entry, Json, MessageId, Relay, Rights, Session, SessionId, Text

#: Where a message lies in an inbox: ready for the next step, in line for a turn of its own, or being read.
Slot = Literal["step", "turn", "taken"]


@frozen
class Contents:
    """Our messages in an inbox, and whether the session will get to them unaided."""

    slots: Mapping[MessageId, Slot]
    awake: bool
    #: The session was loaded just now, for this mail.
    resumed: bool = False
    #: Set by a transport, which only passes messages on: what the receipt says of them, in place of a guess.
    forwarding: str = ""


class Inbox(Protocol):
    """The way into one session. The courier makes one call at a time for each session."""

    async def open(self, *, load: bool) -> Contents | None:
        """Record whatever the session has read so far, then say what is still inside.

        A session that is not loaded is created or resumed if `load` is set; otherwise the answer is None.
        Raises `Unreachable` to make the mail wait, and `Refusal` to fail it.
        """

    async def put(self, relays: Sequence[Relay], withdraw: Collection[MessageId]) -> bool:
        """Take out `withdraw`, then add `relays` in order. One that is already inside moves, and is never doubled.

        False means that nothing was done, because what `open` said no longer holds.
        """

    def rest(self) -> None:
        """The round is over, and has nothing more to put."""


@frozen
class Command:
    """A program to run, with no shell, as a session with these `rights` in this `workspace` would run it."""

    argv: Sequence[str]
    #: Also the folder that it starts in.
    workspace: str
    rights: Rights
    #: Changes to its environment. None removes a variable.
    env: Mapping[str, str | None]
    stdin: str = ""


@frozen
class Output:
    """How a `Command` ended. Bytes that are not UTF-8 are replaced with U+FFFD."""

    code: int
    stdout: str
    stderr: str


_LACKING = {
    Capability.CREATE: ("open sessions", "Open one, then message it."),
    Capability.STOP: ("close sessions", "Close it there."),
    Capability.TRANSCRIPT: ("show a conversation", "Tell you what it says, or message that session."),
}


class Host:
    """The program that runs the sessions of this process.

    Override `inbox`, `prepare`, and the methods of each capability that it has.
    """

    #: The `Session.host` of its sessions.
    name: str
    capabilities = Capability(0)
    #: Ends the receipt of a held message. Say where a person answers it.
    how_to_allow = "Tell the user that it needs their approval."
    #: `run` keeps a command with workspace-write rights from writing outside its workspace.
    has_sandbox = False

    def inbox(self, session: SessionId) -> Inbox:
        """The way into one of its sessions."""
        raise NotImplementedError

    async def prepare(self) -> None:
        """The store is open: open the `HostedSessions`, and create or upgrade the host's own tables."""
        raise NotImplementedError

    async def reconcile(self) -> None:
        """Messaging has started: bring the directory up to date with the sessions that really exist."""

    async def refresh(self, session: SessionId) -> None:
        """Bring one entry of the directory up to date: the host has the last word on a send."""

    def watch_tools(self, names: Collection[str]) -> None:
        """Run `before_host_tool` for these tools of the host from now on, and for no others."""

    async def workspaces(self) -> list[str]:
        """The workspaces that a person has set up."""
        return []

    async def settings(self, creator: Session) -> Json:
        """For `CREATE`: the model, preset and permissions that a session opened by `creator` gets."""
        raise NotImplementedError

    async def models(self) -> list[str]:
        """The models that a person has set up. With none, `session_create` takes no `model`."""
        return []

    def with_model(self, settings: Json, model: str) -> Json:
        """`settings`, changed for one of `models`."""
        return settings | {"model": model}

    def with_rights(self, settings: Json, rights: Rights) -> Json:
        """`settings`, changed for narrower rights. Return them as they are if you go by `Session.rights` alone."""
        cause = "The program that runs this session cannot give a new session narrower rights."
        raise Refusal("unsupported", cause, "Leave out rights.")

    async def run(self, command: Command) -> Output:
        """For worktrees: run a program, and end it if cancelled. Raises `FileNotFoundError` if there is none."""
        cause = "The program that runs this session cannot give a new session a worktree."
        raise Refusal("unsupported", cause, "Leave out worktree.")

    async def archive(self, session: SessionId) -> None:
        """For `STOP`: stop a session and archive it."""
        raise NotImplementedError

    async def interrupt(self, session: SessionId, *, turn: bool, jobs_since: float | None) -> None:
        """Work was cancelled or paused. If `turn`, end the running one as interrupted, then go on with the inbox.

        Also end the jobs and sub-agents that were started since `jobs_since`. Without this, the session is only told.
        """

    async def last_active(self, session: SessionId) -> float:
        """When the model or a tool of a loaded session last did something. Without this, only whole turns count."""
        return 0

    async def forget_workspace(self, workspace: str) -> None:
        """For `STOP`: unregister a workspace, leaving its files alone."""
        raise NotImplementedError

    async def transcript(self, session: SessionId, limit: int) -> list[Entry]:
        """For `TRANSCRIPT`: the last `limit` entries of a conversation, oldest first, without waking the session."""
        raise NotImplementedError

    def say(self, text: Text) -> str:
        """`text` in the person's language. Both are given while that is not known."""
        return text.en if text.en == text.zh else f"{text.en} / {text.zh}"

    def require(self, capability: Capability) -> None:
        """Raise `Refusal` unless it can create, stop or show a transcript."""
        if capability not in self.capabilities:
            action, cure = _LACKING[capability]
            raise Refusal("unsupported", f"The program that runs this session cannot {action}.", cure, for_user=True)

    @hookimpl
    def session_resolve(self, session: Session) -> Inbox | None:
        return self.inbox(session.id) if session.host == self.name else None
