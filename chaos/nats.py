"""Two machines keep writing to each other while the server, the cables and the machines themselves fail.

One is real DSH and the other is embedded. Each has a home of its own, and a cable to one real nats-server.
"""

import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from chaos.nats_server import NatsServer, connected, online
from chaos.tally import Tally, tally
from session_messaging.testing import DshRig, EmbeddedRig, Rig, until

_UNMETERED = {"maxMessagesPerMinute": 1_000_000, "maxUnread": 1_000_000}
_SESSIONS = 2
#: A fault lasts for up to this many sends.
_LONGEST = 8

#: What breaks, by name: how, and how it is mended.
Faults = dict[str, list[tuple[Callable[[], object], Callable[[], object]]]]


def run(seed: int, messages: int, faults: int) -> Tally:
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        server = running.enter_context(NatsServer(folder / "server"))
        parts: Faults = {"server": [(server.kill, server.start), (server.kill, server.wipe)]}
        rigs: dict[str, Rig] = {}
        for name, host in (("east", DshRig), ("west", EmbeddedRig)):
            cable = running.enter_context(server.cable())
            rows = {"session-messaging": _UNMETERED, "nats": {"servers": [cable.url], "machine": name, "trust": True}}
            rig = rigs[name] = running.enter_context(host(folder / name, rows))
            parts[name] = [(rig.kill, rig.start)]
            parts[f"cable of {name}"] = [(cable.cut, cable.cut), (cable.stall, cable.cut)]
        sessions = {name: [rig.session(f"{name} {n}") for n in range(_SESSIONS)] for name, rig in rigs.items()}
        for name in rigs:
            for session in sessions[_other(name)]:
                online(rigs[name], f"{session}@{_other(name)}")

        sent = _exchange(random.Random(seed), rigs, sessions, parts, messages, faults)
        with suppress(TimeoutError):  # What has not arrived by then is counted as lost.
            until(lambda: not any(_unread(rig) for rig in rigs.values()), 120 + messages / 10)
        read = defaultdict(list)
        for name, rig in rigs.items():
            rig.idle()
            for session in sessions[name]:
                for body in rig.received(session):
                    sender, delivery, _ = body.split()
                    read[sender, session, delivery].append(body)
        return tally("across machines", faults, sent, read)


def _exchange(
    chance: random.Random,
    rigs: dict[str, Rig],
    sessions: dict[str, list[str]],
    parts: Faults,
    messages: int,
    faults: int,
) -> dict[tuple[str, str, str], list[str]]:
    """Faults overlap, and each strikes right after a send, while that is still under way."""
    sent = defaultdict(list)
    due = sorted(chance.randrange(messages) for _ in range(faults))
    broken: dict[str, tuple[int, Callable[[], object]]] = {}

    def mend(part: str) -> None:
        broken.pop(part)[1]()
        if not broken:  # Or the machines could spend the whole run between two attempts to connect.
            for rig in rigs.values():
                connected(rig)

    for number in range(messages):
        if broken.keys() >= rigs.keys():
            mend(chance.choice(sorted(rigs)))
        name = chance.choice(sorted(rigs.keys() - broken.keys()))
        sender, recipient = chance.choice(sessions[name]), chance.choice(sessions[_other(name)])
        delivery = chance.choice(["steer", "queue"])
        body = f"{sender} {delivery} {number}"
        rigs[name].send(sender, f"{recipient}@{_other(name)}", body, delivery)
        sent[sender, recipient, delivery].append(body)
        for _ in range(due.count(number)):
            if (part := chance.choice(sorted(parts))) in broken:
                mend(part)
            strike, cure = chance.choice(parts[part])
            time.sleep(chance.random() / 100)
            strike()
            broken[part] = (number + chance.randrange(_LONGEST), cure)
        for part in [part for part, (end, _) in broken.items() if end <= number]:
            mend(part)
    for part in list(broken):
        mend(part)
    return sent


def _other(name: str) -> str:
    return "west" if name == "east" else "east"


def _unread(rig: Rig) -> bool:
    return bool(rig.query("SELECT 1 FROM messages WHERE settled IS NULL AND kind != 'notice' LIMIT 1"))
