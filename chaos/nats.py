"""Two machines keep writing to each other while the server, the cables and the machines themselves fail.

One is real DSH and the other is embedded. Each has a home of its own, and a cable to each real nats-server: one
server, or the three nodes of a cluster.
"""

import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from chaos.cable import Cable
from chaos.nats_server import NatsCluster, NatsServer, connected, online
from chaos.tally import Sends, Tally, tally
from session_messaging.testing import DshRig, EmbeddedRig, Rig, until

_UNMETERED = {"maxMessagesPerMinute": 1_000_000, "maxUnread": 1_000_000}
#: They differ, so a long message is refused at once in the west, and fails with a notice when it is sent there.
_MAX_BYTES = {"east": 4000, "west": 2000}
_LONG_EVERY = 13
_SESSIONS = 2
#: A fault lasts for up to this many sends.
_LONGEST = 8

#: What breaks, by name: how, and how it is mended.
Faults = dict[str, list[tuple[Callable[[], object], Callable[[], object]]]]


def run(seed: int, messages: int, faults: int, *, clustered: bool = False) -> Tally:
    """In a cluster, one node at a time dies. The last one stays dead, and every message must arrive without it."""
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        if clustered:
            cluster = running.enter_context(NatsCluster(folder / "cluster"))
            servers = list(cluster.nodes.values())
            parts: Faults = {"server": [(cluster.kill_leader, cluster.revive)]}
        else:
            server = running.enter_context(NatsServer(folder / "server"))
            servers = [server]
            parts = {"server": [(server.kill, server.start), (server.kill, server.wipe)]}
        rigs: dict[str, Rig] = {}
        for name, host in (("east", DshRig), ("west", EmbeddedRig)):
            cables = [running.enter_context(each.cable()) for each in servers]
            rows = {
                "session-messaging": _UNMETERED | {"maxMessageBytes": _MAX_BYTES[name]},
                "nats": {"servers": [cable.url for cable in cables], "machine": name, "trust": True},
            }
            rig = rigs[name] = running.enter_context(host(folder / name, rows))
            parts[name] = [(rig.kill, rig.start)]
            cut, stall = partial(_each, Cable.cut, cables), partial(_each, Cable.stall, cables)
            parts[f"cables of {name}"] = [(cut, cut), (stall, cut)]
        sessions = {name: [rig.session(f"{name} {n}") for n in range(_SESSIONS)] for name, rig in rigs.items()}
        for name in rigs:
            for session in sessions[_other(name)]:
                online(rigs[name], f"{session}@{_other(name)}")

        chance, sends = random.Random(seed), Sends()
        if clustered:
            _exchange(chance, rigs, sessions, parts, sends, range(messages // 2), faults - 1)
            cluster.kill_leader()
            _exchange(chance, rigs, sessions, {}, sends, range(messages // 2, messages), 0)
        else:
            _exchange(chance, rigs, sessions, parts, sends, range(messages), faults)
        with suppress(TimeoutError):  # What has not arrived by then is counted as lost.
            until(lambda: not any(_unread(rig) for rig in rigs.values()), 120 + messages / 10)
        read = defaultdict(list)
        for name, rig in rigs.items():
            rig.idle()
            for session in sessions[name]:
                sends.note_failures(rig.history(session))
                for body in rig.received(session):
                    sender, delivery, *_ = body.split()
                    read[sender, session, delivery].append(body)
        return tally("NATS cluster" if clustered else "NATS server", faults, sends, read)


def _exchange(
    chance: random.Random,
    rigs: dict[str, Rig],
    sessions: dict[str, list[str]],
    parts: Faults,
    sends: Sends,
    numbers: range,
    faults: int,
) -> None:
    """Faults overlap, and each strikes right after a send, while that is still under way."""
    due = sorted(chance.choice(numbers) for _ in range(faults))
    broken: dict[str, tuple[int, Callable[[], object]]] = {}

    def mend(part: str) -> None:
        broken.pop(part)[1]()
        if not broken:  # Or the machines could spend the whole run between two attempts to connect.
            for rig in rigs.values():
                connected(rig)

    for number in numbers:
        if broken.keys() >= rigs.keys():
            mend(chance.choice(sorted(rigs)))
        name = chance.choice(sorted(rigs.keys() - broken.keys()))
        sender, recipient = chance.choice(sessions[name]), chance.choice(sessions[_other(name)])
        delivery = chance.choice(["steer", "queue"])
        body = f"{sender} {delivery} {number}"
        if number % _LONG_EVERY == 0:
            body += " " + "x" * _MAX_BYTES["west"]
        send = partial(rigs[name].send, sender, f"{recipient}@{_other(name)}", body, delivery)
        sends.attempt((sender, recipient, delivery), body, send)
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


def _each(action: Callable[[Cable], None], cables: list[Cable]) -> None:
    for cable in cables:
        action(cable)


def _other(name: str) -> str:
    return "west" if name == "east" else "east"


def _unread(rig: Rig) -> bool:
    return bool(rig.query("SELECT 1 FROM messages WHERE settled IS NULL AND delivery != 'context' LIMIT 1"))
