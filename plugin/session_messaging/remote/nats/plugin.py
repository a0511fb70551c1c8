"""The plugin of the `session-messaging-nats` row. It has no tools: other machines' sessions join the directory."""

from collections.abc import Iterator
from importlib.util import find_spec

from session_messaging.api import Context, Finding, Item, Messaging, Refusal, Section, Text, Tone, hookimpl
from session_messaging.remote.nats import tables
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
    def sidebar_sections(self) -> Iterator[Section]:
        store, name = self._context.store, self._config.name
        is_led = self._transport.has_leader  # Without a leader, the tables say what the last one saw.
        [(connected, code, problem)] = store.all("SELECT connected, problem_code, problem FROM nats_home")
        state, tone = _ONLINE if connected and is_led else _OFFLINE
        note = f"[{code}] {problem}" if problem and is_led else Text("This machine", "本机")
        items = [Item(name, name, note, state=state, tone=tone)]
        for machine, online in store.all("SELECT name, online FROM nats_machines ORDER BY name"):
            state, tone = _ONLINE if online and is_led else _OFFLINE
            items.append(Item(machine, machine, state=state, tone=tone))
        yield Section("machines", Text("Machines", "机器"), tuple(items), order=90)


def _check(config: Settings) -> None:
    if not config.servers:
        raise Refusal("nats_no_server", "The NATS row names no server.", 'Put its address in "servers".')
    if not (find_spec("nats") and find_spec("nkeys")):
        raise Refusal(
            "missing_extra", "The NATS client is not installed.", 'Install this package with its "nats" extra.'
        )


def _finding(refusal: Refusal) -> Finding:
    return Finding(False, f"NATS: {refusal.cause}", refusal.cure)
