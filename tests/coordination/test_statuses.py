import pytest

from session_messaging.testing import Call
from tests.coordination.support import HOUR, ON, add_remote, claim, listed, report, status, steady, told
from tests.support import refused


@pytest.fixture
def rig(start_embedded):
    return start_embedded(ON)


def test_a_cycle_of_titles_is_named_and_finishing_wakes_the_waiter(start):
    rig = start(ON)
    a, b, c = rig.session("后端"), rig.session("前端"), rig.session("测试")
    assert status(rig, a, "blocked", "前端", "等字段\n清单").text == (
        f'Status: blocked on "前端" ({b}). You are woken when it is done, abandoned or archived,'
        " so you can end your turn."
    )
    assert status(rig, b, "blocked", "测试").value["cycle"] == []
    for _ in range(2):
        closed = status(rig, c, "blocked", "后端")
        assert closed.value["cycle"] == [c, a, b]
    assert closed.text == (
        f'Status: blocked on "后端" ({a}). DEADLOCK: "测试" ({c}) → "后端" ({a}) → "前端" ({b}) → "测试" ({c}).'
        " Each waits for the next, so none will go on."
        " Do your part first and set another status, message one of them, or ask the user."
    )
    line = f'| work: "blocked (0s ago): 等字段 清单" | blocked_on: "{b}"'
    assert line in steady(rig.call(c, "session_list").text)

    assert status(rig, c, "done", summary="SECRET").text == "Status: done. Sessions that waited for you are told (1)."
    status(rig, c, "done")
    assert told(rig, b) == [f'"测试" ({c}) is done, so you are no longer blocked on it.']
    assert "work" not in listed(rig, a, b)
    assert rig.notices(a) == []
    assert report(rig)["deadlocks"] == 1

    rig.archive(b)
    assert told(rig, a) == [f'"前端" ({b}) was archived, so you are no longer blocked on it.']


def test_only_sessions_that_still_wait_are_woken(rig):
    a, b, c = rig.session("甲"), rig.session("乙"), rig.session("丙")
    status(rig, b, "blocked", a)
    status(rig, c, "blocked", a)
    status(rig, c, "blocked", summary="等用户确认")
    status(rig, a, "working")
    rig.restart()
    assert told(rig, b) == []
    status(rig, a, "abandoned")
    assert told(rig, b) == [f'"甲" ({a}) has abandoned its work, so you are no longer blocked on it.']
    assert rig.notices(c) == []


def test_waiting_for_a_session_that_is_already_done_says_so(rig):
    a, b = rig.session("甲"), rig.session("乙")
    status(rig, a, "done")
    rig.clock.advance(2 * HOUR)
    assert "It said 2h ago that it is done, so you are woken only if" in status(rig, b, "blocked", a).text


def test_bad_statuses_change_nothing(rig):
    a, b, gone = rig.session("甲"), rig.session("乙"), rig.session("丙")
    rig.archive(gone)
    add_remote(rig, "远方")
    for code, arguments in [
        ("not_found", ("blocked", "无此会话")),
        ("self", ("blocked", "甲")),
        ("archived", ("blocked", gone)),
        ("remote_session", ("blocked", "远方")),
        ("bad_arguments", ("working", b)),
        ("bad_arguments", ("sleeping",)),
        ("bad_arguments", ("done", None, "  ")),
    ]:
        with refused(code):
            status(rig, a, *arguments)
    assert "work" not in listed(rig, b, a)


def test_a_cycle_hides_members_out_of_reach(start_embedded):
    rig = start_embedded(ON)
    a, b, far = rig.session("甲"), rig.session("乙"), rig.session("机密", "other")
    status(rig, b, "blocked", far)
    status(rig, far, "blocked", a)
    rig.configure(ON | {"session-messaging": {"crossWorkspace": False}})
    with refused("out_of_scope"):
        status(rig, a, "blocked", far)
    closed = status(rig, a, "blocked", b)
    assert f'"乙" ({b}) → a session out of your reach → "甲"' in closed.text
    assert "机密" not in rig.call(a, "session_list", all_workspaces=True).text


def test_waking_counts_as_a_hop(start_embedded):
    rig = start_embedded(ON | {"session-messaging": {"maxHops": 1}})
    a, b, waiter = rig.session("甲"), rig.session("乙"), rig.session("丙")
    claim(rig, b, "api")
    with refused("claimed"):
        claim(rig, waiter, "api")
    status(rig, waiter, "blocked", b)
    rig.model.scripts[b] = lambda step: step.relays and Call("session_status", state="done", summary="好了")
    rig.send(a, b, "请收尾")
    assert told(rig, waiter) == []
    rig.prompt(waiter, "继续")
    assert len(told(rig, waiter)) == 2
