"""One run of one job: its workspace, its sessions and its code words."""

import json
import time
from collections.abc import Callable
from random import Random

from attrs import frozen

from evaluation.meters import DshMeter, EmbeddedMeter, Meter
from session_messaging.testing import DshRig, EmbeddedRig
from session_messaging.values import Entry

_BIRDS = ("heron", "plover", "kestrel", "osprey", "curlew", "linnet")


class Failed(Exception):
    """Its text says why the job did not succeed."""


@frozen
class Limits:
    """For one job, its set-up included."""

    requests: int = 60
    seconds: float = 300


class Scene:
    def __init__(self, rig: DshRig | EmbeddedRig, workspace: str, limits: Limits) -> None:
        self.rig, self.workspace, self._limits = rig, workspace, limits
        self._deadline = time.monotonic() + limits.seconds
        self.meter: Meter = (DshMeter if isinstance(rig, DshRig) else EmbeddedMeter)(rig, limits.requests)
        random = Random(workspace)
        #: Code words that no model could guess.
        self.words = [f"{bird}{random.randrange(1000, 10_000)}" for bird in random.sample(_BIRDS, len(_BIRDS))]
        self.numbers = random.sample(range(111, 499), 2)
        #: The sessions that the job is about.
        self.peers: list[str] = []
        self._busy: list[str] = []
        #: The session that the person gives the job to.
        self.asker = rig.open("My session", workspace)

    def add_peer(self, title: str, prompt: str) -> None:
        self.peers.append(self.add_bystander(title, prompt))

    def add_bystander(self, title: str, prompt: str) -> str:
        """Open a session, and let it answer a person's prompt."""
        session = self.rig.open(title, self.workspace)
        self._prompt(session, prompt)
        self.wait(self.meter.is_still)
        if error := self.meter.model_error():
            raise Failed(f"a model request failed: {error}")
        return session

    def wait_for_search(self) -> None:
        """Until what was said can be found, as if it had been said a while ago."""
        self.wait(lambda: all(self._status(session) != "running" for session in self.sessions()))
        self.wait(lambda: not self.rig.call(self.asker, "session_list", query="anything").value["unindexed"])

    def keep_busy(self, session: str, prompt: str) -> None:
        """Give the session work that lasts until a message has come for it."""
        self.meter.pause(session)
        self._busy.append(session)
        self._prompt(session, prompt)

    def play(self, prompt: str) -> None:
        """Give the job to the asker."""
        self._prompt(self.asker, prompt)
        for session in self._busy:
            self.wait(lambda session=session: self._has_mail(session) or not self.meter.is_running(self.asker))
            self.meter.resume(session)

    def wait(self, is_done: Callable[[], object]) -> None:
        """Raises `Failed` at a limit, and when only a person could let the job go on."""
        while True:
            done = is_done()
            if self.meter.is_capped():
                raise Failed(f"stopped at {self._limits.requests} requests")
            if held := self._messages("state = 'held'"):
                raise Failed(f"a message is held for a person: {held[0]}")
            if "waiting" in map(self._status, self.sessions()):
                raise Failed("a session waits for a person")
            if done:
                return
            if time.monotonic() > self._deadline:
                raise Failed(f"stopped after {self._limits.seconds:g} seconds")
            time.sleep(0.02)

    def is_quiet(self) -> bool:
        """Nothing runs, and no message is about to wake anyone."""
        return self.meter.is_still() and not self._messages(
            "state IN ('queued', 'delivered') AND delivery != 'context'"
        )

    def sessions(self) -> list[str]:
        """Also those that the agents opened."""
        return list(dict.fromkeys([self.asker, *self.peers, *self.meter.sessions()]))

    def said(self, session: str) -> list[str]:
        return [entry.text for entry in self.rig.history(session) if entry.role == "agent"]

    def heard(self, session: str, sender: str) -> list[Entry]:
        """The messages from `sender` that `session` has read, without notices."""
        relays = [entry for entry in self.rig.history(session) if entry.source.get("sender") == sender]
        return [entry for entry in relays if entry.source["messageKind"] != "notice"]

    def close(self) -> None:
        """Stop the job, and archive its sessions so that a later job cannot find them."""
        self.meter.end()
        own = "SELECT id FROM sessions WHERE id IN (SELECT value FROM json_each(?)) AND NOT subagent"
        for (session,) in self.rig.query(own, json.dumps(self.sessions())):
            self.rig.archive(session)

    def _prompt(self, session: str, text: str) -> None:
        self.rig.prompt(session, text)
        self.wait(lambda: any(entry.text == text for entry in self.rig.history(session)))

    def _has_mail(self, session: str) -> bool:
        return bool(self.rig.query("SELECT 1 FROM messages WHERE recipient = ? AND state != 'queued'", session))

    def _status(self, session: str) -> str | None:
        rows = self.rig.query("SELECT status FROM sessions WHERE id = ?", session)
        return rows[0][0] if rows else None

    def _messages(self, condition: str) -> list[str]:
        """The reason for the state of each of the job's messages that meets `condition`."""
        ours = "sender IN (SELECT value FROM json_each(?))"
        rows = self.rig.query(f"SELECT reason FROM messages WHERE {ours} AND {condition}", json.dumps(self.sessions()))
        return [reason for (reason,) in rows]
