"""Run jobs on a host, one after another."""

import time

from attrs import frozen

from evaluation.jobs import Job
from evaluation.meters import Usage
from evaluation.scene import Failed, Limits, Scene
from session_messaging.testing import DshRig, EmbeddedRig
from session_messaging.testing.rig import Rows


@frozen
class Outcome:
    #: Why the job did not succeed. It is empty if it did.
    failure: str
    #: From the person's prompt on.
    usage: Usage
    set_up_usage: Usage


class Runner:
    """The rig must start with no optional row on. Each job has a workspace and sessions of its own."""

    def __init__(self, rig: DshRig | EmbeddedRig, limits: Limits) -> None:
        self.rig, self._limits = rig, limits
        self._rows: Rows = {}

    def run(self, job: Job, seed: int, workspace: str = "") -> Outcome:
        """By default the job gets a new workspace, and `seed` chooses its code words."""
        if job.rows != self._rows:
            self.rig.configure(job.rows)
            self._rows = job.rows
        scene = Scene(self.rig, workspace or f"{job.name}-{seed}", self._limits)
        failure, set_up_usage = "", None
        try:
            job.set_up(scene)
            set_up_usage = scene.meter.usage()
            scene.play(job.prompt.format(words=scene.words, numbers=scene.numbers))
            _finish(job, scene)
        except Failed as failed:
            failure = str(failed)
        finally:
            scene.close()
        total = scene.meter.usage()
        set_up_usage = set_up_usage or total
        return Outcome(failure, total - set_up_usage, set_up_usage)


def _finish(job: Job, scene: Scene) -> None:
    """A host can look quiet just before it delivers an answer, so a check that fails is tried again for a while."""
    scene.wait(scene.is_quiet)
    quiet_since = time.monotonic()
    while True:
        try:
            return job.check(scene)
        except Failed as failed:
            if error := scene.meter.model_error():
                raise Failed(f"a model request failed: {error}") from failed
            if time.monotonic() - quiet_since >= scene.meter.patience:
                raise
        if not scene.is_quiet():
            scene.wait(scene.is_quiet)
            quiet_since = time.monotonic()
