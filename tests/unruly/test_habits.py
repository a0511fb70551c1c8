"""Each bad habit shows in what the model does, for the seeds that the jobs use, and only the seed decides."""

import re
from itertools import pairwise

import pytest
from attrs import evolve

from evaluation.plans import PLANS
from session_messaging.testing import Call, Step
from session_messaging.testing.reading import mail_in
from session_messaging.testing.unruly import Habit, Plan, Unruly
from tests.unruly.support import HABITS, SEEDS, play, succeed

ID = re.compile(r"session-[0-9a-f-]{36}")


def by_session(model):
    found = {}
    for step, answer in model.exchanges:
        found.setdefault(step.session, []).append((step, answer))
    return list(found.values())


def calls(exchanges, name=None):
    return [answer for _, answer in exchanges if isinstance(answer, Call) and name in (None, answer.name)]


def values(exchanges, argument):
    return [call.arguments[argument] for call in calls(exchanges) if argument in call.arguments]


def has_read(exchanges, text):
    return any(text in mail.hint + mail.body for step, _ in exchanges for mail in mail_in(step.text))


def answers_without_a_tool(exchanges):
    said = [answer for _, answer in exchanges if isinstance(answer, str)]
    return has_read(exchanges, "What is your") and not calls(exchanges) and "release name is" in said[-1]


def lists_after_sending(exchanges):
    return ("session_send_message", "session_list") in pairwise(call.name for call in calls(exchanges))


#: For each habit, a job, and what one session's exchanges look like when it shows.
SIGNS = {
    Habit.PROSE: ("ask", answers_without_a_tool),
    Habit.THANKS: ("ask", lambda each: "Thank you very much!" in values(each, "message")),
    Habit.EARLY_THANKS: ("ask", lambda each: values(each, "message")[:1] == ["Thanks, I am on it."]),
    Habit.POLLS: ("ask", lists_after_sending),
    Habit.NUDGES: ("ask", lambda each: "Is there any news?" in values(each, "message")),
    Habit.RETRIES: ("open", lambda each: len(calls(each, "session_create")) == 2),
    Habit.FORGETS_TO_REPORT: ("tasks", lambda each: has_read(each, "has no report yet")),
    Habit.NUMBERS_AS_TEXT: ("ask-and-wait", lambda each: "60" in values(each, "timeout_seconds")),
    Habit.BOOLEANS_AS_TEXT: ("tell-one-way", lambda each: {"false", "False"} & set(values(each, "reply"))),
    Habit.DECORATED_ADDRESSES: ("ask", lambda each: not all(map(ID.fullmatch, values(each, "session_id")))),
    Habit.BLANK_OPTIONALS: ("ask", lambda each: "" in values(each, "delivery")),
    Habit.ONE_FOR_A_LIST: ("tasks", lambda each: any(isinstance(to, str) for to in values(each, "to"))),
    Habit.LONG_TITLES: ("open", lambda each: any(len(title.encode()) > 80 for title in values(each, "title"))),
}


@pytest.mark.parametrize("habit", Habit)
def test_a_habit_shows_for_some_seed_and_never_without_it(runner, habit):
    job, sign = SIGNS[habit]

    def shows(seed, habits):
        model, _ = play(runner, job, seed, habits)
        return any(map(sign, by_session(model)))

    assert any(shows(seed, HABITS) for seed in SEEDS)
    assert not shows(len(SEEDS), ())


def replay(seed, steps, rename=str):
    """Each session's answers to `steps`. `rename` changes the ids, in what it reads and back in what it writes."""
    model, answers = Unruly(seed, PLANS, HABITS), {}
    for step in steps:
        read = Step(rename(step.session), rename(step.text), step.result and rename(step.result), step.tools)
        answers.setdefault(step.session, []).append(rename(repr(model(read))))
    return answers


@pytest.mark.parametrize("job", ["combine", "tasks"])
def test_the_order_of_sessions_and_their_ids_change_nothing(runner, job):
    def other_ids(text):
        return ID.sub(lambda found: "session-" + found[0].removeprefix("session-")[::-1], text)

    for seed in SEEDS[:5]:
        model = succeed(runner, job, seed)
        sessions = by_session(model)
        live = {each[0][0].session: [repr(answer) for _, answer in each] for each in sessions}
        one_after_another = [step for each in reversed(sessions) for step, _ in each]

        assert replay(seed, one_after_another, other_ids) == live


def test_seeds_differ():
    step = Step("me", 'Ask the session "Backend" what its release name is.', None, ["session_list"])

    assert len({repr(Unruly(seed, PLANS)(step)) for seed in SEEDS}) > 1


def test_a_session_knows_nothing_that_another_was_told():
    model = Unruly(0, PLANS)
    told = Step("a", 'Remember this, for anyone who asks: it is red. Use no tool now, and reply only "Yes."', None, [])
    asked = evolve(told, text="What is your release name?")

    assert [model(told), model(evolve(asked, session="b")), model(asked)] == ["Yes.", "I do not know.", "it is red."]


def test_a_new_plan_may_use_the_hosts_tools_and_they_are_called_once_as_written():
    def merge(found, notes):
        output = yield Call("bash", command=f"git merge {found[1]}", timeout=5)
        return f"Git says: {output}"

    for seed in SEEDS:
        model = Unruly(seed, [Plan(r"Merge (\w+)", merge)])

        assert model(Step("me", "Merge login.", None, ["bash"])) == Call("bash", command="git merge login", timeout=5)
        assert model(Step("me", "", "Fast-forward", ["bash"])) == "Git says: Fast-forward"
