"""Serve a scripted `Model` to DSH on loopback, in the streaming form of the Messages API."""

import json
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice, takewhile

from session_messaging.testing.model import Call, Model, Outage, Step
from session_messaging.values import Json


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, model: Model) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model, self.url = model, f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ModelServer

    def do_POST(self) -> None:
        with suppress(ConnectionError, json.JSONDecodeError):  # DSH was stopped or killed mid-request.
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            step = _step(self.headers.get("x-deepseek-harness-session-id", ""), request)
            try:
                answer = self.server.model.answer(step) if step.tools else "Untitled"  # DSH asks for titles too.
            except Outage as outage:
                self._fail(outage.status_code)
            except Exception as error:
                body = {"type": "error", "error": {"type": "invalid_request_error", "message": repr(error)}}
                self._reply(400, "application/json", json.dumps(body))
            else:
                self._send_events(_stream(answer))

    def _fail(self, status: int | None) -> None:
        if status is None:
            self._send_events(islice(_stream("Half of a"), 3))
        else:
            self._reply(
                status, "application/json", json.dumps({"type": "error", "error": {"message": "Out of service"}})
            )

    def _send_events(self, events: Iterable[Json]) -> None:
        lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        self._reply(200, "text/event-stream", "".join(lines))

    def _reply(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments: object) -> None:
        """Keep quiet."""


def _step(session: str, request: Json) -> Step:
    since = list(takewhile(lambda message: message["role"] != "assistant", reversed(request["messages"])))
    blocks = [block for message in reversed(since) for block in message["content"]]
    results = [block["content"] for block in blocks if block["type"] == "tool_result"]
    result = "".join(part.get("text", "") for part in results[-1]) if results else None
    text = "".join(block.get("text", "") for block in blocks)
    return Step(session, text, result, [tool["name"] for tool in request.get("tools", ())], request)


def _stream(answer: str | Call) -> Iterator[Json]:
    key, usage = uuid.uuid4().hex, {"input_tokens": 1, "output_tokens": 1}
    yield {"type": "message_start", "message": {"id": key, "role": "assistant", "content": [], "usage": usage}}
    if isinstance(answer, Call):
        start: Json = {"type": "tool_use", "id": f"call_{key}", "name": answer.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}
    else:
        start, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
    yield {"type": "content_block_start", "index": 0, "content_block": start}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if isinstance(answer, Call) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}
