"""The real HAPI hub on loopback, with a scratch home and with its push and relay services off."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from session_messaging.testing import until

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def hapi_command() -> str:
    if found := shutil.which("hapi"):
        return found
    raise RuntimeError("`hapi` is not on PATH. Run `npm install @twsxtd/hapi@0.30.7`, and add node_modules/.bin to it.")


class RealHub:
    """A token of `secret:name` opens the namespace `name`, which sees no other's sessions."""

    def __init__(self, home: Path) -> None:
        self.home, self.secret = home, secrets.token_hex(16)
        self._process: subprocess.Popen[bytes] | None = None
        home.mkdir(parents=True, exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()

    def start(self) -> None:
        settings = {
            "HAPI_LISTEN_HOST": "127.0.0.1",
            "HAPI_LISTEN_PORT": str(self.port),
            "HAPI_PUBLIC_URL": self.url,
            "HAPI_IOS_PUSH": "off",
            "HAPI_ANDROID_PUSH": "off",
        }
        with (self.home / "hub.log").open("ab") as log:
            self._process = subprocess.Popen(
                [hapi_command(), "hub", "--no-relay"],
                env=self._environment(self.secret, "hub") | settings,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # The command is a launcher, so a kill must take its child too.
            )
        try:
            until(self._answers, 90)
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            until(lambda: not self._answers())

    def request(self, method: str, path: str, token: str = "", body: object = None) -> Any:
        """`token` is an access token, which this exchanges where the route needs that."""
        if token and path.startswith("/api/"):
            token = self.request("POST", "/api/auth", body={"accessToken": token})["token"]
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with _DIRECT.open(urllib.request.Request(self.url + path, data, headers, method=method), timeout=60) as answer:
            return json.load(answer)

    def active(self, token: str) -> dict[str, str]:
        """The ids of the sessions that take messages, by name."""
        sessions = self.request("GET", "/api/sessions", token)["sessions"]
        return {session["metadata"]["name"]: session["id"] for session in sessions if session["active"]}

    def published(self, token: str, name: str) -> str:
        """Wait for a session to be active, and give its id."""
        return until(lambda: self.active(token).get(name))

    def cli(self, token: str, *arguments: str) -> str:
        """What one of HAPI's own client commands prints."""
        done = subprocess.run(
            [hapi_command(), *arguments], env=self._environment(token, "client"), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def _environment(self, token: str, home: str) -> dict[str, str]:
        """Nothing of the user's own HAPI set-up is inherited."""
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "HAPI_HOME": str(self.home / home),
            "HAPI_API_URL": self.url,
            "CLI_API_TOKEN": token,
        }

    def _answers(self) -> bool:
        with suppress(OSError):
            return bool(self.request("GET", "/health"))
        return False
