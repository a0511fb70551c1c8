"""Whatever agents, people and crashes do, tasks keep their order and settle once."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from session_messaging import Refusal, Rights
from session_messaging.features.tasks.records import SETTLED
from session_messaging.testing import Call, EmbeddedRig, until
from tests.tasks.team import Team, task_in

indexes = st.integers(0, 30)


def as_titled(step):
    """A task's title is the status to report, or says how to misbehave."""
    manner = task[1].split()[0] if (task := task_in(step)) else "silent"
    if manner == "dies":
        raise ConnectionError("the stream died")
    return None if manner == "silent" else Call("session_report", status=manner, summary="So it went.")


class Board(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = tempfile.TemporaryDirectory()
        self.rig = EmbeddedRig(Path(self.home.name), {"tasks": {}})
        self.rig.start()
        self.team = Team(self.rig, ("A", "B"))
        self.sessions = [*self.team.workers, self.rig.session("Admin", rights=Rights.FULL_ACCESS), self.team.lead]
        self.rig.model.script = as_titled
        self.tasks = []

    @rule(
        to=st.integers(0, 2),
        by=st.sampled_from([3, 3, 0, 1]),
        manner=st.sampled_from(["done", "done", "failed", "blocked", "silent", "dies"]),
        after=st.lists(indexes, max_size=2),
    )
    def dispatch(self, to, by, manner, after):
        needs = [self.pick(index) for index in after if self.tasks]
        with suppress(Refusal):
            title = f"{manner} {len(self.tasks)}"
            self.tasks.append(self.team.give(title, self.sessions[to], by=self.sessions[by], after=needs))

    @precondition(lambda self: self.tasks)
    @rule(index=indexes, button=st.sampled_from(["allow", "allow", "refuse", "cancel"]))
    def press(self, index, button):
        self.try_press(self.pick(index), button)

    @rule(who=st.integers(0, 2))
    def hang(self, who):
        self.rig.model.pause(self.sessions[who])

    @rule(who=st.integers(0, 2))
    def stop(self, who):
        self.rig.stop(self.sessions[who])

    @rule()
    def run_out(self):
        self.rig.model.resume()
        self.team.sweep()

    @rule()
    def crash(self):
        self.rig.kill()
        self.rig.start()

    @rule()
    def switch_off_for_a_while(self):
        self.rig.configure({"tasks": None})
        self.rig.model.resume()
        self.rig.idle()
        self.rig.configure({"tasks": {}})

    @invariant()
    def history_is_sound(self):
        """Replay the timeline against the rules."""
        parties = dict(self.rig.query("SELECT id, assignee FROM tasks"))
        needs = self.rig.query("SELECT task, needs FROM task_needs")
        events = "SELECT task, task_events.state FROM task_events JOIN tasks ON id = task AND session = dispatcher"
        states, started = {}, set()
        for task, state in self.rig.query(f"{events} ORDER BY task_events.seq"):
            assert states.get(task) not in SETTLED
            if state == "running":
                assert all(states[needed] == "done" for later, needed in needs if later == task)
                assert all(states[other] in SETTLED for other in started - {task} if parties[other] == parties[task])
                started.add(task)
            states[task] = state

    def teardown(self):
        """With a person who allows what is held and cancels what is blocked, everything settles."""

        def drained():
            for task in self.tasks:
                if button := {"awaiting-approval": "allow", "blocked": "cancel"}.get(self.team.state(task)):
                    self.try_press(task, button)
            self.team.sweep()
            return set(self.team.states()) <= set(SETTLED)

        try:
            self.rig.model.resume()
            for session in self.sessions:
                self.rig.prompt(session, "Go on.")
            until(drained)
            self.history_is_sound()
            assert set(Counter(task for each in self.sessions for task in self.team.ran(each)).values()) <= {1}
        finally:
            self.rig.quit()
            self.home.cleanup()

    def pick(self, index):
        return self.tasks[index % len(self.tasks)]

    def try_press(self, task, button):
        [(dispatcher,)] = self.rig.query("SELECT dispatcher FROM tasks WHERE id = ?", task)
        with suppress(Refusal):
            self.team.press(task, button, at=dispatcher)


TestBoard = Board.TestCase
TestBoard.settings = settings(max_examples=15, stateful_step_count=30)
