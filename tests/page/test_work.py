"""Tasks on the Teamwork page, the picture, and the cost of each prompt."""

import re

import pytest

from session_messaging import Arrow
from session_messaging.testing import Call, until
from tests.page.support import counts, every_item, page, press
from tests.support import refused
from tests.tasks.team import Team


@pytest.fixture
def team(start_embedded):
    return Team(start_embedded({"tasks": {}, "coordination": {}}), ("研究员", "Builder"))


def stuck(team):
    return {
        item.id: [action.id for action in item.actions] for item in page(team.rig, "attention")["stuck-tasks"].items
    }


def test_a_failure_stays_in_sight_until_it_is_dismissed_however_many_finish(team):
    rig = team.rig
    failed = team.give("This fails")
    for number in range(25):
        last = team.give(f"Job {number}", team.workers[number % 2])
    team.reach(last, "done")
    rig.idle()

    assert stuck(team) == {failed: ["retry", "open", "dismiss"]}
    assert (
        counts(page(rig, "work")["tasks"]) == counts(page(rig, "work", team.lead)["tasks"]) == {"done": 25, "failed": 1}
    )
    assert counts(page(rig, "work", team.workers[1])["tasks"]) == {"done": 12}
    assert len(every_item(rig, "work", "tasks")) == len(every_item(rig, "work", "tasks", team.lead)) == 26
    for chosen in ({"filter": "failed"}, {"search": "FAILS"}):
        assert [item.id for item in every_item(rig, "work", "tasks", **chosen)] == [failed]

    press(rig, "stuck-tasks", failed, "dismiss")
    assert stuck(team) == {}
    press(rig, "tasks", failed, "retry")
    assert list(until(lambda: stuck(team))) == [failed], "it has failed again, which is news"


def test_a_persons_retry_frees_the_tasks_that_waited(team):
    rig = team.rig
    first = team.begin("First")
    second = team.give("Second", team.workers[1], after=[first])
    team.report("failed", "No network.")
    team.finish_turn()
    assert list(stuck(team)) == [first, second]
    [needed] = page(rig, "attention")["stuck-tasks"].items[1].after
    assert (needed.title, needed.state.zh) == (f"{first} First", "失败")
    del rig.model.scripts[team.worker]

    press(rig, "stuck-tasks", first, "retry")

    team.reach(second, "done")
    assert stuck(team) == {}
    assert any("A person retried it." in news for news in team.news())
    with refused("not_failed"):
        press(rig, "stuck-tasks", first, "retry")


def test_a_task_shows_its_current_text_and_its_sessions_current_names(team):
    rig = team.rig
    task = team.begin("Colours", message="Pick them.")
    team.report("blocked", "Is there a palette?")
    team.finish_turn()
    assert page(rig, "work")["tasks"].items[0].body == "Is there a palette?"

    rig.model.pause(team.worker)
    rig.send(team.lead, team.worker, "Use blue.")
    team.reach(task, "running")
    rig.rename(team.worker, "设计师")

    [item] = page(rig, "work")["tasks"].items
    assert (item.body, item.note.en.partition(" · ")[0]) == ("Pick them.", "Lead → 设计师")
    assert "研究员" not in team.board().text
    assert "Earlier summary" in team.board(task_id=task).text


def test_every_notice_about_a_task_is_chinese_for_a_person(team):
    rig = team.rig
    rig.model.scripts[team.worker] = lambda step: None
    silent = team.give("沉默")
    team.give("之后", team.workers[1], after=[silent])
    team.reach(silent, "failed")
    rig.idle()

    notices = [item.body.zh for item in every_item(rig, "history", "messages") if item.details]

    assert len(notices) == rig.query("SELECT count(*) FROM messages WHERE kind = 'notice'")[0][0] >= 2
    assert not re.search("[A-Za-z]{2}", "".join(notices))


def test_the_picture_and_the_costs_follow_one_prompt(team):
    rig, (first, second) = team.rig, team.workers
    calls = [Call("session_send_message", session_id=each, message="Look at this.") for each in team.workers]
    rig.model.scripts[team.lead] = lambda step: calls.pop(0) if calls else None
    rig.prompt(team.lead, "ask them")
    until(lambda: len(rig.received(team.lead)) == 2)
    rig.idle()
    rig.call(first, "session_status", state="blocked", summary="Waiting.", blocked_on=second)

    work = page(rig, "work")

    written = {Arrow(*pair, "writes") for each in team.workers for pair in ((team.lead, each), (each, team.lead))}
    assert set(work["picture"].arrows) == written | {Arrow(first, second, "waits")}
    assert {item.id: item.note.en for item in work["picture"].items}[first] == "Waits for Builder · wrote to Lead ×1"
    [prompt], [(turns, tokens)] = work["costs"].items, rig.query("SELECT turns, tokens FROM causes")
    assert (prompt.link, prompt.state.en) == (team.lead, f"{turns} turns · {tokens} tokens")
    assert prompt.note.en == "Its first message: Look at this."
