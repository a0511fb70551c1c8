"""One namespace of the real hub. HAPI's agents and runners need real models, so scripted clients take their seats."""

import asyncio
import json
import threading
import time
import uuid

import socketio

from session_messaging.testing import until


class Space:
    def __init__(self, hub, token):
        self.hub, self.token = hub, token
        self._loop, self._sockets = asyncio.new_event_loop(), []
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        for socket in self._sockets:
            self.run(socket.disconnect())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def row(self, **config):
        """Rows that name this hub."""
        return {"hapi": {"apiUrl": self.hub.url, **config}}

    def request(self, method, path, body=None):
        return self.hub.request(method, path, self.token, body)

    def published(self, name):
        return self.hub.published(self.token, name)

    def active(self):
        return self.hub.active(self.token)

    def write(self, session, text, **more):
        """As HAPI's page and `hapi ping-peer` do."""
        self.request("POST", f"/api/sessions/{session}/messages", {"text": text, **more})

    def rows(self, session):
        return self.request("GET", f"/cli/sessions/{session}/messages?afterSeq=0")["messages"]

    def notes(self, session):
        """What a published session's home wrote in its conversation on the hub."""
        contents = [row["content"] for row in self.rows(session) if isinstance(row["content"], dict)]
        return [each["content"]["data"]["message"] for each in contents if each.get("role") == "agent"]

    def session(self, name, key=None, **metadata):
        """The id of a new session, which is inactive."""
        about = {"name": name, "path": "/srv/app", "host": "far", "flavor": "codex", **metadata}
        key = key or str(uuid.uuid4())
        body = {"tag": f"session-messaging:{key}", "id": key, "metadata": about, "agentState": None}
        return self.request("POST", "/cli/sessions", body)["session"]["id"]

    def agent(self, name, mode="default", **metadata):
        return Agent(self, self.session(name, **metadata), mode)

    def runner(self, spawn):
        """Bring the host "far" online. The hub has `spawn` start an agent when it resumes a session there."""

        async def answer(_request):
            return json.dumps({"type": "success", "sessionId": (await asyncio.to_thread(spawn)).id})

        machine = str(uuid.uuid4())
        about = {"host": "far", "platform": "linux", "happyCliVersion": "0.30.7"}
        self.request("POST", "/cli/machines", {"id": machine, "metadata": about})
        socket = self.connect({"clientType": "machine-scoped", "machineId": machine}, {"rpc-request": answer})
        self.emit(socket, "rpc-register", {"method": f"{machine}:spawn-happy-session"})
        self.emit(socket, "machine-alive", {"machineId": machine, "time": int(time.time() * 1000)})

    def connect(self, auth, handlers):
        async def connect():
            socket = socketio.AsyncClient(reconnection=False, handle_sigint=False)
            for event, handler in handlers.items():
                socket.on(event, handler, "/cli")
            options = {"transports": ["websocket"], "namespaces": ["/cli"], "wait_timeout": 30}
            await socket.connect(self.hub.url, auth={"token": self.token, **auth}, **options)
            return socket

        self._sockets.append(socket := self.run(connect()))
        return socket

    def emit(self, socket, event, data):
        self.run(socket.emit(event, data, "/cli"))
        self.run(socket.call("ping", namespace="/cli"))

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(60)


class Agent:
    """Active for the hub's 30 seconds. It keeps every push, repeats included."""

    def __init__(self, space, key, mode="default"):
        self.id, self.pushed, self._space = key, [], space
        auth = {"clientType": "session-scoped", "sessionId": key}
        self._socket = space.connect(auth, {"update": self._update})
        self.beat(permissionMode=mode)

    @property
    def texts(self):
        return [message["content"]["content"]["text"] for message in self.pushed]

    def tell(self, event, **facts):
        self._space.emit(self._socket, event, {"sid": self.id, **facts})

    def beat(self, **facts):
        self.tell("session-alive", time=int(time.time() * 1000), **facts)

    def say(self, text):
        content = {"type": "codex", "data": {"type": "message", "message": text}}
        self.tell("message", message={"role": "agent", "content": content})

    def consume(self, count):
        until(lambda: len(self.pushed) >= count)
        self.tell("messages-consumed", localIds=[message["localId"] for message in self.pushed])

    def _update(self, update):
        if update["body"]["t"] == "new-message":
            self.pushed.append(update["body"]["message"])
        return {"removed": True}  # The answer when a person cancels a queued message.


def ping(rig, sender, to, message):
    return rig.call(sender, "ping_peer", sessionIdPrefix=to, message=message)


def held(rig):
    """The id and cause of each held message."""
    return rig.query("SELECT id, code FROM messages WHERE state = 'held' ORDER BY seq")
