"""Run a job with the unruly model."""

from evaluation.jobs import JOBS
from evaluation.plans import PLANS
from session_messaging.testing.unruly import Habit, Unruly

SEEDS = range(20)
HABITS = tuple(Habit)


def succeed(runner, job, seed, habits=HABITS):
    """Returns the model, which has the exchanges."""
    model = runner.rig.model.script = Unruly(seed, PLANS, habits)
    outcome = runner.run(JOBS[job] if isinstance(job, str) else job, seed)
    assert not outcome.failure, f"seed {seed}: {outcome.failure}\n{model.transcript()}"
    return model
