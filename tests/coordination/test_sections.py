import pytest

from tests.coordination.support import ON, claim, entry, sidebar, status, told
from tests.support import refused


@pytest.fixture
def rig(start_embedded):
    return start_embedded(ON)


def release(rig, session, item):
    found, runtime = entry(rig, session), rig.app.runtime
    rig.run(lambda: runtime.store.transact(runtime.hooks.sidebar_action, found, "claims", item, "release"))


def test_claims_are_those_of_the_workspace_and_those_on_its_files(rig):
    a, b, other = rig.session("甲"), rig.session("乙"), rig.session("别处", "other")
    claim(rig, b, "议题", topic=True, minutes=600)
    claim(rig, a, "docs")
    claim(rig, other, rig.workspace("main") / "api")
    claim(rig, other, "elsewhere")
    assert [(item.title, item.note.en, item.note.zh) for item in sidebar(rig, a)["claims"]] == [
        ("docs", "甲 · 30 min left", "甲 · 剩余 30 分钟"),
        ("议题", "乙 · 10 h left", "乙 · 剩余 10 小时"),
        ("api", "别处 · 30 min left", "别处 · 剩余 30 分钟"),
    ]


def test_a_release_tells_the_holder_without_waking_it_and_a_stale_button_does_nothing(rig):
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api")
    [item] = sidebar(rig, b)["claims"]
    release(rig, b, item.id)
    claim(rig, b, "api")
    for stale in (item.id, "nonsense"):
        with refused("not_claimed"):
            release(rig, b, stale)
    assert [item.link for item in sidebar(rig, a)["claims"]] == [b]
    assert told(rig, a) == []
    rig.prompt(a, "继续")
    assert told(rig, a) == ['A person released your claim on "api". Other sessions may now work on it.']


def test_a_bystander_sees_a_cycle_once(rig):
    a, b, c = rig.session("甲"), rig.session("乙"), rig.session("丙")
    status(rig, a, "blocked", b)
    status(rig, b, "blocked", a)
    status(rig, c, "blocked", summary="等用户")
    deadlock, *waits = sidebar(rig, c)["waits"]
    assert (deadlock.title.zh, deadlock.body) == ("死锁", "乙 → 甲 → 乙")
    assert [item.title.en for item in waits] == ["丙", "乙 waits for 甲", "甲 waits for 乙"]
