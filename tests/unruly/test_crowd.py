"""The README's sentence, on real DSH with the unruly scripted model, among 1,000 sessions with unhelpful titles."""

import pytest
from attrs import evolve

from bench.homes import add_conversations, wait_for_index
from evaluation.jobs import JOBS, remember_the_login_fix
from evaluation.plans import PLANS
from evaluation.running import Runner
from evaluation.scene import Limits
from session_messaging.testing.unruly import Unruly
from tests.test_docs import PAGES
from tests.unruly.support import HABITS

TITLES = ("New session", "Help", "Question", "Continue", "Tuesday")
#: What the others did, each with some of the words that the person will use.
OTHER_WORK = (
    ("The login page looks dated.", "I restyled the login page."),
    ("Uploads hit a timeout.", "I fixed the upload timeout."),
    ("The session list is slow.", "I fixed the session list, and changed its index."),
)


@pytest.mark.timeout(900)
def test_the_session_that_fixed_the_login_timeout_is_found_and_answers(start_dsh):
    rig, model, job = start_dsh(), Unruly(1, PLANS, HABITS), JOBS["find"]
    fixer = rig.open("Tuesday")
    rig.model.scripts[fixer] = model
    rig.prompt(fixer, remember_the_login_fix("heron4821"))
    rig.idle()
    others = [{"title": TITLES[number % 5], "turns": [OTHER_WORK[number % 3]]} for number in range(998)]
    add_conversations(rig, others)
    rig.restart()
    wait_for_index(rig, rig.session("Help"))
    assert rig.query("SELECT count(*) FROM sessions WHERE owner IS NULL") == [(1000,)]

    def adopt_the_fixer(scene):
        scene.peers, scene.words = [fixer], ["heron4821"]

    rig.model.script = model
    outcome = Runner(rig, Limits()).run(evolve(job, set_up=adopt_the_fixer), 1, workspace="main")

    assert job.prompt in PAGES["README.md"]
    assert not outcome.failure, model.transcript()
