"""Run a job with the unruly model."""

from evaluation.jobs import JOBS
from evaluation.plans import PLANS
from session_messaging.testing.unruly import Habit, Unruly

SEEDS = range(20)
HABITS = tuple(Habit)


def play(runner, job, seed, habits=HABITS):
    """Returns the model, which has the exchanges, and why the job failed if it did."""
    model = runner.rig.model.script = Unruly(seed, PLANS, habits)
    return model, runner.run(JOBS[job], seed).failure


def succeed(runner, job, seed, habits=HABITS):
    model, failure = play(runner, job, seed, habits)
    assert not failure, f"{job}, seed {seed}: {failure}\n{model.transcript()}"
    return model
