"""A machine that says whatever a test likes, and a server that speaks as newer ones do."""

import asyncio
import json
import socket
import threading
from contextlib import suppress

from chaos.cable import Cable
from chaos.nats_server import NatsServer
from session_messaging.config.settings import make_config
from session_messaging.remote.nats import Nats
from session_messaging.testing import until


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

    def beat(self, *sessions: dict, store="s1", heard=None, **more):
        roster = f"r{abs(hash(json.dumps(sessions)))}"
        self.publish(
            f"beat.{self.name}", {"store": store, "roster": roster, "heard": heard or {}, "sessions": sessions, **more}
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


class NewAckSubjects(Cable):
    """Makes an older server look like one with `js_ack_fc_v2`, whose ack subjects hold a domain and an account."""

    OLD, NEW = b" $JS.ACK.SESSION_MESSAGING.", b" $JS.ACK._.szMpdrwD.SESSION_MESSAGING."

    def _pump(self, source, sink, deaf, outward):
        before, after = (self.NEW, self.OLD) if outward else (self.OLD, self.NEW)
        with suppress(OSError), source.makefile("rb") as lines:
            for line in lines:
                sink.sendall(line.replace(before, after))


def diagnose(**settings):
    """What `doctor` says of one server."""
    [finding] = asyncio.run(Nats.diagnose(make_config(Nats, settings)))
    return finding


def pass_time(rigs, check):
    """Hurry the beats along until `check` holds."""

    def tick():
        for rig in rigs:
            rig.clock.advance(0.2)
        return check()

    return until(tick)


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
