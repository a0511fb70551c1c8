"""Every everyday job succeeds with the unruly scripted model: within the cap, quietly, and with nothing held."""

import pytest

from evaluation.jobs import JOBS
from evaluation.running import Runner
from evaluation.scene import Limits
from session_messaging.testing.unruly import Habit
from tests.unruly.support import SEEDS, succeed


@pytest.mark.parametrize("job", JOBS)
def test_embedded(runner, job):
    for seed in SEEDS:
        succeed(runner, job, seed)


def test_on_one_dsh(start_dsh):
    runner = Runner(start_dsh(), Limits())
    for seed, job in enumerate(JOBS):
        succeed(runner, job, seed)


def test_a_model_with_no_bad_habit_succeeds_too(runner):
    for job in JOBS:
        succeed(runner, job, 0, habits=())


@pytest.mark.parametrize(("job", "messages"), [("tell", 2), ("tell-one-way", 1)])
def test_news_to_a_model_that_only_talks_gets_one_answer_at_most(runner, job, messages):
    model = succeed(runner, job, 0, habits=[Habit.PROSE])

    assert sum(len(step.relays) for step, _ in model.exchanges) == messages
