"""Cards: aliases as addresses, in listings and under `@`."""

from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from session_messaging import Refusal
from session_messaging.features.team.names import alias_of
from session_messaging.messaging.directory import fold
from session_messaging.sidebar import Mention
from tests.search.support import search
from tests.support import refused
from tests.team.support import ROWS, card, opened


def test_a_card_is_an_address_and_shows_in_listings_across_a_restart(start):
    rig = start(ROWS)
    lead, other = rig.session("Lead"), rig.session("Other")
    worker = opened(rig, lead, "Worker")
    parts = {"alias": "＠研究员", "role": "调研\n登录方案", "owns": ["docs/", "API"], "groups": ["#后端", "QA", "QA"]}
    facts = 'alias: "@研究员" | role: "调研 登录方案" | owns: "docs/, API" | groups: "#后端 #QA"'
    assert rig.call(lead, "session_card", session_id="Worker", **parts).text == f'Card of "Worker" ({worker}): {facts}'
    with refused("not_yours"):
        card(rig, other, session_id=worker, role="mine")
    with refused("alias_taken", worker):
        card(rig, other, alias="研究员", role="half done")
    assert card(rig, other) == {"session_id": other, "alias": "", "role": "", "owns": [], "groups": []}

    rig.restart()
    for query in ("研究", "@研究员", "登录", "api", "#qa"):
        [_, line] = search(rig, other, query).text.splitlines()
        assert line.startswith(worker) and line.endswith(facts)
    assert rig.send(other, "@研究员", "one")["session_id"] == rig.send(other, "研究员", "two")["session_id"] == worker

    assert card(rig, worker, session_id="研究员", alias="", owns=[]) == {
        "session_id": worker,
        "alias": "",
        "role": "调研 登录方案",
        "owns": [],
        "groups": ["后端", "QA"],
    }
    with refused("not_found"):
        rig.send(other, "@研究员", "three")
    assert card(rig, other, alias="研究员")["alias"] == "研究员"


def test_an_alias_cannot_take_another_sessions_mail(start_embedded):
    rig = start_embedded(ROWS)
    first, second = rig.session("Backend"), rig.session("Frontend")
    for name in ("backend", "ＢＡＣＫＥＮＤ", first.removeprefix("session-")[:6]):
        with refused("alias_taken"):
            card(rig, second, alias=name)
    for name in ("session-1", first.removeprefix("session-")[:8], "two words", "@", "-x", "a\u200b", "#a", "长" * 41):
        with refused("bad_alias"):
            card(rig, second, alias=name)
    with refused("bad_group"):
        card(rig, second, groups=["a b"])
    assert card(rig, first, alias="backend")["alias"] == "backend"
    assert card(rig, first, alias="Backend")["alias"] == "Backend"

    card(rig, second, alias="ui")
    rig.session("UI")
    with refused("ambiguous"):
        rig.send(first, "ui", "Who gets this?")
    assert rig.send(first, "@ui", "You do.")["session_id"] == second
    assert card(rig, second, alias="ui", role="pages")["role"] == "pages"


def test_an_archived_session_keeps_its_alias_until_another_wants_it(start_embedded):
    rig = start_embedded(ROWS)
    lead, old, new = rig.session("Lead"), rig.session("Old"), rig.session("New")
    card(rig, old, alias="db", role="schema")
    rig.archive(old)
    with refused("archived"):
        rig.send(lead, "db", "Hello?")
    card(rig, new, alias="db")
    rig.run(lambda: rig.app.update(old, archived=False))
    assert rig.send(lead, "db", "Hello")["session_id"] == new
    assert (card(rig, old)["alias"], card(rig, old)["role"]) == ("", "schema")


def test_one_of_many_gets_an_alias_that_all_want_at_once(start_embedded):
    rigs = [start_embedded(ROWS), start_embedded(ROWS)]
    rivals = [(rig, rig.session("Rival")) for rig in rigs * 4]

    def claim(rival):
        try:
            return card(*rival, alias="boss")["alias"]
        except Refusal as refusal:
            return refusal.code

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(claim, rivals)) == ["alias_taken"] * 7 + ["boss"]


def mentions(rig, session, query):
    [found] = [each for each in rig.look(rig.app.sessions) if each.id == session]
    return rig.look(lambda: rig.app.runtime.hooks.mention_candidates(found, query))


def test_the_composer_offers_reachable_members_by_alias(start_embedded):
    rig = start_embedded(ROWS)
    me, near, inner, gone = (rig.session(title) for title in ("Me", "Near", "Inner", "Gone"))
    far = rig.session("Far", "other")
    for session, alias in ((me, "研究我"), (near, "研究员"), (inner, "副研究员"), (gone, "研究过"), (far, "研究所")):
        card(rig, session, alias=alias)
    card(rig, near, role="调研")
    card(rig, rig.session("Nameless"), role="研究")
    rig.archive(gone)

    assert mentions(rig, me, "研究") == [
        Mention("研究员", "Near · 调研", f'"研究员" ({near})'),
        Mention("研究所", "Far", f'"研究所" ({far})'),
        Mention("副研究员", "Inner", f'"副研究员" ({inner})'),
    ]
    assert len(mentions(rig, me, "")) == 3

    rig.configure(ROWS | {"session-messaging": {"crossWorkspace": False}})
    assert [each.name for each in mentions(rig, me, "研究")] == ["研究员", "副研究员"]
    nearest = search(rig, me, "研究所", all_workspaces=True)
    assert nearest.value["nearest"] and far not in nearest.text
    with refused("alias_taken") as caught:
        card(rig, me, alias="研究所")
    assert far not in caught.value.text and "Far" not in caught.value.text


@given(st.text(max_size=8) | st.text(st.characters(categories=["L", "M", "N"]), max_size=8))
def test_an_accepted_alias_is_one_word_that_its_own_spelling_finds(text):
    try:
        alias = alias_of(text)
    except Refusal as refusal:
        assert refusal.code == "bad_alias"
    else:
        assert alias.split() == [alias] and alias.isprintable() and alias_of(alias) == alias
        assert fold(text).removeprefix("@") == fold(f"@{alias}").removeprefix("@") == fold(alias)
