"""Any sequence of sends, reads, stops, archivings, crashes and restarts, on two runtimes, keeps the promise."""

import tempfile
from collections import defaultdict
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from session_messaging import Refusal
from session_messaging.testing import EmbeddedRig, Model
from tests.support import UNMETERED
from tests.together.support import second

runtimes, sessions = st.integers(0, 1), st.integers(0, 3)


class Promise(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home, self.model = tempfile.TemporaryDirectory(), Model()
        first = EmbeddedRig(Path(self.home.name), UNMETERED, self.model)
        self.rigs = [first, second(first, UNMETERED)]  # With one patch file, switching one off would reach the other.
        for rig in self.rigs:
            rig.start()
        self.sessions = [self.rigs[number % 2].session(f"S{number}") for number in range(4)]
        self.sent = {}  # Each accepted message's id, to its sender, recipient and mode, in the order sent.
        self.archived, self.stopped, self.removed = set(), set(), set()

    @rule(
        runtime=runtimes, sender=sessions, step=st.integers(1, 3), mode=st.sampled_from(["steer", "queue", "context"])
    )
    def send(self, runtime, sender, step, mode):
        sender, recipient = self.sessions[sender], self.sessions[(sender + step) % 4]
        for _ in range(2):
            try:
                receipt = self.rigs[runtime].send(sender, recipient, f"number {len(self.sent)}", mode)
            except Refusal as refusal:
                assert (refusal.code, recipient in self.archived) == ("archived", True)
            else:
                self.sent[receipt["message_id"]] = (sender, recipient, mode)

    @rule(session=sessions)
    def hang(self, session):
        self.model.pause(self.sessions[session])

    @rule()
    def read(self):
        self.model.resume()

    @rule(runtime=runtimes, session=sessions)
    def prompt(self, runtime, session):
        self.rigs[runtime].prompt(self.sessions[session], "from a person")

    @rule(session=sessions)
    def stop(self, session):
        self.stopped.add(self.sessions[session])
        for rig in self.rigs:
            rig.stop(self.sessions[session])

    @rule(runtime=runtimes)
    def archive(self, runtime):
        self.archived.add(self.sessions[3])
        self.rigs[runtime].archive(self.sessions[3])

    @rule(runtime=runtimes)
    def remove_the_latest(self, runtime):
        rig = self.rigs[runtime]
        if self.sent and rig.run(lambda: rig.app.remove(next(reversed(self.sent)))):
            self.removed.add(next(reversed(self.sent)))

    @rule(runtime=runtimes, crash=st.booleans())
    def restart(self, runtime, crash):
        rig = self.rigs[runtime]
        rig.kill() if crash else rig.quit()
        rig.start()

    @rule(runtime=runtimes)
    def switch_off_and_on(self, runtime):
        self.rigs[runtime].configure({"session-messaging": None})
        self.rigs[runtime].configure(UNMETERED)
        other = self.rigs[1 - runtime]
        other.run(other.app.reload)  # It watches the same file, and may have seen only the first change.

    def reads(self):
        rig = self.rigs[0]
        return [(session, entry.id) for session in self.sessions for entry in rig.history(session) if entry.id]

    @invariant()
    def once_and_in_order(self):
        reads, order, streams = self.reads(), list(self.sent), defaultdict(list)
        assert len({key for _, key in reads}) == len(reads)
        for session, key in reads:
            if key in self.sent:
                assert (session, key in self.removed) == (self.sent[key][1], False)
                streams[self.sent[key]].append(order.index(key))
        assert all(stream == sorted(stream) for stream in streams.values())

    def settle(self):
        """Until neither runtime has anything left to do, nor has passed anything to the other."""
        seen = None
        while seen != (seen := self.rigs[0].query("SELECT id, state FROM messages")):
            for rig in self.rigs * 2:
                rig.idle()

    def teardown(self):
        try:
            self.model.resume()
            self.settle()
            read = {key for _, key in self.reads()}
            for key, (_, recipient, mode) in self.sent.items():
                excused = mode == "context" or key in self.removed or recipient in self.stopped | self.archived
                assert key in read or excused, "not read unaided"
            for session in self.sessions:
                for rig in self.rigs:
                    rig.prompt(session, "the last word")
                    self.settle()
            self.once_and_in_order()
            read = {key for _, key in self.reads()}
            for key, (sender, recipient, _) in self.sent.items():
                if key not in read:
                    assert key in self.removed or recipient in self.archived
                    assert f"{key}.failed" in read or sender in self.archived, "lost without a word"
        finally:
            for rig in self.rigs:
                rig.quit()
            self.home.cleanup()


TestPromise = Promise.TestCase
TestPromise.settings = settings(max_examples=30, stateful_step_count=30)
