"""Start the child as DSH does, stand in for DSH on its wire, and carry one message through a scratch store."""

import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from session_messaging.errors import Problem
from session_messaging.hosts.dsh.wire import decode
from session_messaging.runtime import MAIN_ROW
from session_messaging.values import Finding, Json

SECONDS = 60
_BODY = "ping 你好"
_EMPTY_LOG = {"seq": 0, "events": [], "inbox": {"next-step": [], "next-turn": []}, "awake": False, "borrowed": False}


def trial(command: Sequence[str], cure: str) -> Finding:
    """`command` lacks only its last argument, the home. `cure` is for a child that cannot say what is wrong."""
    with tempfile.TemporaryDirectory(prefix="doctor-") as home, Path(home, "output").open("w+b") as output:
        try:
            child = subprocess.Popen(
                [*command, home], cwd=home, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=output
            )
        except OSError as error:
            return Finding(False, f"The Python child cannot start with {command[0]}: {error.strerror}.", cure)
        watchdog = threading.Timer(SECONDS, child.kill)
        watchdog.start()
        problem: str | None = ""
        try:
            with suppress(OSError), child:
                problem = _converse(child, home)
        except Problem as explained:
            return Finding.of(explained)
        finally:
            watchdog.cancel()
        if problem is None:
            return Finding(True, f"The Python child starts with {command[0]}, and carried a message.")
        output.seek(0)
        last_words = output.read().decode(errors="replace").strip().rpartition("\n")[2]
        problem = problem or f"it exited ({child.returncode}) {last_words}".strip()
        return Finding(False, f"The Python child ({command[0]}) did not carry a message: {problem}", cure)


def _converse(child: "subprocess.Popen[bytes]", home: str) -> str | None:
    """What went wrong, which is empty if the child hung up, or None. Raises a `Problem` that the child explains."""
    assert child.stdin and child.stdout
    writer, now, arrived = child.stdin, time.time() * 1000, False

    def send(**packet: object) -> None:
        writer.write(json.dumps({"jsonrpc": "2.0", **packet}).encode() + b"\n")
        writer.flush()

    facts = {"cwd": home, "activeAt": now, "live": True, "status": "idle", "questions": [], "sandbox": "read-only"}
    sessions = [
        {"id": name, "title": name, "blank": False, "dependent": False, **facts} for name in ("sender", "recipient")
    ]
    answers: Json = {"list": {"at": now, "sessions": [], "archived": None}, "read": _EMPTY_LOG, "put": True}
    send(method="sessions", params={"sessions": sessions})
    send(id=1, method="configure", params={"profile": {}, "rows": [{"id": MAIN_ROW}]})
    for packet in filter(None, map(decode, child.stdout)):
        if error := packet.get("error"):
            if code := error.get("data"):
                raise Problem(code, f"The Python child does not work: {error['message']}")
            return str(error.get("message"))
        if "method" in packet:
            arrived |= packet["method"] == "put" and _BODY in str(packet["params"]["items"])
            if "id" in packet:
                send(id=packet["id"], result=answers.get(packet["method"]))
        elif packet["id"] == 1:
            arguments = json.dumps({"session_id": "recipient", "message": _BODY})
            call = {"id": "sender", "name": "session_send_message", "arguments": arguments, "logged": False}
            send(id=2, method="call", params=call)
        elif not arrived:
            return f"it answered: {packet['result']['text']}"
        else:
            return None
    return ""
