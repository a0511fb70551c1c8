"""Mail that a tool's result carries is read only once that result is stored."""

import asyncio
import threading
from contextlib import suppress

import pytest

from session_messaging import Embedded, Turn
from session_messaging.testing import Call, DshRig, until
from tests.tasks.team import Team

BOARD = {"tasks": {"deliverReports": "board"}}


def withhold_results(rig, patches):
    """Keep the next result of a tool from reaching the history. Gives a check for whether that has happened."""
    if isinstance(rig, DshRig):
        rig.js("ctx.on('tools/post-execute', () => new Promise(() => { globalThis.withheld = true }))")
        return lambda: rig.js("return globalThis.withheld")
    withheld, call = threading.Event(), Turn.call

    async def hang(*arguments, **more):
        await call(*arguments, **more)
        withheld.set()
        await asyncio.Event().wait()

    patches.setattr(Turn, "call", hang)
    return withheld.is_set


def team_with_a_report(rig):
    team = Team(rig)
    team.reach(team.give("Audit"), "done")
    rig.idle()
    rig.model.scripts[team.lead] = lambda step: Call("session_inbox") if "check" in step.text else None
    return team


def times_read(team):
    return sum(f"{step.text}{step.result}".count("did Audit") for step in team.model.seen(team.lead))


def test_reports_outlive_a_kill_just_after_session_inbox(start, monkeypatch):
    team = team_with_a_report(rig := start(BOARD))
    with monkeypatch.context() as patches:
        withheld = withhold_results(rig, patches)
        rig.prompt(team.lead, "check")
        until(withheld)
        rig.kill()
    rig.start()
    rig.call(team.lead, "session_list")
    rig.idle()
    assert times_read(team) == 0, "they wake no one"

    for _ in range(2):
        rig.prompt(team.lead, "check")
        rig.idle()
    assert times_read(team) == 1


def test_reports_that_did_reach_the_history_do_not_come_again_after_a_kill(start):
    team = team_with_a_report(rig := start(BOARD))
    rig.prompt(team.lead, "check")
    rig.idle()
    assert times_read(team) == 1
    rig.kill()
    rig.start()
    rig.prompt(team.lead, "check")
    rig.idle()
    assert (times_read(team), rig.notices(team.lead)) == (1, [])


@pytest.mark.parametrize(
    ("steps", "as_a_message"),
    [("", []), ("fail", ["8080"]), ("save fail", []), ("reload", []), ("reload fail", ["8080"])],
)
async def test_an_answer_comes_as_a_message_only_if_the_turn_did_not_keep_it(tmp_path, steps, as_a_message):
    rows = [{"id": "session-messaging-handoff", "disabled": False}]

    async def run(turn):
        if turn.text == "ask":
            answer = await turn.call("session_ask", session_id="Expert", message="Which port?")
            if "save" in steps:
                await turn.save(answer.text)
            if "reload" in steps:
                rows.append({"id": "session-messaging", "config": {"maxHops": 9}})
                await app.reload()
                await turn.call("session_send_message", session_id="Expert", message="Noted.", delivery="context")
                assert await turn.read() == []
            if "fail" in steps:
                raise ConnectionError
        return "8080"

    async with Embedded(run, tmp_path, patches=[rows]) as app:
        asker, _ = await app.open("Asker"), await app.open("Expert")
        with suppress(ConnectionError):
            await app.prompt(asker, "ask")
        await app.idle()

        assert [entry.body for entry in app.history(asker) if entry.role == "relay"] == as_a_message
        assert app.runtime.store.one("SELECT state FROM messages WHERE kind = 'answer'") == "read"
