"""A loopback TCP proxy in front of a server, which can be cut, unplugged or stalled."""

import socket
import threading
from contextlib import suppress
from typing import Self


class Cable:
    def __init__(self, port: int, scheme: str = "http") -> None:
        self._port = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"{scheme}://127.0.0.1:{self._listener.getsockname()[1]}"
        #: New connections are dropped at once.
        self.unplugged = False
        #: Connections stay open, and whatever is sent on them vanishes.
        self.stalled = False
        #: The next request that holds these bytes gets through, but its answer does not.
        self.lose_answer_to = b""
        #: Everything that clients sent.
        self.sent = bytearray()
        #: Both ends of each open connection.
        self.connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        _drop(self._listener)
        self.cut()

    def cut(self) -> None:
        """Break the open connections, which also ends a stall."""
        _drop(*self.connections.copy())
        self.stalled = False

    def stall(self) -> None:
        self.stalled = True

    def unplug(self) -> None:
        self.unplugged = True
        self.cut()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far, deaf = socket.socket(), threading.Event()
                if self.unplugged or far.connect_ex(("127.0.0.1", self._port)):
                    _drop(near, far)
                    continue
                self.connections |= {near, far}
                for ends in ((near, far, deaf, True), (far, near, deaf, False)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source: socket.socket, sink: socket.socket, deaf: threading.Event, outward: bool) -> None:
        with suppress(OSError):
            while (data := source.recv(1 << 16)) and (outward or not deaf.is_set()):
                if outward:
                    self.sent += data
                    if self.lose_answer_to and self.lose_answer_to in data:
                        self.lose_answer_to = b""
                        deaf.set()
                if not self.stalled:
                    sink.sendall(data)
        self.connections -= {source, sink}
        _drop(source, sink)


def _drop(*ends: socket.socket) -> None:
    for end in ends:
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()
