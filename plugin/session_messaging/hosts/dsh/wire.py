"""JSON-RPC 2.0 in both directions, one JSON text on each line."""

import asyncio
import inspect
import itertools
import json
import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, BinaryIO

from session_messaging.errors import Problem
from session_messaging.values import Json

MAX_LINE_BYTES = 64 * 1024 * 1024
#: How long the process may take to close once DSH is gone.
GRACE_SECONDS = 2.0
#: The `BridgeError.code` for something that this DSH profile does not have.
NO_SERVICE = "service/missing"
_FAILED = -32000

log = logging.getLogger(__name__)


class BridgeError(Exception):
    """DSH did not do what was asked. `code` is DSH's own, if it gave one."""

    def __init__(self, text: str, code: str) -> None:
        super().__init__(text)
        self.code = code


def decode(line: bytes) -> Json | None:
    """A request, notification or response. Anything else is None."""
    try:
        packet = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(packet, dict) or not isinstance(packet.get("id"), int | None):
        return None
    if "method" in packet:
        return packet if isinstance(packet["method"], str) and isinstance(packet.get("params"), dict) else None
    return packet if "id" in packet and isinstance(packet.get("error", {}), dict) else None


class Wire:
    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader, self._writer = reader, writer
        self._ids = itertools.count(1)
        self._asked: dict[int, asyncio.Future[Any]] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}

    async def serve(self, methods: Mapping[str, Callable[..., Any]]) -> None:
        """Answer until the other side hangs up. A notification is handled at once, a request in a task."""
        self._methods = {**methods, "cancel": self._cancel}
        closed = asyncio.Event()
        threading.Thread(target=self._read, args=(asyncio.get_running_loop(), closed), daemon=True).start()
        await closed.wait()
        for task in self._serving.values():
            task.cancel()

    async def call(self, method: str, /, **params: object) -> Any:
        key = next(self._ids)
        answer = self._asked[key] = asyncio.get_running_loop().create_future()
        try:
            self._send({"id": key, "method": method, "params": params})
            return await answer
        except asyncio.CancelledError:
            self.notify("cancel", id=key)
            raise
        finally:
            del self._asked[key]

    def notify(self, method: str, /, **params: object) -> None:
        self._send({"method": method, "params": params})

    def _send(self, packet: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", **packet}).encode() + b"\n"
        with suppress(OSError):  # DSH is gone, and the reader is about to say so.
            self._writer.write(line)
            self._writer.flush()

    def _read(self, loop: asyncio.AbstractEventLoop, closed: asyncio.Event) -> None:
        """In a thread, because asyncio cannot read standard input on every system."""
        with suppress(OSError, RuntimeError):
            while line := self._reader.readline(MAX_LINE_BYTES):
                if packet := decode(line):
                    loop.call_soon_threadsafe(self._receive, packet)
                else:
                    log.warning("Ignored %d bytes from the bridge that are not a JSON-RPC message.", len(line))
            loop.call_soon_threadsafe(closed.set)
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    def _receive(self, packet: Json) -> None:
        key = packet.get("id")
        if "method" not in packet:
            if (answer := self._asked.get(key or 0)) and not answer.done():
                if error := packet.get("error"):
                    answer.set_exception(BridgeError(str(error.get("message")), str(error.get("data", ""))))
                else:
                    answer.set_result(packet.get("result"))
        elif key is None:
            self._methods[packet["method"]](**packet["params"])
        else:
            self._serving[key] = asyncio.create_task(self._answer(key, packet["method"], packet["params"]))

    async def _answer(self, key: int, method: str, params: Json) -> None:
        try:
            result = self._methods[method](**params)
            self._send({"id": key, "result": await result if inspect.isawaitable(result) else result})
        except Problem as problem:
            self._send({"id": key, "error": {"code": _FAILED, "message": str(problem), "data": problem.code}})
        except Exception as error:
            log.exception("%s failed", method)
            self._send({"id": key, "error": {"code": _FAILED, "message": f"[internal] {error!r}. Tell the user."}})
        finally:
            self._serving.pop(key, None)

    def _cancel(self, id: int) -> None:
        if task := self._serving.pop(id, None):
            task.cancel()
