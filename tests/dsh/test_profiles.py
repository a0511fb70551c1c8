"""The profiles without the web app."""

import shutil
import subprocess
from contextlib import closing

from deepseek_harness import DeepSeekHarness

from session_messaging import patch_path
from session_messaging.testing import Call, DshRig, Model, until
from session_messaging.testing.dsh_process import dsh_command, dsh_environment
from session_messaging.testing.model_server import ModelServer
from tests.support import listed, refused


def test_the_official_python_sdk(start_host, tmp_path):
    model, home = Model(), tmp_path / "home"
    store = DshRig(home)
    calls = {
        "ask": Call("session_send_message", session_id="session-expert", message="a question"),
        "open": Call("session_create", title="Helper", message="a job"),
    }
    model.script = lambda step: next((call for word, call in calls.items() if f"please {word}" in step.text), None)
    with closing(ModelServer(model)) as server:
        options = {"dsh_home": str(home), "cwd": str(store.workspace("main")), "patches": (patch_path(),)}
        options["env"] = dsh_environment(home, server.url)
        with DeepSeekHarness(**options) as harness:
            harness.run("hello", session_id="session-expert")
        with DeepSeekHarness(**options) as harness:
            harness.run("please ask", session_id="session-lead")
            [woken] = until(lambda: model.seen("session-expert", "a question"))
            harness.run("please open", session_id="session-lead")
            [opened] = until(lambda: [step for step in model.steps if "a job" in step.text])
            until(lambda: store.query("SELECT id FROM sessions WHERE owner IS NOT NULL") == [("session-lead",)])

            assert harness.resume_session("session-expert").run("still yours?").final_response == "ok"

    first = model.steps[0]
    for step in (woken, opened):
        assert (step.tools, step.request["model"]) == (first.tools, first.request["model"])


def test_only_a_process_that_can_restore_a_preset_resumes_its_session(start_dsh):
    web = start_dsh()
    recipient = web.session("Web session")
    web.quit()
    sdk = start_dsh(profile="sdk")
    sender = sdk.session("SDK session")
    assert list(listed(sdk, sender)) == ["Web session"]

    receipt = sdk.send(sender, recipient, "wait for the web app")
    assert receipt["outcome"] == "queued"
    assert "cannot restore that session's preset" in receipt["reason"]
    assert sdk.received(recipient) == []

    web.start()
    [step] = until(lambda: web.model.seen(recipient, "wait for the web app"))
    assert step.tools == web.model.seen(recipient)[0].tools


def test_a_headless_run_sends_but_wakes_nothing(start_dsh):
    web = start_dsh()
    recipient = web.session("Stored")
    web.quit()
    web.model.script = lambda step: (
        Call("session_send_message", session_id="Stored", message="from headless")
        if "do it" in step.text
        else step.result
    )

    with closing(ModelServer(web.model)) as server:
        command = [*dsh_command(), "--profile", "headless", "--patch", patch_path(), "do it"]
        environment = dsh_environment(web.home, server.url)
        run = subprocess.run(command, env=environment, cwd=web.workspace("main"), capture_output=True, text=True)

    assert (run.returncode, run.stderr) == (0, "")
    assert "a headless run wakes no other session" in run.stdout
    assert not web.model.seen(recipient, "from headless")
    web.start()
    assert until(lambda: web.received(recipient)) == ["from headless"]


def test_a_profile_that_cannot_see_stored_sessions_leaves_them_and_their_mail_alone(start_dsh):
    rig = start_dsh(profile="sdk-minimal")
    create = "await ctx.agents.create({ sessionId: a.id, meta: { cwd: a.cwd } })"
    rig.js(create, id="session-stored", cwd=str(rig.workspace("main")))
    rig.call("session-stored", "session_list")
    rig.restart()
    rig.js(create, id="session-live", cwd=str(rig.workspace("main")))

    receipt = rig.send("session-live", "session-stored", "wait for me")

    assert (receipt["outcome"], rig.state(receipt["message_id"])) == ("queued", "queued")
    assert "cannot resume sessions" in receipt["reason"]


def test_a_send_to_a_session_whose_files_are_gone_is_an_error(start_dsh):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.restart()
    assert list(listed(rig, sender)) == ["B"]
    shutil.rmtree(next(rig.home.glob(f"sessions/*/{recipient}")))

    with refused("not_found", "no longer exists"):
        rig.send(sender, recipient, "hello?")

    rig.restart()
    assert (listed(rig, sender), rig.notices(sender)) == ({}, [])
