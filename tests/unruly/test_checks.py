"""Every check fails when the job was not done, and every limit stops a job."""

from itertools import count

import pytest
from attrs import evolve

from evaluation.jobs import JOBS
from evaluation.plans import PLANS
from evaluation.running import Runner
from evaluation.scene import Limits
from session_messaging.testing import Call
from session_messaging.testing.unruly import Plan, Unruly
from tests.support import fail, main

WITH_AN_ANSWER = [name for name in JOBS if not name.startswith("tell")]


def failure(runner, job, script):
    runner.rig.model.script = script
    return runner.run(JOBS[job] if isinstance(job, str) else job, 0).failure


def behaving(*first_plans):
    return Unruly(0, [*first_plans, *PLANS], habits=())


def endless_talk(step):
    """Whoever is written to writes back."""
    if step.relays and (sender := step.relays[-1][0]):
        return Call("session_send_message", session_id=sender, message=f"And another thing, at {step.at}.")
    if "Tell the session" in step.text:
        return Call("session_send_message", session_id="Docs", message=step.text)
    return None


@pytest.mark.parametrize("job", JOBS)
def test_a_model_that_does_nothing_fails(runner, job):
    assert failure(runner, job, lambda step: "Done!") in (
        "a session was not asked",
        "a session was given no task",
        "no session was opened",
        "the news did not arrive",
    )


@pytest.mark.parametrize("job", WITH_AN_ANSWER)
def test_an_answer_that_the_asker_keeps_to_itself_fails(runner, job):
    model = behaving()

    def keep_quiet(step):
        answer = model(step)
        return answer if isinstance(answer, Call) else "Done!"

    assert failure(runner, job, keep_quiet) == "the person was not told the answer"


@pytest.mark.parametrize("job", ["ask", "find", "find-zh", "busy", "ask-and-wait", "handoff", "combine", "tasks"])
def test_a_wrong_answer_fails(runner, job):
    guess = Plan(r"What (is your|did you)|你改了|Write one line", lambda found, notes: "It is heron0000.")

    assert failure(runner, job, behaving(guess)) == "the person was not told the answer"


def test_one_answer_of_two_fails(runner):
    model = behaving()

    def drop_the_second(step):
        answer = model(step)
        return answer if isinstance(answer, Call) else answer.splitlines()[0]

    assert failure(runner, "combine", drop_the_second) == "the person was not told the answer"


def test_the_right_answer_without_asking_fails(runner):
    model = runner.rig.model

    def know_everything(step):
        return "\n".join(each.text for each in model.steps)

    assert failure(runner, "ask", know_everything) == "a session was not asked"


def test_a_sum_that_the_asker_worked_out_itself_fails(runner):
    def open_and_add(found, notes):
        yield Call("session_create", title="A sum", message="Hello.")
        return str(int(found[1]) + int(found[2]))

    plan = Plan(r"to add up (\d+) and (\d+)", open_and_add)

    assert failure(runner, "open", behaving(plan)) == "the new session's result did not come back"


def test_messages_in_place_of_tasks_fail(runner):
    job = evolve(JOBS["tasks"], prompt=JOBS["combine"].prompt)

    assert failure(runner, job, behaving()) == "a session was given no task"


def test_news_without_its_content_fails(runner):
    job = evolve(JOBS["tell"], prompt='Tell the session "Docs" that there is a release.')

    assert failure(runner, job, behaving()) == "the news did not arrive"


def test_a_ping_pong_that_ends_by_itself_fails(runner):
    turns = count()

    def talk_for_a_while(step):
        return endless_talk(step) if not step.relays or next(turns) < 10 else None

    assert failure(runner, "tell", talk_for_a_while).startswith("the news took")


def test_a_hold_fails(start_embedded):
    runner = Runner(start_embedded(main(maxHops=3)), Limits())

    assert failure(runner, "tell", endless_talk).startswith("a message is held for a person")


def test_a_model_that_is_down_is_named_as_the_cause(start):
    runner = Runner(start(), Limits())

    assert "the model is down" in failure(runner, "ask", fail)


def test_a_busy_session_is_let_go_when_the_askers_request_fails(runner):
    def fail_to_ask(step):
        return fail(step) if "Ask the session" in step.text else None

    assert "the model is down" in failure(runner, "busy", fail_to_ask)


def test_no_request_is_made_past_the_cap_and_the_next_job_is_unharmed(start):
    runner, answered = Runner(start(), Limits(requests=12)), []

    def poll(step):
        answered.append(step)
        return Call("session_list")

    assert failure(runner, "open", poll) == "stopped at 12 requests"
    assert failure(runner, "ask", behaving()) == ""
    assert len(answered) == 12


def test_a_request_that_hangs_is_given_up_at_the_time_limit(start_dsh):
    rig = start_dsh()

    def hang(scene):
        rig.model.pause(scene.asker)

    job = evolve(JOBS["open"], set_up=hang)

    assert failure(Runner(rig, Limits(seconds=1)), job, behaving()) == "stopped after 1 seconds"
    assert rig.js("return ctx.agents.list().filter(({ status }) => status !== 'idle').length") == 0


def test_a_question_to_the_person_ends_the_job(start_dsh):
    question = Call("ask_user_question", questions=[{"id": "which", "question": "Which numbers?"}])

    assert failure(Runner(start_dsh(), Limits()), "open", lambda step: question) == "a session waits for a person"
