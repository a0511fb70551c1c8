"""Tasks beside asks, aliases and statuses."""

import pytest

from tests.support import refused
from tests.tasks.team import Team


@pytest.fixture
def team(start_embedded):
    return Team(
        start_embedded({row: {} for row in ("handoff", "team", "tasks", "coordination")}), ("研究员", "Builder")
    )


def test_a_worker_may_ask_whoever_it_works_for(team):
    team.begin("Release")
    team.begin("Build", team.workers[1], by=team.worker)
    team.model.scripts[team.lead] = lambda step: "Friday"
    assert team.rig.call(team.worker, "session_ask", session_id=team.lead, message="When?").value["answer"] == "Friday"
    asked = team.rig.call(team.workers[1], "session_ask", session_id=team.worker, message="How?", timeout_seconds=1)
    assert asked.value["outcome"] == "timeout"


def test_a_dependency_is_part_of_the_one_wait_graph(team):
    builder = team.workers[1]
    team.give("API", builder, after=[team.begin("Schema")])
    with refused("deadlock", "研究员", "Builder"):
        team.rig.call(team.worker, "session_ask", session_id=builder, message="Is the API done?")
    status = team.rig.call(team.worker, "session_status", state="blocked", summary="Waiting", blocked_on=builder)
    assert "deadlock" in status.text.lower()


def test_an_alias_is_an_address_and_shows_in_the_roster(team):
    team.rig.call(team.worker, "session_card", alias="后端")
    team.reach(team.give("API", "@后端"), "done")
    assert "后端" in team.board().text.splitlines()[1]
