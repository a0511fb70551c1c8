"""Every everyday job succeeds with the unruly scripted model: within the cap, quietly, and with nothing held."""

import pytest

from evaluation.jobs import JOBS
from evaluation.running import Runner
from evaluation.scene import Limits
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
