"""A machine that says whatever a test likes."""

import json
import socket
import threading
from contextlib import suppress

from chaos.nats_server import NatsServer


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
