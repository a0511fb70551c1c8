"""A plugin opens a session in its own flow, and a crash or a withdrawal comes in the middle."""

import asyncio
import threading
from pathlib import Path

from session_messaging import Choices, Draft, Messaging
from session_messaging.testing import until
from tests.support import listed, main
from tests.workers.support import commit, create, git, repository, traces


class Flow:
    """What a plugin would do, on an `EmbeddedRig`."""

    def __init__(self, rig, lead):
        self.rig, self.lead = rig, lead

    @property
    def messaging(self):
        return self.rig.app.runtime.require(Messaging)

    def change(self, job):
        return self.rig.run(lambda: self.rig.app.runtime.store.transact(job))

    def open(self):
        choices = Choices(worktree=True)
        plan = self.rig.run(lambda: self.messaging.plan_session(self.messaging.session(self.lead), "Worker", choices))
        return self.change(lambda tx: self.messaging.open_session(tx, plan, "job")).id

    def begin(self, key):
        def post(tx):
            draft = Draft(self.messaging.session(self.lead), self.messaging.session(key), "the job", kind="job")
            return self.messaging.post(tx, draft)[0].id

        return self.change(post)

    def cancel(self, key, first):
        def withdraw(tx):
            self.messaging.fail(tx, first, "withdrawn", "it was cancelled")
            return self.messaging.drop_session(tx, key)

        assert self.change(withdraw)


def pause_after(rig, word):
    """Stop the host after the git command with this word. Gives the event that says so, and a way to go on."""
    host, reached, resumed = rig.app.runtime.host, threading.Event(), asyncio.Event()
    run = host.run

    async def run_and_pause(command):
        output = await run(command)
        if word in command.argv:
            reached.set()
            await resumed.wait()
        return output

    host.run = run_and_pause
    return reached, lambda: rig.look(resumed.set)


def test_a_session_waits_for_its_plugins_first_message_and_starts_from_that_moment(on_embedded):
    rig = on_embedded()
    top, lead = repository(rig), rig.session("Lead")
    flow = Flow(rig, lead)
    key = flow.open()

    assert "once its work begins" in rig.send(lead, key, "early")["reason"]
    rig.restart()
    rig.idle()
    assert (rig.model.seen(key), traces(top), listed(rig, lead)) == ([], [], {})

    commit(top, "later.txt")
    flow.begin(key)
    rig.idle()

    worktree = rig.look(lambda: flow.messaging.worktree(key))
    [step] = rig.model.seen(key)
    assert [body for _, body in step.relays] == ["early", "the job"]
    assert step.text.count(f"on the git branch {worktree.branch}") == 1
    assert Path(worktree.folder, "later.txt").exists()
    assert not flow.change(lambda tx: flow.messaging.drop_session(tx, key))


def test_a_session_that_is_dropped_fails_the_mail_that_waited_for_it(on_embedded):
    rig = on_embedded()
    top, lead = repository(rig), rig.session("Lead")
    flow = Flow(rig, lead)
    key = flow.open()
    early = rig.send(lead, key, "early")["message_id"]

    assert flow.change(lambda tx: flow.messaging.drop_session(tx, key))

    until(lambda: rig.state(early) == "failed" and not rig.query("SELECT 1 FROM worktrees"))
    assert traces(top) == []


def test_a_first_message_withdrawn_during_the_checkout_leaves_nothing(on_embedded):
    rig = on_embedded()
    top, lead = repository(rig), rig.session("Lead")
    flow, (reached, resume) = Flow(rig, lead), pause_after(rig, "add")
    key = flow.open()
    first = flow.begin(key)
    until(reached.is_set)

    flow.cancel(key, first)
    resume()

    until(lambda: not rig.query("SELECT 1 FROM worktrees"))
    assert (traces(top), rig.model.seen(key)) == ([], [])


def test_a_crash_after_such_a_withdrawal_is_cleared_up_at_the_next_start(on_embedded):
    rig = on_embedded()
    top, lead = repository(rig), rig.session("Lead")
    flow, (reached, _) = Flow(rig, lead), pause_after(rig, "add")
    key = flow.open()
    first = flow.begin(key)
    until(reached.is_set)
    flow.cancel(key, first)

    rig.kill()
    assert traces(top)
    rig.start()

    until(lambda: not rig.query("SELECT 1 FROM worktrees"))
    assert traces(top) == []


def test_another_process_finishes_what_a_crash_left_after_each_step(on_embedded):
    other = on_embedded(main(inbound="hold"))
    top = repository(other)
    other.quit()
    for word in ("apply", "add", "reset"):
        rig = on_embedded()
        lead, (reached, _) = rig.session(word), pause_after(rig, word)
        opened = create(rig, lead).value
        rig.decide(lead, opened["message_id"], allow=True)
        until(reached.is_set)
        other.start()

        rig.kill()

        until(lambda: other.model.seen(opened["session_id"], opened["branch"]))  # noqa: B023
        assert git(opened["folder"], "status", "--porcelain") == ""
        other.quit()
    assert git(top, "worktree", "list").count("\n") == 3
