"""Asks and tasks that reach across machines."""

from chaos.nats_server import online, status_of
from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.together.support import held, second


def test_an_untrusted_machine_gets_one_answer_not_a_standing_pass(pair):
    east, west = pair({}, {"trust": False})
    west.rig.run(lambda: west.rig.app.update(west.session, rights=Rights.FULL_ACCESS))
    west.send(east, "FYI")
    until(lambda: east.received)
    east.rig.idle()
    for n in range(2):
        west.rig.model.pause(west.session)
        east.call("session_ask", session_id=west.address, message=f"do {n}", timeout_seconds=1)
        west.rig.model.resume(west.session)
        until(lambda: held(west.rig) or west.rig.query("SELECT 1 FROM messages WHERE kind = 'answer' AND settled"))
    assert (west.received, len(held(west.rig))) == (["do 0"], 1)


def test_an_ask_held_on_the_far_side_is_held(pair):
    east, west = pair({}, {"trust": False})
    result = east.call("session_ask", session_id=west.address, message="?")
    assert result.value["outcome"] == "held", result.text


def test_the_one_answer_passes_from_a_process_without_nats(pair):
    east, west = pair({"trust": False}, {})
    with second(west.rig, {}) as other:
        far = other.session("Far")
        online(east.rig, f"{far}@west")
        east.rig.model.scripts[far] = lambda step: next(
            (Call("session_send_message", session_id=who, message="answer") for who, _ in step.relays), None
        )
        east.rig.send(east.session, f"{far}@west", "question")
        until(lambda: east.received or held(east.rig))
        assert east.received == ["answer"], east.rig.query("SELECT body, state, code, invited FROM messages")


def test_a_worker_waiting_for_a_remote_reader_keeps_its_task(pair, rows):
    east, west = pair()
    east.rig.configure(rows("east") | {"tasks": {}})
    online(east.rig, west.address)
    rig, worker = east.rig, east.rig.session("Worker")
    rig.model.pause(west.session)
    rig.model.pause(worker)
    east.call("session_task", to=[worker], title="T", message="Do it")
    until(lambda: rig.model.seen(worker, "Task t1"))
    question = rig.send(worker, west.address, "Which port?")["message_id"]
    until(lambda: (rig.state(question), status_of(rig, west.address)) == ("read", "running"))

    rig.model.resume(worker)
    rig.idle()

    assert (rig.query("SELECT state FROM tasks"), rig.notices(worker)) == ([("running",)], [])
