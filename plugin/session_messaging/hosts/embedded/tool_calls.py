"""The tools of embedded sessions: ours, and the checks on the application's own."""

from collections.abc import Collection

from session_messaging.errors import as_refusal
from session_messaging.events import Read
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.runtime import Runtime, Tool
from session_messaging.store import Transaction
from session_messaging.values import FILE_CHANGE, Json, MessageId, Result, Session, SessionId

#: An application's tool changes a file if it is named as one of DSH's is. With each, the argument that has the path.
_FILE_TOOLS = {"write": "file_path", "edit": "file_path", "str_replace_editor": "path"}


class ToolCalls:
    def __init__(self, runtime: Runtime, sessions: HostedSessions) -> None:
        self._runtime, self._sessions = runtime, sessions
        #: The application's tools that some plugin wants to hear of.
        self.watched: Collection[str] = ()

    async def call(self, key: SessionId, name: str, arguments: object, *, by_agent: bool = False) -> Result:
        """Run a tool. Whoever stores its result then calls `mark_carried`.

        A call that an agent makes after its turn has ended still descends from that turn.
        """
        with as_refusal():
            tool, caller = await self._runtime.tool(name), self._sessions.require(key)
            return await self._runtime.call(tool, caller.continuing if by_agent else caller, arguments)

    def offered(self, session: Session) -> list[Tool]:
        return self._runtime.tools_for(session)

    def mark_carried(self, tx: Transaction, key: SessionId, messages: Collection[MessageId]) -> None:
        """The session has read these messages, as the results of tools."""
        if messages:
            reads = [Read(message, self._runtime.clock.now(), carried=True) for message in messages]
            self._sessions.record(tx, self._sessions.require(key), reads)

    def check(self, session: Session, name: str, arguments: Json) -> None:
        with as_refusal():
            if name in self.watched:
                self._runtime.hooks.before_host_tool(session, name, arguments)
            if FILE_CHANGE in self.watched and (path := _changed_file(name, arguments)):
                self._runtime.hooks.before_host_tool(session, FILE_CHANGE, {"path": path})


def _changed_file(name: str, arguments: Json) -> str | None:
    """Malformed arguments are left for the tool itself to reject."""
    if name not in _FILE_TOOLS or arguments.get("command") == "view":
        return None
    path = arguments.get(_FILE_TOOLS[name])
    return path if isinstance(path, str) else None
