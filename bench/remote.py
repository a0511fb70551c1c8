"""A message to another machine beside a local one, and how listing and sending scale with the number of machines."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from bench.figures import Figure, median_ms
from chaos.nats_server import NatsServer, connected, online
from session_messaging.testing import Call, DshRig, EmbeddedRig, Model, Rig, Step, until
from session_messaging.testing.rig import Rows
from tests.nats.network import Stranger, listed

_MESSAGES = 25
_CALLS = 100
_MACHINES = 50
_SESSIONS_EACH = 20


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        for part in (_latency, _scale):
            folder = Path(scratch, part.__name__)
            with NatsServer(folder / "server") as server:
                yield from part(folder, server)


def _rows(server: NatsServer, name: str) -> Rows:
    return {
        "session-messaging": {"maxMessagesPerMinute": 1_000_000, "maxUnread": 1_000_000},
        "nats": {"servers": [server.url], "machine": name, "trust": True},
    }


def _latency(folder: Path, server: NatsServer) -> Iterator[Figure]:
    """Two real DSH homes. Local and remote messages alternate, so both meet the same noise."""
    model = Model()
    with (
        DshRig(folder / "east", _rows(server, "east"), model) as east,
        DshRig(folder / "west", _rows(server, "west"), model) as west,
    ):
        sender, near, far = east.session("Sender"), east.session("Near"), west.session("Far")
        addresses = {near: near, far: online(east, f"{far}@west")}
        times: dict[str, list[float]] = {near: [], far: []}
        for run in range(_MESSAGES + 1):
            for session, address in addresses.items():
                times[session].append(_one_message(east, sender, address, session, f"<{run}>"))
    local, remote = (statistics.median(times[session][1:]) for session in addresses)
    yield Figure("Tool call to the recipient's model request, across machines / local", remote, "ms", local, at_most=2)


def _one_message(rig: Rig, sender: str, address: str, recipient: str, body: str) -> float:
    """From the moment that the sender's model answers with the call."""
    called = []

    def script(step: Step) -> Call | None:
        if step.result is not None:
            return None
        called.append(time.time())
        return Call("session_send_message", session_id=address, message=body, reply=False)

    rig.model.scripts[sender] = script
    rig.prompt(sender, "send")
    [step] = until(lambda: rig.model.seen(recipient, body))
    time.sleep(0.15)  # Both turns end meanwhile, so the next message starts from rest.
    return 1000 * (step.at - called[0])


def _scale(folder: Path, server: NatsServer) -> Iterator[Figure]:
    """Each simulated machine has its own connection, and publishes its sessions. None of them reads its mail."""
    with EmbeddedRig(folder / "home", _rows(server, "home")) as rig, ExitStack() as machines:
        caller, times = rig.session("Caller"), []
        connected(rig)
        for names in (range(1), range(1, _MACHINES)):
            for name in names:
                machine = machines.enter_context(Stranger(server, f"m{name}"))
                machine.beat(*(listed(f"s{number}", active_at=number) for number in range(_SESSIONS_EACH)))
                online(rig, f"s0@m{name}")
            times.append(_calls(rig, caller, names.stop))
    for work, one, many in zip(("session_list", "Send to another machine"), *times, strict=True):
        yield Figure(f"{work}, {_MACHINES} machines / 1", many, "ms", one, at_most=2)


def _calls(rig: Rig, caller: str, machines: int) -> tuple[float, float]:
    return (
        median_ms(lambda _: rig.call(caller, "session_list", all_workspaces=True), _CALLS),
        median_ms(
            lambda run: rig.send(caller, f"s{run % _SESSIONS_EACH}@m{run % machines}", f"{machines}.{run}"), _CALLS
        ),
    )
