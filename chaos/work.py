"""Faults on real DSH while a lead gives out tasks, asks questions and opens sessions.

Each must be read once. The lead must also hear, once, how each of them ended.
"""

import itertools
import random
import re
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from chaos.faults import inflict, unlimited
from chaos.tally import Sends, Tally, tally
from session_messaging.testing import Call, DshRig, until

ROWS = {"tasks": {"maxTasksPerDay": 10**6}, "handoff": {}}
BODY = re.compile(r"(task|ask|create)#\d+")


def work(step):
    """A worker reports on each task that it is given, is reminded of, or carries on with."""
    if re.search(r"^(Task t\d+:|Your task t\d+ |A restart cut)", step.text, re.MULTILINE):
        return Call("session_report", status="done", summary="finished")
    return None


def _end_of(receipt):
    return rf"^{receipt['message_id']}\.(answer|ended|failed) "


class Traffic:
    """A body names its kind, and each kind is a stream."""

    def __init__(self, rig, seed):
        self.rig = rig
        self.lead, self.worker, self.expert = map(rig.session, ("Lead", "Worker", "Expert"))
        rig.model.scripts[self.worker] = work
        self.sends, self.done = Sends(), threading.Event()
        #: For each accepted task, question and opening, a pattern that fits only news of its end, by id and text.
        self.endings = {}
        self.threads = [
            threading.Thread(target=self.flow, args=(send, pause, random.Random(f"{seed} {send.__name__}")))
            for send, pause in ((self.task, 0.6), (self.ask, 0.3), (self.create, 2))
        ]

    def flow(self, send, pause, chance):
        for number in itertools.count():
            if self.done.wait(chance.uniform(0, pause)):
                return
            body = f"{send.__name__}#{number}"
            stream = body if send == self.create else send.__name__  # Each new session is a stream of its own.
            with suppress(OSError, RuntimeError, ValueError):  # It was promised nothing.
                self.sends.attempt(stream, body, partial(send, body))

    def task(self, body):
        [task] = self.rig.call(self.lead, "session_task", to=[self.worker], title="Job", message=body).value["tasks"]
        self.endings[body] = rf'\b{task["task_id"]} "Job" (is )?(done|failed)'
        return {"message_id": task["task_id"]}

    def ask(self, body):
        receipt = self.rig.call(self.lead, "session_ask", session_id=self.expert, message=body, timeout_seconds=1).value
        if receipt["outcome"] == "timeout":
            self.endings[body] = _end_of(receipt)
        return receipt

    def create(self, body):
        receipt = self.rig.call(self.lead, "session_create", title=body, message=body).value
        self.endings[body] = _end_of(receipt)
        return receipt

    def read(self):
        streams = defaultdict(list)
        opened = [key for (key,) in self.rig.query("SELECT id FROM sessions WHERE creator NOT NULL")]
        for session in (self.worker, self.expert, *opened):
            for found in filter(None, map(BODY.search, self.rig.received(session))):
                streams[found[0] if found[1] == "create" else found[1]].append(found[0])
        news = [f"{entry.id} {entry.body}" for entry in self.rig.history(self.lead) if entry.role == "relay"]
        for body, pattern in self.endings.items():
            ending = f"the end of {body}"
            self.sends.accepted[ending] = [ending]
            streams[ending] = [ending for text in news if re.search(pattern, text)]
        return streams


def run(seed: int, messages: int, faults: int) -> Tally:
    pace = random.Random(-seed)
    rows = ROWS | {"session-messaging": unlimited()}
    with tempfile.TemporaryDirectory() as home, DshRig(Path(home), rows, installed=True) as rig:
        rig.model.script = lambda step: time.sleep(pace.uniform(0, 0.1))
        traffic = Traffic(rig, seed)
        inflict(rig, ROWS, traffic, seed, messages, faults)
        with suppress(TimeoutError):  # A task that never ends is then counted as lost.
            until(lambda: not rig.query("SELECT 1 FROM tasks WHERE settled IS NULL"), 120)
        rig.idle()
        traffic.sends.note_failures(rig.history(traffic.lead))
        return tally("tasks, asks and creates", faults, traffic.sends, traffic.read())
