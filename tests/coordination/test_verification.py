import pytest

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.coordination.support import HOUR, ON, add_remote, report, told
from tests.support import refused


@pytest.fixture
def rig(start_embedded):
    return start_embedded(ON)


def verify(rig, asker, verifier, claim="tenant_id 可以为空", **more):
    """Ask, and wait until the request has been read."""
    value = rig.call(asker, "session_verify", session_id=verifier, claim=claim, **more).value
    until(lambda: rig.state(value["message_id"]) in ("read", "held"))
    return value


def verdict(rig, session, word, **more):
    return rig.call(session, "session_verdict", verdict=word, rationale="看过代码", **more)


def test_a_refutation_steers_and_other_verdicts_wait_their_turn(start):
    rig = start(ON)
    a, b, c = rig.session("前端"), rig.session("后端"), rig.session("旁人")
    first = verify(rig, a, "后端", evidence="api/x.py:12")["request_id"]
    [step] = until(lambda: rig.model.seen(b, first))
    assert (
        f"Check this claim yourself, taking nothing on trust, then call session_verdict with request_id {first}.]"
        in (step.text)
    )
    assert step.relays == [(a, "Claim: tenant_id 可以为空\n\nEvidence: api/x.py:12")]
    second = verify(rig, a, b, "金额是整数")["request_id"]
    rig.idle()

    for outsider in (a, c):
        with refused("no_request", "Only the session that was asked"):
            verdict(rig, outsider, "confirmed", request_id=first)
    with refused("ambiguous", first, second, "金额是整数"):
        verdict(rig, b, "confirmed")

    rig.busy(a)
    assert verdict(rig, b, "confirmed", request_id=second).value["outcome"] == "queued"
    refuted = verdict(rig, b, "refuted", evidence="第 12 行会抛错")
    assert refuted.text == f'Verdict on {first}: Steered: "前端" ({a}) is running and reads it at its next step.'
    with refused("already_answered", "refuted"):
        verdict(rig, b, "confirmed", request_id=first)
    with refused("no_request"):
        verdict(rig, b, "declined")
    rig.model.resume()
    rig.idle()
    assert rig.received(a) == [
        "Verdict: refuted\n\nClaim: tenant_id 可以为空\n\nReason: 看过代码\n\nEvidence: 第 12 行会抛错",
        "Verdict: confirmed\n\nClaim: 金额是整数\n\nReason: 看过代码",
    ]
    assert report(rig)["refutations"] == 1


@pytest.mark.parametrize("word", ["confirmed", "refuted", "inconclusive", "declined"])
def test_a_read_only_reviewer_wakes_the_asker_with_its_verdict(rig, word):
    a, b = rig.session("作者"), rig.session("评审", rights=Rights.READ_ONLY)
    rig.model.scripts[b] = lambda step: step.relays and Call("session_verdict", verdict=word, rationale="理由")
    verify(rig, a, b)
    assert told(rig, a) == []
    assert [body.splitlines()[0] for body in rig.received(a)] == [f"Verdict: {word}"]


def test_silence_is_reported_once_and_a_late_verdict_still_arrives(rig):
    a, b = rig.session("甲"), rig.session("乙")
    key = verify(rig, a, b)["request_id"]
    rig.idle()
    rig.restart()
    rig.prompt(b, "继续")
    assert told(rig, a) == [f'"乙" ({b}) ended its turn with no verdict on {key}. Treat the claim as unchecked.']
    verdict(rig, b, "inconclusive")
    until(lambda: rig.received(a))


def test_a_held_request_cannot_be_answered(rig):
    a, b = rig.session("只读", rights=Rights.READ_ONLY), rig.session("乙")
    held = verify(rig, a, b)
    assert held["outcome"] == "held"
    for more in ({}, {"request_id": held["request_id"]}):
        with refused("no_request"):
            verdict(rig, b, "confirmed", **more)
    rig.decide(a, held["message_id"], allow=True)
    rig.idle()
    assert verdict(rig, b, "confirmed").value["request_id"] == held["request_id"]


def test_a_repeated_request_is_one_request(rig):
    a, b = rig.session("甲"), rig.session("乙")
    rig.busy(b)
    first, again = (rig.call(a, "session_verify", session_id=b, claim="同一句").value for _ in range(2))
    assert (again["request_id"], again["repeat"]) == (first["request_id"], True)
    rig.model.resume()
    rig.idle()
    verdict(rig, b, "confirmed")


def test_refusals_change_nothing(rig):
    a, b = rig.session("甲"), rig.session("乙")
    add_remote(rig, "远方")
    for code, verifier, claim in [("self", a, "x"), ("remote_session", "远方", "x"), ("too_large", b, "长" * 30000)]:
        with refused(code):
            verify(rig, a, verifier, claim)
    assert rig.query("SELECT * FROM verifications") == []
    verify(rig, a, b)
    with refused("too_large"):
        verdict(rig, b, "refuted", evidence="长" * 30000)
    verdict(rig, b, "confirmed")
    assert report(rig)["refutations"] == 0


def test_a_request_is_pruned_with_its_message(rig):
    verify(rig, rig.session("甲"), rig.session("乙"))
    rig.idle()
    assert rig.query("SELECT * FROM verifications")
    rig.clock.advance(31 * 24 * HOUR)
    until(lambda: not rig.query("SELECT * FROM verifications"))
