"""A real nats-server on loopback, a cluster of three, and waiting for machines to meet there."""

import asyncio
import json
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import nats

from chaos.cable import Cable
from session_messaging.remote.nats.stream import STREAM
from session_messaging.testing import until


class NatsServer:
    """It keeps its port and its data when it is started again."""

    def __init__(self, folder: Path, settings: str = "", *, jetstream: bool = True) -> None:
        self._program = shutil.which("nats-server")
        assert self._program, "nats-server is not installed. On Debian: apt-get install nats-server"
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self.port = folder, -1
        storage = f"jetstream {{ store_dir: {json.dumps(str(folder / 'data'))} }}\n" if jetstream else ""
        (folder / "nats.conf").write_text(storage + settings)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    @property
    def url(self):
        return f"nats://127.0.0.1:{self.port}"

    def start(self):
        log = self._folder / "log"
        with log.open("w") as output:
            command = [self._program, "-c", self._folder / "nats.conf", "-a", "127.0.0.1", "-p", str(self.port)]
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        until(lambda: "Server is ready" in log.read_text() or self._process.poll() is not None)
        assert self._process.poll() is None, log.read_text()
        self.port = int(re.search(r"client connections on 127\.0\.0\.1:(\d+)", log.read_text())[1])

    def cable(self) -> Cable:
        return Cable(self.port, "nats")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def wipe(self):
        """Come back with nothing, as after the loss of a disk."""
        self.kill()
        shutil.rmtree(self._folder / "data")
        self.start()

    def ask(self, request: str, body: dict | None = None) -> dict:
        """JetStream's answer to a request such as `STREAM.INFO.name`. It is empty if there is none."""

        async def ask():
            async with await nats.connect(self.url, allow_reconnect=False) as client:
                with suppress(nats.errors.TimeoutError, nats.errors.NoRespondersError):
                    payload = json.dumps(body).encode() if body else b""
                    return json.loads((await client.request(f"$JS.API.{request}", payload, timeout=2)).data)
            return {}

        return asyncio.run(ask())


class NatsCluster:
    """Three nodes, by name."""

    def __init__(self, folder: Path, settings: str = "") -> None:
        ports = _free_ports(3)
        routes = json.dumps([f"nats://127.0.0.1:{port}" for port in ports])
        self.nodes: dict[str, NatsServer] = {}
        for number, port in enumerate(ports):
            cluster = f'cluster {{ name: loopback, listen: "127.0.0.1:{port}", routes: {routes} }}'
            name = f"node{number}"
            self.nodes[name] = NatsServer(folder / name, f"server_name: {name}\n{cluster}\n{settings}")

    def __enter__(self):
        with ExitStack() as starting:
            for node in self.nodes.values():
                starting.enter_context(node)
            until(self._has_room_for_three_copies, 90)
            self._running = starting.pop_all()
        return self

    def __exit__(self, *exception):
        self._running.close()

    @property
    def urls(self):
        return [node.url for node in self.nodes.values()]

    def leader(self) -> NatsServer:
        """The node that serves the mail stream. All three must be up."""
        return self.nodes[until(lambda: self._placement(f"STREAM.INFO.{STREAM}").get("leader"), 90)]

    def kill_leader(self) -> None:
        self._dead = self.leader()
        self._dead.kill()

    def revive(self) -> None:
        """Start the node that `kill_leader` killed, and wait until the cluster can spare another."""
        self._dead.start()
        until(self.replicated, 120)

    def replicated(self, *machines: str) -> bool:
        """Whether every node has an up-to-date copy of the mail stream, and of these machines' consumers."""
        for request in (f"STREAM.INFO.{STREAM}", *(f"CONSUMER.INFO.{STREAM}.{name}" for name in machines)):
            followers = self._placement(request).get("replicas", [])
            if [follower["current"] for follower in followers] != [True, True]:
                return False
        return True

    def _placement(self, request: str) -> dict:
        return self.nodes["node0"].ask(request).get("cluster", {})

    def _has_room_for_three_copies(self) -> bool:
        node = self.nodes["node0"]
        if "config" not in node.ask("STREAM.CREATE.PROBE", {"name": "PROBE", "num_replicas": 3}):
            return False
        return node.ask("STREAM.DELETE.PROBE").get("success", False)


def _free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def status_of(rig, session):
    return next((status for (status,) in rig.query("SELECT status FROM sessions WHERE id = ?", session)), None)


def online(rig, session):
    """Wait until `rig` has heard of a remote session, and give its id."""
    until(lambda: status_of(rig, session) not in (None, "offline"), 60)
    return session


def connected(rig):
    until(lambda: rig.query("SELECT connected FROM nats_home")[0][0], 60)
