"""A real DSH process with a scratch home, a scripted model and a probe. Needs the `dsh` extra."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from session_messaging.errors import Refusal
from session_messaging.testing.model import Model
from session_messaging.testing.model_server import ModelServer
from session_messaging.testing.rig import until

_HERE = Path(__file__).parent
WEB_REPAIR = _HERE / "web_repair.yml"


def dsh_command() -> list[str]:
    """The command in `SESSION_MESSAGING_DSH`, or else the DSH of the `dsh` extra."""
    if command := os.environ.get("SESSION_MESSAGING_DSH", "").strip():
        words = shlex.shlex(command, posix=True)
        words.whitespace_split, words.commenters = True, ""
        if os.name == "nt":
            words.escape = ""  # A backslash there is part of a path.
        name, *arguments = words
        if not (program := shutil.which(name)):
            raise Refusal(
                "no_dsh", f"SESSION_MESSAGING_DSH names {name}, which is not a program.", "Correct or unset it."
            )
        return [str(Path(program).absolute()), *arguments]
    try:
        from deepseek_harness_runtime import resolve_bundled_launch_args  # type: ignore[import-untyped]
    except ImportError as error:
        raise Refusal("no_dsh", "DSH is not installed here.", 'Install this package with its "dsh" extra.') from error
    return list(resolve_bundled_launch_args())


def dsh_environment(home: Path, model_url: str) -> dict[str, str]:
    """Nothing leaves the machine, and no real key is needed or sent."""
    scripted = {"DEEPSEEK_BASE_URL": model_url, "DEEPSEEK_API_KEY": "scripted", "DSH_TELEMETRY_DISABLED": "1"}
    return {**os.environ, "DSH_HOME": str(home), **scripted}


def _first_patches(profile: str) -> list[Path]:
    chosen = os.environ.get("SESSION_MESSAGING_DSH_PATCH")
    patches = [Path(chosen).absolute()] if chosen else []
    return [*patches, WEB_REPAIR] if profile == "web" else patches


class DshProcess:
    """Started at once. `js` runs code inside it.

    A patch file in `SESSION_MESSAGING_DSH_PATCH` is applied before all the others.
    """

    def __init__(
        self, home: Path, model: Model, profile: str, patches: Sequence[str | Path], env: Mapping[str, str | None]
    ) -> None:
        self._server = ModelServer(model)
        self._folder = Path(tempfile.mkdtemp(prefix="dsh-"))
        self._address, self._log, probe = (self._folder / name for name in ("address", "log", "probe.yml"))
        # A copy, because DSH would serve the browser half of whichever package the file lies in.
        script = Path(shutil.copy(_HERE / "probe.js", self._folder / "probe.mjs"))
        row = {"id": "probe", "name": script.as_uri(), "config": {"addressFile": str(self._address)}}
        probe.write_text(json.dumps([{"insert": [row]}]))
        web = profile == "web"
        command = [*dsh_command(), "--profile", profile]
        command += [f"--patch={patch}" for patch in (*_first_patches(profile), *patches, probe)]
        if web:
            command += ["--no-open", "--host", "127.0.0.1", "--port", "0"]
        environment = {**dsh_environment(home, self._server.url), **env}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                command,
                env={name: value for name, value in environment.items() if value is not None},
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            until(lambda: self.process.poll() is not None or (self._address.exists() and (self.url or not web)), 120)
            if self.process.poll() is not None:
                raise Refusal("dsh_failed", f"DSH exited as it started:\n{self.output[-2000:]}")
            self.js("await ctx.get('loader').await()")
        except BaseException:
            self.kill()
            raise

    @property
    def output(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    @property
    def url(self) -> str:
        """The web page, with its sign-in token."""
        found = re.search(r"http://127\.0\.0\.1:\d+\S*", self.output)
        return found[0] if found else ""

    def js(self, code: str, /, **arguments: object) -> Any:
        """Run the body of an async function that sees `ctx`, and `arguments` as `a`."""
        if self.process.poll() is not None:  # Its port may be another program's by now.
            raise ConnectionError("DSH went away")
        address = json.loads(self._address.read_bytes())
        request = address["token"] + json.dumps({"code": code, "a": arguments})
        with socket.create_connection(("127.0.0.1", address["port"])) as probe, probe.makefile("rb") as reader:
            probe.sendall(f"{request}\n".encode())
            if not (answer := reader.read()):
                raise ConnectionError("DSH went away")
        if "error" in (reply := json.loads(answer)):
            raise RuntimeError(reply["error"])
        return reply["value"]

    def quit(self) -> str:
        """Let DSH shut down. Returns what it printed."""
        if os.name == "nt":  # A signal from outside would end it at once.
            with suppress(ConnectionError):
                self.js("process.emit('SIGTERM')")
        else:
            self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(20)
        return self.kill()

    def kill(self) -> str:
        """End DSH alone, so that its child has to notice. Returns what DSH printed."""
        self.process.kill()
        self.process.communicate()
        self._server.close()
        output = self.output
        shutil.rmtree(self._folder)
        return output
