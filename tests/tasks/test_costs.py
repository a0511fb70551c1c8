"""Tokens are counted for each task and each prompt."""

import json

from session_messaging.testing import Call, until
from tests.cli.support import cli
from tests.tasks.team import Team


def test_the_board_and_the_report_give_the_tokens_of_each_task_and_prompt(start):
    """Each model request counts as 2 tokens."""
    team = Team(start({"tasks": {}}))
    rig, gate = team.rig, []
    calls = [
        Call("session_task", to=[team.worker], title=title, message="Do it.", wake="all") for title in ("短", "Long")
    ]
    rig.model.scripts[team.lead] = lambda step: calls.pop(0) if calls else gate.append(True)
    report = Call("session_report", status="done", summary="Done.")
    steps = [report, "ok", Call("session_list"), "I forgot.", report, "ok"]
    rig.model.scripts[team.worker] = lambda step: until(lambda: gate) and steps.pop(0)

    rig.prompt(team.lead, "Split it.")
    until(lambda: len(rig.received(team.lead)) == 2)
    rig.idle()

    board = team.board()
    assert "Tokens: t2 8, t1 4.\nThe prompt behind t2, t1: 20 tokens, turns set off: 4." in board.text
    assert "Spent: 8 tokens in 2 turns." in team.board(task_id="t2").text
    value = json.loads(cli("report", "--home", rig.home, "--json").output)
    assert [(task["id"], task["turns"], task["tokens"]) for task in value["tasks"]] == [("t2", 2, 8), ("t1", 1, 4)]
    assert [(each["title"], each["turns"], each["tokens"]) for each in value["prompts"]] == [("Lead", 4, 20)]
    text = cli("report", "--home", rig.home).output
    assert '          20      4  in "Lead", at work until' in text and '           4      1  t1 "短", done' in text
