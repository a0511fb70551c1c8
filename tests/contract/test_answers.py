"""An answer in plain words comes back once, and only if it was meant for the sender."""

from session_messaging import Rights
from session_messaging.testing import Call, until


def test_a_question_and_its_answer_take_four_requests_and_thanks_end_there(start):
    rig = start()
    asker, expert = rig.session("A"), rig.session("专家", rights=Rights.READ_ONLY)
    rig.model.scripts[expert] = lambda step: "端口是 8080。"
    question = Call("session_send_message", session_id="专家", message="哪个端口？")
    rig.model.scripts[asker] = lambda step: "ask" in step.text and question
    before = len(rig.model.steps)
    rig.model.pause(expert)

    rig.prompt(asker, "ask")
    until(lambda: len(rig.model.steps) == before + 3)
    rig.model.resume()
    assert until(lambda: rig.received(asker)) == ["端口是 8080。"]
    rig.idle()
    assert len(rig.model.steps) == before + 4

    thanks = Call("session_send_message", session_id=expert, message="谢谢")
    rig.model.scripts[asker] = lambda step: thanks if step.relays else None
    rig.call(asker, "session_send_message", session_id=expert, message="还有呢？")
    until(lambda: "谢谢" in rig.received(expert))
    rig.idle()
    assert (len(rig.received(asker)), rig.notices(asker), rig.notices(expert)) == (2, [], [])


def test_an_opened_session_answers_unless_told_not_to(start):
    rig = start()
    lead = rig.session("Lead")
    rig.model.script = lambda step: step.relays and f"Did {step.relays[0][1]}"

    rig.call(lead, "session_create", title="Quiet", message="one", reply=False)
    rig.call(lead, "session_create", title="Worker", message="two")

    until(lambda: rig.received(lead))
    rig.idle()
    assert rig.received(lead) == ["Did two"]


def test_words_for_a_person_stay_there_and_a_queued_question_is_answered(start):
    rig = start()
    asker, busy = rig.session("A"), rig.session("B")
    rig.busy(busy)
    steps = iter([Call("session_list"), "Your password is reset.", "8080"])
    rig.model.scripts[busy] = lambda step: next(steps)

    rig.send(asker, busy, "Which port?", reply=True)
    rig.model.resume(busy)

    [notice] = until(lambda: rig.notices(asker))
    assert notice == (
        f'No answer from "B" ({busy}) to your message "Which port?": it read that, but was also working for someone'
        " else, and did not write to you. If you need an answer, send it again with delivery: queue."
    )
    rig.send(asker, busy, "Which port, again?", "queue", reply=True)
    assert until(lambda: rig.received(asker)) == ["8080"]
