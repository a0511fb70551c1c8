"""A lead, its workers, and scripts for them."""

import re

from session_messaging.features.tasks.supervisor import SWEEP_SECONDS
from session_messaging.testing import Call, until

DAY = 24 * 3600


def task_in(step):
    """The id and title of the latest task that the model has yet to respond to, if any."""
    found = (re.match(r"Task (t\d+): (.*)\n", body) for _, body in reversed(step.relays))
    return next((each.groups() for each in found if each), None)


def diligent(step):
    """Reports each task done, or failed if its title says so."""
    if task := task_in(step):
        return Call("session_report", status="failed" if "fails" in task[1] else "done", summary=f"did {task[1]}")
    return None


class Team:
    """Every worker is diligent until a test gives it another script."""

    def __init__(self, rig, workers=("研究员",)):
        self.rig, self.model = rig, rig.model
        self.model.script = diligent
        self.lead = rig.session("Lead")
        self.workers = [rig.session(title) for title in workers]
        self.worker = self.workers[0]

    def dispatch(self, title, to=None, *, by=None, message="Do it.", **more):
        arguments = {"to": [to or self.worker], "title": title, "message": message, **more}
        return self.rig.call(by or self.lead, "session_task", **arguments)

    def give(self, title, to=None, **more):
        return self.dispatch(title, to, **more).value["tasks"][0]["task_id"]

    def begin(self, title, to=None, **more):
        """Give a task, and keep its assignee at work on it until `finish_turn`. It never reports by itself."""
        worker = to or self.worker
        self.model.scripts.setdefault(worker, lambda step: None)
        self.model.pause(worker)
        task = self.give(title, worker, **more)
        self.reach(task, "running")
        until(lambda: self.model.seen(worker, f"Task {task}: "))
        return task

    def finish_turn(self, worker=None):
        self.model.resume(worker or self.worker)
        self.rig.idle()

    def report(self, status, summary="Done.", worker=None, **more):
        return self.rig.call(worker or self.worker, "session_report", status=status, summary=summary, **more)

    def cancel(self, task, by=None):
        return self.rig.call(by or self.lead, "session_cancel", task_id=task)

    def board(self, session=None, **arguments):
        return self.rig.call(session or self.lead, "session_board", **arguments)

    def states(self):
        return [state for (state,) in self.rig.query("SELECT state FROM tasks ORDER BY seq")]

    def state(self, task):
        return self.rig.query("SELECT state FROM tasks WHERE id = ?", task)[0][0]

    def reach(self, task, state):
        until(lambda: self.state(task) == state)

    def relay(self, task):
        return self.rig.query("SELECT relay FROM tasks WHERE id = ?", task)[0][0]

    def ran(self, worker=None):
        """The ids of the tasks in a worker's history."""
        found = (re.match(r"Task (t\d+): ", body) for body in self.rig.received(worker or self.worker))
        return [each[1] for each in found if each]

    def news(self, session=None):
        """The reports and notices that were sent to the lead, read or not, with their sessions' ids as titles."""
        rows = self.rig.query("SELECT body FROM messages WHERE recipient = ? ORDER BY seq", session or self.lead)
        return [plain(body) for (body,) in rows]

    def press(self, task, button, at=None):
        """On the embedded host: press a button of the board."""
        runtime = self.rig.app.runtime

        def press(tx):
            runtime.hooks.sidebar_action(tx, runtime.host.sessions.require(at or self.lead), "tasks", task, button)

        self.rig.run(lambda: runtime.store.transact(press))

    def sweep(self):
        """On the embedded host: let the sweep run once, and whatever it starts run out."""
        self.rig.clock.advance(SWEEP_SECONDS)
        self.rig.idle()
        self.rig.idle()


def plain(text):
    """Without what differs between runs."""
    return re.sub(r"\d+[sm] ago", "just now", re.sub(r"session-[0-9a-f-]{36}", "ID", text))
