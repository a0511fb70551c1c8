"""The probe runs code, and every user of the machine can reach its port."""

import json
import socket
from contextlib import suppress


def test_the_probe_runs_nothing_without_its_token(start_dsh):
    rig = start_dsh()
    port = json.loads(rig.dsh._address.read_bytes())["port"]
    request = json.dumps({"code": "globalThis.ran = true", "a": {}})

    for line in (request, "0" * 32 + request, "", "界" * 32 + request, "GET / HTTP/1.1"):
        with socket.create_connection(("127.0.0.1", port), 30) as caller, suppress(ConnectionResetError):
            caller.sendall(f"{line}\n".encode())
            assert caller.recv(1) == b""

    assert rig.js("return globalThis.ran") is None
