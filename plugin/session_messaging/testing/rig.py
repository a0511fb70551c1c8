"""What a test can do with either host: act as a person, call tools as a session, and look at what happened."""

import json
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from session_messaging.runtime import MAIN_ROW
from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from session_messaging.testing.model import Model
from session_messaging.values import Entry, Json, Result, Rights

T = TypeVar("T")

#: Row ids, each with its config. None switches a row off. "tasks" is short for "session-messaging-tasks".
Rows = Mapping[str, Json | None]
_SHORT = ("handoff", "team", "tasks", "coordination", "nats", "hapi")


def until(check: Callable[[], T | None], seconds: float = 30) -> T:
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still {value!r} after {seconds} s")
        time.sleep(0.01)
    return value


class Rig(ABC):
    """One process of a host. Several may share a `home` and a `model`."""

    def __init__(self, home: Path, rows: Rows | None = None, model: Model | None = None) -> None:
        self.home, self.model = home.resolve(), model or Model()
        #: The user's patch file.
        self.patch = self.home / "cordis.patch.yml"
        self.home.mkdir(parents=True, exist_ok=True)
        if rows is not None or not self.patch.exists():
            self._write_rows(rows or {})

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.quit()
        self.model.resume()

    @abstractmethod
    def start(self) -> None:
        """Start the host, or start it again."""

    @abstractmethod
    def quit(self) -> None:
        """A clean exit. Harmless if it is not running."""

    @abstractmethod
    def kill(self) -> None:
        """An exit with no chance to write anything."""

    @abstractmethod
    def configure(self, rows: Rows) -> None:
        """Replace the patch file with different rows, and wait for them to take effect."""

    @abstractmethod
    def session(self, title: str, workspace: str = "main", rights: Rights = Rights.WORKSPACE_WRITE) -> str:
        """Open a session that has had one turn, as a person would."""

    @abstractmethod
    def prompt(self, session: str, text: str) -> None:
        """Write as a person, without waiting for the turn."""

    @abstractmethod
    def call(self, session: str, name: str, /, **arguments: object) -> Result:
        """Call a tool as `session`, which this loads. Raises `Refusal`."""

    @abstractmethod
    def history(self, session: str) -> list[Entry]:
        """From the host's own record, without waking the session."""

    @abstractmethod
    def stop(self, session: str) -> None:
        """Press Stop."""

    @abstractmethod
    def rename(self, session: str, title: str) -> None: ...

    @abstractmethod
    def archive(self, session: str) -> None: ...

    @abstractmethod
    def remove(self, session: str, message: str) -> None:
        """Remove a waiting message, as a person."""

    @abstractmethod
    def decide(self, session: str, message: str, *, allow: bool, always: bool = False) -> None:
        """Look at what is held, and answer the hold that `message` is in, as the person at `session`."""

    @abstractmethod
    def idle(self) -> None:
        """Wait until nothing is running and nothing is about to."""

    def restart(self) -> None:
        self.quit()
        self.start()

    def busy(self, session: str) -> None:
        """Keep `session` in a model request until `model.resume(session)`."""
        self.model.pause(session)
        before = len(self.model.seen(session))
        self.prompt(session, "work")
        until(lambda: len(self.model.seen(session)) > before)

    def send(self, sender: str, recipient: str, message: str, delivery: str = "steer", *, reply: bool = False) -> Json:
        """One way, unless `reply` asks for the recipient's last words."""
        arguments = {"session_id": recipient, "message": message, "delivery": delivery, "reply": reply}
        return self.call(sender, "session_send_message", **arguments).value

    def received(self, session: str) -> list[str]:
        """The bodies of the relays in its history, without notices."""
        return [entry.body for entry in self._relays(session) if entry.source.get("messageKind") != "notice"]

    def notices(self, session: str) -> list[str]:
        """Those in its history, without `resumptions`: whether a restart cuts a turn short is often chance."""
        notices = [entry for entry in self._relays(session) if entry.source.get("messageKind") == "notice"]
        resumptions = self._resumption_ids()
        return [entry.body for entry in notices if entry.id not in resumptions]

    def resumptions(self, session: str) -> list[str]:
        """The notices in its history that told it to carry on."""
        relays, resumptions = self._relays(session), self._resumption_ids()
        return [entry.body for entry in relays if entry.id in resumptions]

    def title(self, session: str) -> str:
        """Waits until the store has the session, which can be a moment after its host has."""
        return str(until(lambda: self.query("SELECT title FROM sessions WHERE id = ?", session))[0][0])

    def state(self, message: str) -> str:
        return str(self.query("SELECT state FROM messages WHERE id = ?", message)[0][0])

    def query(self, sql: str, *parameters: object) -> list[Any]:
        """Read the store from outside."""
        with closing(sqlite3.connect(f"{(self.home / FOLDER / FILE).as_uri()}?mode=ro", uri=True)) as store:
            return store.execute(sql, parameters).fetchall()

    def workspace(self, name: str) -> Path:
        path = self.home / "work" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def _relays(self, session: str) -> list[Entry]:
        return [entry for entry in self.history(session) if entry.role == "relay"]

    def _resumption_ids(self) -> set[str]:
        return {key for (key,) in self.query("SELECT id FROM messages WHERE topic = 'resume'")}

    def _write_rows(self, rows: Rows) -> None:
        patches = [
            {"id": f"{MAIN_ROW}-{name}" if name in _SHORT else name, "disabled": config is None, "config": config or {}}
            for name, config in rows.items()
        ]
        draft = self.patch.with_suffix(".tmp")
        draft.write_text(json.dumps(patches, ensure_ascii=False), encoding="utf-8")

        def replace() -> Path | None:
            with suppress(PermissionError):  # Windows refuses while a host is reading the file.
                return draft.replace(self.patch)
            return None

        until(replace)
