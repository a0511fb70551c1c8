import pytest

from tests.coordination.support import ON, claim, decide, entry, sidebar, status, told
from tests.page.support import every_item, page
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


def test_a_cycle_is_shown_once_to_those_that_it_holds_up_and_on_the_page(rig):
    a, b, c = rig.session("甲"), rig.session("乙"), rig.session("丙")
    status(rig, a, "blocked", b)
    status(rig, b, "blocked", a)
    status(rig, c, "blocked", summary="等用户")

    [deadlock] = page(rig, "attention")["deadlocks"].items

    assert deadlock.title.zh in ("甲 → 乙 → 甲", "乙 → 甲 → 乙")
    assert (sidebar(rig, a)["deadlocks"], sidebar(rig, c)["deadlocks"]) == ((deadlock,), ())
    assert [item.title.en for item in sidebar(rig, c)["waits"]] == ["丙", "乙 waits for 甲", "甲 waits for 乙"]


def test_the_claim_in_a_sessions_way_comes_first_and_says_who_waits(rig):
    a, b = rig.session("甲"), rig.session("乙")
    for number in range(21):
        claim(rig, a, f"file{number}.py")
    claim(rig, b, "shared.py")
    with refused("claimed"):
        claim(rig, a, "shared.py")

    first = sidebar(rig, a)["claims"][0]

    assert (first.title, first.note.en) == ("shared.py", "乙 · 30 min left · waiting for it: 甲")
    assert page(rig, "history")["claims"].items[0].id == first.id
    assert len(every_item(rig, "history", "claims")) == page(rig, "history")["claims"].paging.total == 22


def test_decisions_have_a_true_total_and_can_all_be_reached(rig):
    a = rig.session("甲")
    for number in range(25):
        decide(rig, a, f"第 {number} 条 100%" if number == 3 else f"第 {number} 条")
    decide(rig, a, "改了", supersedes="d1")

    assert page(rig, "history")["decisions"].paging.total == len(every_item(rig, "history", "decisions")) == 25
    assert [item.body for item in every_item(rig, "history", "decisions", search="0%")] == ["第 3 条 100%"]
