from concurrent.futures import ThreadPoolExecutor

import pytest

from session_messaging import Refusal, Rights
from session_messaging.testing import until
from tests.coordination.support import HOUR, ON, claim, listed, report, status, told
from tests.support import refused

FREE = "No longer claimed: {}. If you still need it, claim it with session_claim."


@pytest.fixture
def rig(start_embedded):
    return start_embedded(ON)


def test_twenty_sessions_in_two_processes_claim_one_path_at_once(start):
    rigs = [start(ON), start()]
    sessions = [(rig, rig.session(f"工程师{index}")) for index, rig in enumerate(rigs * 10)]

    def attempt(pair):
        try:
            claim(*pair, "api/x.py")
        except Refusal as refusal:
            return refusal.code
        return "won"

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(attempt, sessions)) == ["claimed"] * 19 + ["won"]
    assert report(rigs[0])["collisions"] == 19


def test_paths_are_canonical_and_nest_and_topics_belong_to_a_workspace(start):
    rig = start(ON)
    a, b, other = rig.session("后端"), rig.session("前端"), rig.session("别处", "other")
    main = rig.workspace("main")
    (main / "api").mkdir()
    (main / "link").symlink_to(main / "api")

    assert claim(rig, a, "./api/", intent="改\n接口").text == 'Claimed "api" for 30 min.'
    claim(rig, a, "src/app")
    claim(rig, a, "Error  Codes", topic=True)
    with refused("claimed") as caught:
        claim(rig, b, "api/x.py")
    assert caught.value.text == (
        f'You cannot have "api/x.py". "后端" ({a}) holds "api" for another 30 min, and gave its intent as "改 接口".'
        " Leave it alone and do other work, or message the holder. You are told when it is free."
    )
    for spelling in (main / "api/x.py", "link/x.py", "src/../api", "src", "."):
        with refused("claimed", "后端"):
            claim(rig, b, spelling)
    with refused("claimed", 'the topic "Error Codes"'):
        claim(rig, b, "ＥＲＲＯＲ codes", topic=True)
    with refused("claimed", f'holds "{main}/api"'):
        claim(rig, other, main / "api/x.py")

    claim(rig, b, "src/apple")
    claim(rig, b, "api", topic=True)
    claim(rig, other, "api")
    claim(rig, other, "error codes", topic=True)
    assert listed(rig, a, b)["claims"].split(", ") == ["src/apple", "api"]


@pytest.mark.parametrize("ending", ["release", "done", "abandoned", "archived", "expired"])
def test_a_refused_session_is_told_once_when_the_claim_ends(rig, ending):
    a, b = rig.session("后端"), rig.session("前端")
    claim(rig, a, "api", intent="SECRET")
    for path in ("api/x.py", "api/x.py", "api/y.py"):
        with refused("claimed"):
            claim(rig, b, path)
    assert told(rig, b) == []

    match ending:
        case "release":
            assert claim(rig, a, "api", release=True).text == 'Released "api".'
        case "archived":
            rig.archive(a)
        case "expired":
            rig.clock.advance(30 * 60)
        case _:
            assert status(rig, a, ending).text == f'Status: {ending}. Released "api".'
    until(lambda: rig.notices(b))
    rig.restart()
    claim(rig, b, "api")
    claim(rig, b, "api", release=True)
    assert told(rig, b) == [FREE.format('"api/x.py", "api/y.py"')]
    assert report(rig)["collisions"] == 2


def test_nobody_is_told_until_the_last_overlapping_claim_ends(rig):
    a, b, c = rig.session("甲"), rig.session("乙"), rig.session("丙")
    claim(rig, a, "api/x.py")
    claim(rig, b, "api/y.py")
    with refused("claimed", "甲", "乙"):
        claim(rig, c, "api")
    claim(rig, a, "api", release=True)
    assert told(rig, c) == []
    claim(rig, b, ".", release=True)
    assert told(rig, c) == [FREE.format('"api"')]


def test_a_session_that_finished_is_not_told(rig):
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api")
    with refused("claimed"):
        claim(rig, b, "api")
    status(rig, b, "done")
    claim(rig, a, "api", release=True)
    assert told(rig, b) == []


def test_renewal_keeps_the_intent_and_moves_the_expiry(rig):
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api", intent="重构")
    rig.clock.advance(20 * 60)
    assert claim(rig, a, "api", minutes=1440).text == 'Renewed "api" for 1440 min.'
    rig.clock.advance(23 * HOUR)
    with refused("claimed", "another 60 min", "重构"):
        claim(rig, b, "api")
    rig.clock.advance(HOUR)
    assert claim(rig, b, "api").value["renewed"] is False


def test_a_claim_that_ran_out_a_week_ago_wakes_nobody(rig):
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api")
    with refused("claimed"):
        claim(rig, b, "api")
    rig.quit()
    rig.clock.advance(7 * 24 * HOUR)
    rig.start()
    until(lambda: rig.query("SELECT state FROM messages") == [("parked",)])
    assert told(rig, b) == []
    rig.prompt(b, "继续")
    assert told(rig, b) == [FREE.format('"api"')]


def test_a_holder_archived_while_the_row_was_off(rig):
    a, b, c = rig.session("甲"), rig.session("乙"), rig.session("丙")
    claim(rig, a, "api")
    with refused("claimed"):
        claim(rig, b, "api")
    status(rig, c, "blocked", a)
    rig.configure({"coordination": None})
    rig.archive(a)
    rig.configure(ON)
    assert until(lambda: rig.notices(b)) == [FREE.format('"api"')]
    assert "was archived" in until(lambda: rig.notices(c))[0]


def test_a_holder_out_of_reach_stays_anonymous(start_embedded):
    rig = start_embedded(ON | {"session-messaging": {"crossWorkspace": False}})
    outer, inner = rig.session("机密"), rig.session("内层", "main/sub")
    claim(rig, outer, ".", intent="机密计划")
    with refused("claimed", "a session out of your reach for another 30 min") as caught:
        claim(rig, inner, "x.py")
    assert "机密" not in caught.value.text
    assert outer not in caught.value.text
    claim(rig, outer, ".", release=True)
    assert told(rig, inner) == [FREE.format('"x.py"')]
    assert "机密" not in repr(rig.history(inner))
    with refused("out_of_scope"):
        claim(rig, inner, "../x.py")


def test_bad_claims_change_nothing(rig):
    a, reader = rig.session("甲"), rig.session("只读", rights=Rights.READ_ONLY)
    for code, resource, more in [
        ("bad_arguments", " ", {}),
        ("bad_arguments", "api", {"minutes": 1441}),
        ("bad_arguments", "api", {"minutes": 0}),
        ("bad_arguments", "api", {"intent": "长" * 301}),
        ("bad_path", "src/*.py", {}),
        ("bad_path", "a\0b", {}),
        ("bad_path", "a/" * 101, {}),
        ("too_broad", "..", {}),
        ("too_broad", "/", {}),
        ("not_claimed", "api", {"release": True}),
    ]:
        with refused(code):
            claim(rig, a, resource, **more)
    with refused("read_only"):
        claim(rig, reader, "api")
    assert rig.query("SELECT * FROM claims") == []
    claim(rig, reader, "评审", topic=True)


def test_only_the_holder_releases(rig):
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api")
    claim(rig, b, "评审", topic=True)
    with refused("not_claimed", 'You hold the topic "评审".'):
        claim(rig, b, "api", release=True)
    assert listed(rig, b, a)["claims"] == "api"


def test_a_session_holds_at_most_a_hundred(rig):
    a = rig.session("甲")
    for index in range(100):
        claim(rig, a, f"src/{index}")
    with refused("too_many_claims"):
        claim(rig, a, "docs")
    claim(rig, a, "src/0")
    assert claim(rig, a, "src", release=True).text.endswith(" and 95 more.")


@pytest.mark.parametrize(
    "written",
    [
        "src/a.py:10-20",
        "src/a.py:10:4",
        "src/a.py#L10-L20",
        "`src/a.py`",
        '["src/a.py"]',
        "src/a.py (lines 3-9)",
        "src/a.py,",
    ],
)
def test_a_claim_covers_the_file_that_was_meant(rig, written):
    holder, rival = rig.session("A"), rig.session("B")

    assert claim(rig, holder, written).value["resource"] == "src/a.py"

    with refused("claimed"):
        claim(rig, rival, "src/a.py")
    assert claim(rig, holder, written, release=True).value["released"] == ["src/a.py"]


@pytest.mark.parametrize(
    "written", ["a.py, b.py", "a.py、b.py", "a.py\nb.py", "a.py b.py", "a.py and b.py", '["a.py", "b.py"]']
)
def test_a_claim_on_several_paths_is_refused(rig, written):
    holder = rig.session("A")
    for name in ("a.py", "b.py", "x, y.md"):
        (rig.workspace("main") / name).touch()

    with refused("ambiguous", "could be one path"):
        claim(rig, holder, written)

    for name in ("x, y.md", "new notes.md"):
        assert claim(rig, holder, name).value["resource"] == name
