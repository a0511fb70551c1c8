"""Faults on real DSH while messages flow: through the plugin, or with DSH's own `steer` and `flush`."""

import itertools
import random
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from chaos.faults import FAULTS, WITHOUT_THE_PLUGIN, inflict, unlimited
from chaos.tally import Sends, Tally, tally
from session_messaging.testing import DshRig

BARE_SEND = """const { agent, error } = await ctx.get('sessionController').resolveAgent(a.to)
if (error) throw error
const source = { kind: 'agent-message', form: 'relay', senderSessionId: a.sender }
const message = { id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text: a.body }], source }
ctx.agents.withoutInitiator(() => agent.steer(message))
await ctx.sessions.flush(agent.session)
return message.id"""


class Traffic:
    """Senders that never pause for a fault. A body names its stream, so the histories can be sorted back."""

    def __init__(self, rig, seed, bare):
        self.rig, self.bare = rig, bare
        self.senders = [rig.session(f"Sender {number}") for number in range(2)]
        self.recipients = [rig.session(f"Recipient {number}") for number in range(3)]
        self.sends, self.done = Sends(), threading.Event()
        self.threads = [
            threading.Thread(target=self.flow, args=(sender, random.Random(f"{seed} {number}")))
            for number, sender in enumerate(self.senders)
        ]

    def flow(self, sender, chance):
        for number in itertools.count():
            if self.done.wait(chance.uniform(0, 0.15)):
                return
            to = chance.choice(self.recipients)
            mode = "steer" if self.bare else chance.choice(["steer", "steer", "queue", "context"])
            stream = f"{sender} {to} {mode}"
            body = f"{stream}#{number}"
            with suppress(OSError, RuntimeError, ValueError):  # It was promised nothing.
                self.sends.attempt(stream, body, partial(self.send, sender, to, body, mode))

    def send(self, sender, to, body, mode):
        if self.bare:
            return {"message_id": self.rig.js(BARE_SEND, sender=sender, to=to, body=body)}
        return self.rig.send(sender, to, body, mode)

    def read(self):
        streams = defaultdict(list)
        for body in itertools.chain(*map(self.rig.received, self.recipients)):
            streams[body.partition("#")[0]].append(body)
        return streams


def run(seed: int, messages: int, faults: int, *, bare: bool = False) -> Tally:
    pace = random.Random(-seed)
    with tempfile.TemporaryDirectory() as home:
        options = {"patches": []} if bare else {"rows": {"session-messaging": unlimited()}, "installed": True}
        with DshRig(Path(home), **options) as rig:
            rig.model.script = lambda step: time.sleep(pace.uniform(0, 0.1))
            traffic = Traffic(rig, seed, bare)
            inflict(rig, {}, traffic, seed, messages, faults, WITHOUT_THE_PLUGIN if bare else FAULTS)
            unaided = traffic.read()
            for recipient in traffic.recipients:
                rig.prompt(recipient, "Read what is left.")
            rig.idle()
            # Only `context` may need that prompt. Bare DSH wakes nothing after a restart, so it is given the help.
            read = {
                key: bodies if bare or key.endswith("context") else unaided[key]
                for key, bodies in traffic.read().items()
            }
            for sender in traffic.senders:
                traffic.sends.note_failures(rig.history(sender))
            name = "bare steer + flush" if bare else "session-messaging on DSH"
            return tally(name, faults, traffic.sends, read)
