"""The plugin of the `session-messaging-hapi` row. It loads the extra's libraries only once a hub is named."""

import re
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Annotated

from session_messaging.api import (
    MAX_ADDRESS,
    About,
    Context,
    Finding,
    Kind,
    Messaging,
    NotSetUp,
    Refusal,
    Result,
    Session,
    declared_tools,
    hookimpl,
    tool,
)
from session_messaging.remote.hapi.config import Access, find_hub, tools_disabled
from session_messaging.remote.hapi.config import Config as Settings
from session_messaging.remote.hapi.local import LocalPeers
from session_messaging.remote.hapi.records import STEPS

_DEFAULT = 30
_NO_SENDER = "The hub names no sender: if the text gives a session id, reply there with ping_peer."
_CITED = re.compile(r"/sessions/([\w-]+)", re.ASCII)

Count = Annotated[int, About(f"Default {_DEFAULT}", 1, 100)]
Prefix = Annotated[str, About("Session id, or a unique start of one", most=MAX_ADDRESS)]


class Hapi:
    Config = Settings
    steps = STEPS
    kinds = (Kind("ping", {"NO_SENDER": _NO_SENDER}),)

    def __init__(self, context: Context, config: Settings) -> None:
        self._context, self._config = context, config
        self._messaging = context.require(Messaging)
        self._peers = LocalPeers(context, self._messaging)

    async def start(self) -> None:
        if access := _usable_hub(self._config):
            from session_messaging.remote.hapi.remote import HubPeers

            self._peers = peers = HubPeers(self._context, self._messaging, access, self._config)
            await peers.start()

    @staticmethod
    async def diagnose(config: Settings) -> list[Finding]:
        try:
            if (access := _usable_hub(config)) is None:
                return [Finding(True, "No HAPI hub is named, so the peer tools reach local sessions.")]
            from session_messaging.remote.hapi.remote import probe

            await probe(access)
        except Refusal as refusal:
            return [Finding.of(refusal)]
        return [Finding(True, f"The HAPI hub at {access.url} answers and accepts the token.")]

    @hookimpl
    def agent_created(self) -> Iterable[str]:
        return [each.name for each in declared_tools(Hapi)] if tools_disabled() else ()

    @tool("List peer sessions that you can inspect or ping, most recently updated first.")
    async def list_peers(self, caller: Session, limit: Count = _DEFAULT) -> Result:
        return await self._peers.list(caller, limit)

    @tool("Read a peer session's latest messages, without waking it.")
    async def inspect_peer(self, caller: Session, sessionIdPrefix: Prefix, messageLimit: Count = _DEFAULT) -> Result:
        return await self._peers.inspect(caller, _address(sessionIdPrefix), messageLimit)

    @tool("Message a peer session, resuming it if need be. It sees none of this conversation. Do not wait or poll.")
    async def ping_peer(self, caller: Session, sessionIdPrefix: Prefix, message: str) -> Result:
        if not message.strip():
            raise Refusal("bad_args", "The message is empty.", "Say what the peer needs to know.")
        return await self._peers.ping(caller, _address(sessionIdPrefix), message)


def _usable_hub(config: Settings) -> Access | None:
    access = find_hub(config)
    if not access and config.publish:
        zh = "已开启「发布会话」，但还没有填写 hub 地址。"
        raise NotSetUp("bad_args", "publish is on, but no HAPI hub is named.", "Set apiUrl or HAPI_API_URL.", zh=zh)
    if access and not all(map(find_spec, ("aiohttp", "socketio"))):
        cure = 'Install this package with its "hapi" extra.'
        raise Refusal(
            "missing_extra",
            "A HAPI hub is named, but aiohttp or python-socketio is missing.",
            cure,
            zh="缺少 HAPI 所需的 Python 包。请安装本软件包的 hapi 附加依赖。",
        )
    return access


def _address(given: str) -> str:
    """HAPI's page copies a session as a sentence or a link that holds `/sessions/<id>`."""
    named: set[str] = set(_CITED.findall(given)) or {given.strip()}
    if len(named) > 1 or not all(named):
        raise Refusal("bad_args", "sessionIdPrefix must name one session.", "Take an id from list_peers.")
    return named.pop()
