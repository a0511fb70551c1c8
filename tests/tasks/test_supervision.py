"""Turns that end without a report, a person's Stop, archiving, restarts and long pauses."""

import os

import pytest

from session_messaging import hookimpl
from session_messaging.features.tasks.supervisor import MAX_INTERRUPTIONS
from session_messaging.testing import Call, until
from tests.tasks.team import DAY, Team, diligent, plain, task_in


def obedient(step):
    """Also reports when it is reminded."""
    return Call("session_report", status="done", summary="ok") if "Your task" in step.text else diligent(step)


def test_a_silent_turn_gets_one_reminder_and_jams_nothing(start):
    team, doing = Team(start({"tasks": {}})), []

    def unreliable(step):
        doing.extend([task[1]] if (task := task_in(step)) else [])
        if doing[-1] == "Forgets" and "has no report yet" in step.text:
            return Call("session_report", status="done", summary="Sorry, done.")
        return "I think\nit works."

    team.model.scripts[team.worker] = unreliable
    for title in ("Silent", "Forgets"):
        last = team.give(title)
    team.reach(last, "done")
    team.rig.idle()
    assert team.states() == ["failed", "done"]
    assert team.news() == [
        'Task t1 "Silent" failed (its assignee did not report, even when reminded): I think it works.',
        'Task t2 "Forgets" done: Sorry, done.',
    ]
    assert team.rig.notices(team.lead) == []  # Last words come from their author, not from the library.
    reminders = team.rig.notices(team.worker)
    assert [text.split()[2] for text in reminders] == ["t1", "t2"]
    assert reminders[0] == (
        'Your task t1 "Silent" has no report yet. Finish it (session_board task_id="t1" has its text) and call'
        " session_report, with blocked if you are waiting. Without a report, it fails."
    )


def test_a_stop_blocks_the_task_and_wakes_no_one_until_the_person_writes(start):
    team = Team(start({"tasks": {}}))
    task = team.begin("Refactor")
    team.give("Next")
    before = len(team.model.seen(team.lead))
    team.rig.stop(team.worker)
    team.reach(task, "blocked")
    team.finish_turn()
    assert team.states() == ["blocked", "queued"]
    assert len(team.model.seen(team.lead)) == before
    assert team.rig.notices(team.worker) == []
    assert team.news() == [
        'Task t1 "Refactor" blocked (a person stopped its assignee). Assignee: "研究员" (ID). Leave it stopped.'
    ]

    team.model.scripts[team.worker] = obedient
    team.rig.prompt(team.worker, "Go on.")
    team.reach("t2", "done")
    assert team.state(task) == "done"


def test_words_meant_for_a_person_are_not_passed_on(team):
    team.begin("Refactor")
    team.rig.stop(team.worker)
    team.model.scripts[team.worker] = lambda step: " " if step.relays else "Your password is in the vault."
    team.model.resume(team.worker)
    team.rig.prompt(team.worker, "Where is my password?")
    team.reach("t1", "failed")
    assert "vault" not in repr((team.news(), team.board(task_id="t1")))


def test_a_stopped_lead_stays_stopped_while_its_queue_runs_on(team):
    team.begin("One")
    team.give("Two")
    team.rig.busy(team.lead)
    team.rig.stop(team.lead)
    team.report("done")
    team.model.scripts[team.worker] = diligent
    team.model.resume(team.lead)
    team.finish_turn()
    assert (team.states(), team.rig.received(team.lead)) == (["done", "done"], [])
    team.rig.prompt(team.lead, "What happened?")
    until(lambda: len(team.rig.received(team.lead)) == 2)


def test_a_worker_that_waits_for_its_own_subtask_is_not_reminded(team):
    builder = team.workers[1]
    task = team.begin("Release")
    team.begin("Build", builder, by=team.worker)
    team.model.resume(team.worker)
    until(lambda: team.rig.query("SELECT status FROM sessions WHERE id = ?", team.worker) == [("idle",)])
    assert team.rig.notices(team.worker) == []
    team.model.scripts[team.worker] = lambda step: step.relays and Call("session_report", status="done", summary="Out.")
    team.report("done", worker=builder)
    team.reach(task, "done")
    assert team.rig.notices(team.worker) == []


def test_a_subtask_that_settles_without_a_word_still_wakes_its_dispatcher(form):
    team = form({"completionNotify": False})
    team.begin("Release")
    team.begin("Build", team.workers[1], by=team.worker)
    team.model.resume(team.worker)
    until(lambda: team.rig.query("SELECT status FROM sessions WHERE id = ?", team.worker) == [("idle",)])
    team.report("done", worker=team.workers[1])
    team.finish_turn(team.workers[1])
    team.sweep()
    assert len(team.rig.notices(team.worker)) == 1


def test_a_subtask_that_is_stuck_behind_its_parent_is_no_reason_to_wait(team):
    builder = team.workers[1]
    team.begin("Release")
    team.begin("Build", builder, by=team.worker)
    team.give("Sign it for me", team.worker, by=builder)
    team.model.resume(builder)
    team.reach("t2", "failed")


def test_a_worker_is_reminded_only_once_its_question_can_no_longer_be_answered(team):
    team.begin("Deploy")
    team.model.pause(team.lead)
    team.rig.send(team.worker, team.lead, "Which region?")
    team.model.resume(team.worker)
    until(lambda: team.rig.query("SELECT status FROM sessions WHERE id = ?", team.worker) == [("idle",)])
    assert team.news(team.worker) == ["Task t1: Deploy\n\nDo it."]
    team.finish_turn(team.lead)
    team.sweep()
    assert len(team.rig.notices(team.worker)) == 1


def test_a_wait_that_another_plugin_declares_counts_while_the_awaited_session_works(form):
    waits = {}

    class Waiting:
        @hookimpl
        def declare_waits(self, session):
            return waits.get(session)

    team = form(plugins=[Waiting()])
    waits[team.worker] = [team.workers[1]]
    task = team.begin("Deploy")
    team.rig.busy(team.workers[1])
    team.rig.model.resume(team.worker)
    until(lambda: team.rig.query("SELECT 1 FROM sessions WHERE id = ? AND status = 'idle'", team.worker))
    assert (team.state(task), team.rig.query("SELECT id FROM messages WHERE kind = 'notice'")) == ("running", [])
    team.finish_turn(team.workers[1])
    team.sweep()
    assert team.state(task) == "failed"


def test_the_wait_graph_has_dependencies_and_passed_on_work_but_no_idle_lead(team):
    def waits(session):
        return team.rig.look(lambda: team.rig.app.runtime.hooks.declare_waits(session))

    worker, builder = team.workers
    team.give("API", builder, after=[team.begin("Schema")])
    assert [waits(each) for each in (team.lead, worker, builder)] == [[], [], [worker]]
    team.begin("Meanwhile", builder)
    assert waits(builder) == []
    assert team.dispatch("Help me", builder, by=worker).value["deadlock"] is False
    assert plain(team.dispatch("No, you help me", worker, by=builder).text).splitlines()[1] == (
        'Deadlock: these now wait for each other: "Builder" (ID) → "研究员" (ID) → "Builder" (ID).'
        " Cancel a task, or end one of the waits."
    )


def test_an_assignee_that_stalls_on_a_person_is_reported(team):
    team.begin("Deploy")
    team.rig.run(lambda: team.rig.app.runtime.host.inbox(team.worker).show("waiting"))
    assert team.news() == [
        'Task t1 "Deploy" running. Assignee: "研究员" (ID). It is waiting for a person to answer an approval or a'
        " question there. Tell the user."
    ]


def test_archiving_an_assignee_fails_its_tasks(team):
    team.begin("One")
    team.give("Elsewhere", team.workers[1], after=[team.give("Two")])
    team.rig.archive(team.worker)
    team.rig.idle()
    assert team.states() == ["failed", "failed", "blocked"]
    assert sum("its assignee was archived" in text for text in team.rig.notices(team.lead)) == 2


def test_archiving_a_dispatcher_cancels_all_but_the_work_under_way(team):
    team.begin("One")
    team.give("Two")
    team.rig.archive(team.lead)
    assert team.states() == ["running", "cancelled"]
    assert team.report("done").text == 'Reported t1 "One" done. Its dispatcher cannot read the summary.'


def test_a_removed_message_cancels_its_task(team):
    team.rig.busy(team.worker)
    task, following = team.give("One"), team.give("Two")
    team.rig.remove(team.worker, team.relay(task))
    team.finish_turn()
    assert (team.states(), team.ran()) == (["cancelled", "done"], [following])


def test_crashes_do_not_spend_the_reminder_but_are_bounded(team):
    task = team.begin("Long")
    for count in range(1, MAX_INTERRUPTIONS + 1):
        team.rig.kill()
        team.rig.start()
        until(lambda: len(team.model.seen(team.worker, "Carry on")) == count)  # noqa: B023
        assert team.state(task) == "running"
    team.rig.kill()
    team.rig.start()
    team.reach(task, "failed")


def test_what_happened_while_the_row_was_off_is_caught_up(team):
    team.model.scripts[team.worker] = lambda step: None
    team.rig.busy(team.worker)
    team.give("Read while off")
    team.give("Next")
    team.rig.busy(team.workers[1])
    team.give("Archived while off", team.workers[1])
    team.rig.configure({"tasks": None})
    team.rig.archive(team.workers[1])
    team.finish_turn()
    assert (team.states(), team.ran()) == (["queued"] * 3, ["t1"])

    team.model.scripts[team.worker] = diligent
    team.rig.configure({"tasks": {}})
    team.reach("t2", "done")
    assert team.states() == ["failed", "done", "failed"]
    assert len(team.rig.notices(team.worker)) == 1


def leave_for_a_week(team):
    """One worker is cut short mid-task, and the other has yet to read its task."""
    team.begin("Cut short")
    team.give("Behind it")
    team.rig.busy(team.workers[1])
    team.give("Unread", team.workers[1])
    team.rig.kill()
    team.rig.clock.advance(7 * DAY)
    team.model.resume()
    team.model.script = team.model.scripts[team.worker] = obedient


def test_a_hundred_tasks_overnight_hold_nothing_and_a_week_later_nothing_wakes(start_embedded):
    team = Team(start_embedded({"tasks": {}}), ("A", "B", "C"))
    left = iter(range(3, 100))

    def lead(step):
        """Each report is answered with the next task, so that the chain is a hundred long with no person in it."""
        owed.extend(sender for sender, _ in step.relays)
        if owed and (number := next(left, None)):
            return Call("session_task", to=[owed.pop()], title=f"Job {number}", message="Do it.")
        return None

    owed, team.model.scripts[team.lead] = [], lead
    for number, worker in enumerate(team.workers):
        team.give(f"Job {number}", worker)
    until(lambda: team.states() == ["done"] * 100, 120)
    team.rig.idle()
    assert team.rig.query("SELECT state, hop, released, count(*) FROM messages GROUP BY 1, 2, 3") == [
        ("read", 0, 0, 200)
    ]

    leave_for_a_week(team)
    requests = len(team.model.steps)
    team.rig.start()
    until(lambda: len(team.rig.query("SELECT 1 FROM messages WHERE state = 'parked'")) == 2)
    team.sweep()
    assert len(team.model.steps) == requests
    assert team.states()[100:] == ["running", "queued", "queued"]
    assert team.rig.look(team.rig.app.held) == []
    assert team.board().text.count("paused, because it was untouched for a day") == 2


def test_dsh_wakes_no_one_when_it_is_next_opened_a_week_later(start_dsh, tmp_path):
    team = Team(start_dsh({"tasks": {}}))
    rig = team.rig
    team.begin("Cut short")
    team.give("Behind it")
    rig.kill()
    (tmp_path / "sitecustomize.py").write_text(f"import time\nnow = time.time\ntime.time = lambda: now() + {7 * DAY}\n")
    rig.env["PYTHONPATH"] = os.pathsep.join(filter(None, (str(tmp_path), os.environ.get("PYTHONPATH"))))
    team.model.resume()
    requests = len(team.model.steps)
    rig.start()
    until(lambda: rig.query("SELECT 1 FROM messages WHERE state = 'parked' AND code = 'old'"))
    rig.idle()
    assert (len(team.model.steps), team.states()) == (requests, ["running", "queued"])
    team.model.scripts[team.worker] = obedient
    team.reach(team.give("New"), "done")
    assert team.states() == ["done"] * 3


@pytest.mark.parametrize("act", ["write", "dispatch", "press"])
def test_a_paused_queue_goes_on_when_someone_acts(team, act):
    leave_for_a_week(team)
    team.rig.start()
    team.sweep()
    assert team.states() == ["running", "queued", "queued"]
    for worker, task in zip(team.workers, ("t1", "t3"), strict=True):
        if act == "write":
            team.rig.prompt(worker, "Go on.")
        elif act == "dispatch":
            team.give("New", worker)
        else:
            team.press(task, "retry")
    until(lambda: set(team.states()) == {"done"})
    assert (team.ran()[:2], team.ran(team.workers[1]).count("t3")) == (["t1", "t2"], 1)
