"""The plugin of the `session-messaging-nats` row. It has no tools: other machines' sessions join the directory."""

from importlib.util import find_spec

from session_messaging.api import (
    Context,
    Finding,
    Item,
    Messaging,
    NotSetUp,
    Part,
    Refusal,
    Section,
    Text,
    Tone,
    Trouble,
    hookimpl,
)
from session_messaging.remote.nats import tables, wording
from session_messaging.remote.nats.arrivals import Arrivals
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.config import Config as Settings
from session_messaging.remote.nats.departures import Departures
from session_messaging.remote.nats.presence import Presence
from session_messaging.remote.nats.sessions import SessionLists

_ONLINE: tuple[Text, Tone] = Text("Online", "在线"), "good"
_OFFLINE: tuple[Text, Tone] = Text("Offline", "离线"), "warning"


class Nats:
    """Modules that import the NATS client are imported only once the row is on."""

    Config = Settings
    steps = tables.STEPS

    def __init__(self, context: Context, config: Settings) -> None:
        self._context, self._config = context, config

    async def start(self) -> None:
        context, config, name = self._context, self._config, self._config.name
        _check(config)
        from session_messaging.remote.nats.connector import Connector
        from session_messaging.remote.nats.exchange import Exchange
        from session_messaging.remote.nats.server import Server

        await context.migrate(tables.STEPS)
        messaging, channels = context.require(Messaging), Channels(context)
        self._transport = transport = messaging.transport(context, tables.HOST, trust=config.trust)
        lists = SessionLists(context, messaging, transport, name)
        departures = Departures(context, messaging, transport, channels)
        arrivals = Arrivals(context, messaging, transport, channels, lists, departures)

        def exchange(server: Server) -> Exchange:
            presence = Presence(context, name, channels, lists, departures)
            return Exchange(context, name, channels, arrivals, presence, server)

        connector = Connector(context, config, transport, channels, lists, departures, exchange)
        for part in (lists, departures, arrivals, connector):
            context.register(part)
        await connector.start()

    @staticmethod
    async def diagnose(config: Settings) -> list[Finding]:
        """Sign in to each server and set up the stream, as nothing else shows that the account allows it."""
        try:
            _check(config)
        except Refusal as refusal:
            return [_finding(refusal)]
        from session_messaging.remote.nats.server import Server

        findings = []
        for address in config.servers:
            try:
                async with Server.connect(config, address) as server:
                    await server.check_stream()
                findings.append(
                    Finding(True, f'NATS: {address} has JetStream, and admits the machine "{config.name}".')
                )
            except Refusal as refusal:
                findings.append(_finding(refusal))
        return findings

    @hookimpl
    def row_troubles(self) -> list[Trouble]:
        """Without a leader, the tables say only what the last one saw."""
        [(connected, code, problem)] = self._context.store.all("SELECT connected, problem_code, problem FROM nats_home")
        is_led = self._transport.has_leader
        if is_led and problem:
            return [Trouble(self._context.row, wording.explain(code, problem))]
        return [] if is_led and connected else [Trouble(self._context.row, wording.CONNECTING, passing=True)]

    @hookimpl
    def sidebar_sections(self) -> list[Section]:
        return self.page_sections("work")

    @hookimpl
    def page_sections(self, part: Part) -> list[Section]:
        if part != "work":
            return []
        name, troubles = self._config.name, self.row_troubles()
        state, tone = _OFFLINE if troubles else _ONLINE
        items = [
            Item(name, name, troubles[0].text if troubles else Text("This machine", "本机"), state=state, tone=tone)
        ]
        for machine, online in self._context.store.all("SELECT name, online FROM nats_machines ORDER BY name"):
            state, tone = _ONLINE if online and not troubles else _OFFLINE
            items.append(Item(machine, machine, state=state, tone=tone))
        return [Section("machines", Text("Machines", "机器"), tuple(items), order=78)]


def _check(config: Settings) -> None:
    if not config.servers:
        raise NotSetUp(
            "nats_no_server", "The NATS row names no server.", 'Put its address in "servers".', zh=wording.NO_SERVER
        )
    if not (find_spec("nats") and find_spec("nkeys")):
        raise Refusal(
            "missing_extra",
            "The NATS client is not installed.",
            'Install this package with its "nats" extra.',
            zh="没有安装 NATS 客户端。请安装本软件包的 nats 附加依赖。",
        )


def _finding(refusal: Refusal) -> Finding:
    return Finding(False, f"NATS: {refusal.cause}", refusal.cure)
