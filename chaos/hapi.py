"""Two homes ping each other through the real HAPI hub, while it is killed and their connections are cut."""

import random
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from chaos.cable import Cable
from chaos.hapi_hub import RealHub
from chaos.tally import Sends, Tally, tally
from session_messaging.testing import EmbeddedRig, Rig, until
from session_messaging.values import Json

_UNBOUNDED = {"maxMessagesPerMinute": 100_000, "maxUnread": 100_000}
_FAULTS = ("kill the hub", "cut", "lose an answer", "unplug", "kill a home")


def run(seed: int, messages: int, faults: int) -> Tally:
    """`messages` pings are accepted. One that is refused was promised nothing, and another takes its place."""
    chance = random.Random(seed)
    with tempfile.TemporaryDirectory(prefix="hapi-") as scratch, ExitStack() as running:
        folder = Path(scratch)
        hub = running.enter_context(RealHub(folder / "hub"))
        (folder / "token").write_text(hub.secret)
        cables = [running.enter_context(Cable(hub.port)) for _ in range(2)]
        homes: list[Rig] = []
        for name, cable in zip("ab", cables, strict=True):
            row = {"apiUrl": cable.url, "tokenFile": str(folder / "token"), "publish": True, "trust": True}
            rows = {"session-messaging": _UNBOUNDED, "hapi": row}
            homes.append(running.enter_context(EmbeddedRig(folder / name, rows)))
        senders = [home.session("sender") for home in homes]
        readers = [home.session(f"reader {side}") for side, home in enumerate(homes)]
        addresses = [hub.published(hub.secret, f"reader {side}") for side in range(2)]

        sends = Sends()
        plan = sorted((chance.randrange(messages), _FAULTS[fault % len(_FAULTS)]) for fault in range(faults))
        attempts = 0
        for number in range(messages):
            while plan and plan[0][0] == number:
                side = chance.randrange(2)
                _strike(plan.pop(0)[1], hub, cables[side], homes[side])
            side, deadline = chance.randrange(2), time.monotonic() + 120
            while True:
                body = f"消息 {(attempts := attempts + 1)}"
                if sends.attempt(1 - side, body, partial(_ping, homes[side], senders[side], addresses[1 - side], body)):
                    break
                if time.monotonic() > deadline:
                    raise TimeoutError(f"every ping is refused: {sends.refused[body]}")
                cables[0].unplugged = cables[1].unplugged = False
                time.sleep(0.05)
            if chance.random() < 0.2:
                cables[chance.randrange(2)].unplugged = False

        def count() -> Tally:
            for home, sender in zip(homes, senders, strict=True):
                sends.note_failures(home.history(sender))
            read = {side: home.received(readers[side]) for side, home in enumerate(homes)}
            return tally("HAPI hub", faults, sends, read)

        def settled() -> bool:
            unread = (home.query("SELECT 1 FROM messages WHERE settled IS NULL") for home in homes)
            return not any(unread) and not count().lost

        cables[0].unplugged = cables[1].unplugged = False
        with suppress(TimeoutError):  # Then the tally says what is missing.
            until(settled, 180)
        return count()


def _ping(home: Rig, sender: str, address: str, body: str) -> Json:
    return home.call(sender, "ping_peer", sessionIdPrefix=address, message=body).value


def _strike(fault: str, hub: RealHub, cable: Cable, home: Rig) -> None:
    match fault:
        case "kill the hub":
            hub.kill()
            hub.start()
        case "cut":
            cable.cut()
        case "lose an answer":
            cable.lose_answer_to = b'"localId"'
        case "unplug":
            cable.unplug()
        case "kill a home":
            home.kill()
            home.start()
