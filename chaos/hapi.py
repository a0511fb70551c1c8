"""Two homes ping each other through the real HAPI hub, while it is killed and their connections are cut."""

import random
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from chaos.cable import Cable
from chaos.hapi_hub import RealHub
from chaos.tally import Tally, tally
from session_messaging import Refusal
from session_messaging.testing import EmbeddedRig, Rig, until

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

        sent: dict[int, list[str]] = defaultdict(list)
        plan = sorted((chance.randrange(messages), _FAULTS[fault % len(_FAULTS)]) for fault in range(faults))
        attempts = 0
        for number in range(messages):
            while plan and plan[0][0] == number:
                side = chance.randrange(2)
                _strike(plan.pop(0)[1], hub, cables[side], homes[side])
            side, deadline = chance.randrange(2), time.monotonic() + 120
            while True:
                body = f"消息 {(attempts := attempts + 1)}"
                try:
                    homes[side].call(senders[side], "ping_peer", sessionIdPrefix=addresses[1 - side], message=body)
                    break
                except Refusal:
                    if time.monotonic() > deadline:
                        raise
                    cables[0].unplugged = cables[1].unplugged = False
                    time.sleep(0.05)
            sent[1 - side].append(body)
            if chance.random() < 0.2:
                cables[chance.randrange(2)].unplugged = False

        def read() -> dict[int, list[str]]:
            return {side: home.received(readers[side]) for side, home in enumerate(homes)}

        def settled() -> bool:
            unread = (home.query("SELECT 1 FROM messages WHERE settled IS NULL") for home in homes)
            return not any(unread) and not tally("", 0, sent, read()).lost

        cables[0].unplugged = cables[1].unplugged = False
        with suppress(TimeoutError):  # Then the tally says what is missing.
            until(settled, 180)
        return tally("HAPI hub", faults, sent, read())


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
