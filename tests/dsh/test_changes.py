"""Things that change under the plugin's feet: rights, archives, files, and work that outlasts a turn."""

import itertools
import shutil

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.support import listed, main, refused


def test_mail_in_an_inbox_is_held_when_its_recipient_gets_wider_rights(start_dsh):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    message = rig.send(sender, recipient, "from below", "queue")["message_id"]

    rig.js("ctx.get('permissionPresets').set(ctx.agents.get(a.id).session, 'danger-full-access')", id=recipient)
    until(lambda: rig.js("return !ctx.agents.get(a.id).inbox.hasPending", id=recipient))
    rig.model.resume(recipient)
    rig.idle()
    assert (rig.state(message), rig.received(recipient)) == ("held", [])

    rig.decide(recipient, message, allow=True)
    assert until(lambda: rig.received(recipient)) == ["from below"]


def test_answers_that_wait_for_a_background_job_still_count_hops(start_dsh):
    rig = start_dsh(main(maxHops=2))
    first, second = (rig.session(title, rights=Rights.FULL_ACCESS) for title in "AB")
    numbers = itertools.count()

    def script(step):
        if step.relays:
            return Call("bash", command="sleep 1", description="run the tests", run_in_background=True)
        other = second if step.session == first else first
        return step.result is None and Call("session_send_message", session_id=other, message=str(next(numbers)))

    rig.model.script = script
    rig.send(first, second, "begin")

    assert until(lambda: rig.query("SELECT hop FROM messages WHERE state = 'held'")) == [(3,)]


def test_in_the_sdk_profile_an_opened_session_keeps_its_job_and_edits_act_live(start_dsh):
    rig = start_dsh(main(listLimit=5), profile="sdk", installed=True)
    lead, far = rig.session("Lead", rights=Rights.FULL_ACCESS), rig.session("Far", "other")
    job = Call("bash", command="sleep 2; touch built", description="build", run_in_background=True)
    rig.model.script = lambda step: "build it" in step.text and job

    rig.call(lead, "session_create", title="Builder", message="build it")
    assert until((rig.workspace("main") / "built").exists)

    rig.configure(main(crossWorkspace=False))
    with refused("out_of_scope"):
        rig.send(lead, far, "hello")


def test_a_fork_of_a_stopped_session_is_not_stopped(start_dsh):
    rig = start_dsh()
    sender, origin = rig.session("A"), rig.session("B")
    rig.busy(origin)
    rig.stop(origin)

    fork = rig.js("return (await ctx.get('sessionController').fork({ sessionId: a.id })).sessionId", id=origin)

    assert rig.send(sender, fork, "hello")["outcome"] == "started"


def test_a_stall_that_began_while_messaging_was_off_is_told(start_dsh):
    rig = start_dsh()
    sender, recipient = (rig.session(title, rights=Rights.READ_ONLY) for title in "AB")
    write = Call("write", file_path="x", content="x", sandbox_permissions="workspace-write", justification="to write")
    rig.model.scripts[recipient] = lambda step: "write it" in step.text and write
    rig.busy(recipient)
    rig.send(sender, recipient, "write it", "queue")

    rig.configure({"session-messaging": None})
    rig.model.resume(recipient)
    until(lambda: rig.events(recipient, "approval/asked"))
    rig.configure({})

    assert "is waiting for a person" in until(lambda: rig.notices(sender))[0]


def test_a_reload_keeps_what_another_process_archived(start_dsh):
    one, two = start_dsh(), start_dsh()
    sender, recipient = two.session("A"), one.session("B")
    one.archive(recipient)
    one.idle()
    one.quit()

    two.configure(main(listLimit=21))

    with refused("archived"):
        two.send(sender, recipient, "hello")


def test_what_was_restored_or_deleted_while_the_plugin_was_off_is_noticed(start_dsh):
    rig = start_dsh(installed=True)
    sender, restored, deleted = rig.session("A"), rig.session("Restored"), rig.session("Deleted")
    rig.send(sender, deleted, "a note", "context")
    rig.archive(restored)
    rig.restart()
    rig.idle()

    rig.configure({"session-messaging": None})
    rig.js("await ctx.get('workspaceRegistry').unarchiveSession(a.id)", id=restored)
    shutil.rmtree(next(rig.home.glob(f"sessions/*/{deleted}")))
    rig.configure({})

    assert list(listed(rig, sender)) == ["Restored"]
    assert "no longer exists" in until(lambda: rig.notices(sender))[0]
