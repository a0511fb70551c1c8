"""A real nats-server on loopback, and waiting for machines to meet on it."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from chaos.cable import Cable
from session_messaging.testing import until


class NatsServer:
    """It keeps its port and its data when it is started again."""

    def __init__(self, folder: Path, settings: str = "", *, jetstream: bool = True) -> None:
        self._program = shutil.which("nats-server")
        assert self._program, "nats-server is not installed. On Debian: apt-get install nats-server"
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self.port = folder, -1
        storage = f"jetstream {{ store_dir: {json.dumps(str(folder / 'data'))} }}\n" * jetstream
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


def status_of(rig, session):
    return next((status for (status,) in rig.query("SELECT status FROM sessions WHERE id = ?", session)), None)


def online(rig, session):
    """Wait until `rig` has heard of a remote session, and give its id."""
    until(lambda: status_of(rig, session) not in (None, "offline"), 60)
    return session


def connected(rig):
    until(lambda: rig.query("SELECT connected FROM nats_home")[0][0], 60)
