"""A real nats-server on loopback, a cable to it that can be cut, and a machine that says whatever a test likes."""

import json
import os
import re
import selectors
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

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

    def kill(self):
        self._process.kill()
        self._process.wait()

    def wipe(self):
        """Come back with nothing, as after the loss of a disk."""
        self.kill()
        shutil.rmtree(self._folder / "data")
        self.start()


class Cable:
    """A TCP proxy to `server`."""

    def __init__(self, server: NatsServer) -> None:
        self._target, self._listener = server.port, socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self._listener.getsockname()[1]}"
        self._silent = False
        self._ends: dict[socket.socket, socket.socket] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._carry, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._closing.set()
        self._thread.join()
        for end in (self._listener, *self._ends):
            end.close()

    @property
    def connections(self):
        return len(self._ends) // 2

    def silence(self):
        """Until the next cut, swallow whatever either side sends, and tell neither."""
        self._silent = True

    def cut(self):
        """Break the open connections. New ones work."""
        for end in list(self._ends):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self._silent = False

    def _carry(self):
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            while not self._closing.is_set():
                for key, _ in selector.select(0.05):
                    if key.fileobj is self._listener:
                        self._join(selector, self._listener.accept()[0])
                    elif key.fileobj in self._ends and not self._pass(key.fileobj):
                        for end in (key.fileobj, self._ends[key.fileobj]):
                            selector.unregister(end)
                            del self._ends[end]
                            end.close()

    def _join(self, selector, near):
        try:
            far = socket.create_connection(("127.0.0.1", self._target))
        except OSError:
            near.close()
            return
        for end, other in ((near, far), (far, near)):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._ends[end] = other
            selector.register(end, selectors.EVENT_READ)

    def _pass(self, end):
        try:
            if (data := end.recv(1 << 16)) and not self._silent:
                self._ends[end].sendall(data)
        except OSError:
            return False
        return bool(data)


class Stranger:
    """A machine with none of our code: it speaks the NATS protocol by hand, and keeps all that the others publish."""

    def __init__(self, server: NatsServer, name: str = "stranger", **sign_in: str) -> None:
        self.name, self.number = name, 0
        self.heard: list[tuple[str, dict]] = []
        self.errors: list[bytes] = []
        self._socket = socket.create_connection(("127.0.0.1", server.port))
        self._pongs = threading.Semaphore(0)
        options = json.dumps({"verbose": False, "headers": True, "echo": False, **sign_in})
        threading.Thread(target=self._read, daemon=True).start()
        self.say(f"CONNECT {options}\r\n".encode())

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def say(self, protocol: bytes):
        self._socket.sendall(protocol + b"PING\r\n")
        assert self._pongs.acquire(timeout=30), self.errors

    def listen(self):
        self.say(b"SUB session-messaging.> 1\r\n")

    def publish(self, subject: str, payload):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.say(b"PUB session-messaging.%b %d\r\n%b\r\n" % (subject.encode(errors="surrogateescape"), len(data), data))

    def beat(self, *sessions: dict, store="s1", heard=None):
        roster = f"r{abs(hash(json.dumps(sessions)))}"
        self.publish(
            f"beat.{self.name}", {"store": store, "roster": roster, "heard": heard or {}, "sessions": sessions}
        )

    def write(self, machine: str, letter: dict) -> int:
        self.number += 1
        self.publish(f"mail.{machine}.{self.name}", {"number": self.number, "after": self.number - 1, "letter": letter})
        return self.number

    def letters(self, kind: str) -> dict[int, dict]:
        """Those of this type that were published for this machine, by number."""
        mine = [said for subject, said in self.heard if subject.startswith(f"session-messaging.mail.{self.name}.")]
        return {said["number"]: said["letter"] for said in mine if said["letter"]["type"] == kind}

    def _read(self):
        with suppress(OSError), self._socket.makefile("rb") as stream:
            for line in stream:
                verb, *words = line.split()
                if verb == b"MSG":
                    self.heard.append((words[0].decode(), json.loads(stream.read(int(words[-1]) + 2))))
                elif verb == b"PING":
                    self._socket.sendall(b"PONG\r\n")
                elif verb == b"PONG":
                    self._pongs.release()
                elif verb == b"-ERR":
                    self.errors.append(line)


def listed(key="s1", title="Far", workspace="/far", **more):
    """A session as the wire describes it."""
    return {"id": key, "title": title, "workspace": workspace, "status": "idle", **more}


def mail(recipient, body="hello", **changes):
    """A letter that carries a message."""
    fields = {"sender": listed(), "rights": 1, "kind": "message", "hint": "", "delivery": "steer", "hop": 1}
    return {"type": "mail", "recipient": recipient, "body": body, "created": 1 << 40, "answers": 0, **fields, **changes}


def sessions_seen(rig, caller):
    """What `session_list` shows in all workspaces, by id."""
    rows = rig.call(caller, "session_list", all_workspaces=True, limit=100).value["sessions"]
    return {row["session_id"]: row for row in rows}


def status_of(rig, session):
    return next((status for (status,) in rig.query("SELECT status FROM sessions WHERE id = ?", session)), None)


def online(rig, session):
    """Wait until `rig` has heard of a remote session, and give its id."""
    until(lambda: status_of(rig, session) not in (None, "offline"), 60)
    return session


def connected(rig):
    until(lambda: rig.query("SELECT connected FROM nats_home")[0][0], 60)
