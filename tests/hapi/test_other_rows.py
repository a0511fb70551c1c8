from session_messaging.testing import until
from tests.support import fail


def test_a_notice_through_the_hub_is_not_an_answer(space, start_embedded, tmp_path):
    config = space.row(publish=True, trust=True) | {"handoff": {}}
    one, two = start_embedded(config, home=tmp_path / "one"), start_embedded(config, home=tmp_path / "two")
    a, b = one.session("A"), two.session("B")
    space.published("A")
    key = space.published("B")
    one.call(a, "ping_peer", sessionIdPrefix=key, message="hi")
    until(lambda: two.received(b))
    two.idle()
    two.model.scripts[b] = fail
    result = one.call(a, "session_ask", session_id=key, message="Which port?")
    assert result.value["outcome"] == "unanswered"


def test_a_plain_answer_comes_back_through_the_hub(space, start_embedded, tmp_path):
    near = start_embedded(space.row(publish=True), home=tmp_path / "near")
    far = start_embedded(space.row(publish=True, trust=True), home=tmp_path / "far")
    lead, worker = near.session("A"), far.session("B")
    far.model.scripts[worker] = lambda step: "8080"
    space.published("A")
    key = space.published("B")
    near.call(lead, "ping_peer", sessionIdPrefix=key, message="hi")
    until(lambda: far.received(worker))
    far.idle()

    near.send(lead, key, "Which port?", reply=True)

    assert until(lambda: near.received(lead)) == ["8080"]
    assert near.query("SELECT kind, request FROM messages ORDER BY seq")[1:] == [
        ("message", "until_reply"),
        ("answer", ""),
    ]
