"""Rights include place: a session cannot have files written where it may not write them itself."""

from session_messaging import Rights
from session_messaging.testing import until
from tests.support import listed, main


def create(rig, creator, title, folder):
    arguments = {"title": title, "message": "write f.txt", "workspace": str(folder), "reply": False}
    return rig.call(creator, "session_create", **arguments).value


def test_a_message_or_a_new_session_in_another_workspace_is_held(start):
    rig = start()
    sender, far = rig.session("Sandboxed"), rig.session("Far", "other")
    reader, free = rig.session("Reader", "other", Rights.READ_ONLY), rig.session("Free", "third", Rights.FULL_ACCESS)

    asked, opened = rig.send(sender, far, "write f.txt"), create(rig, sender, "New", rig.workspace("other"))

    assert (asked["outcome"], opened["outcome"]) == ("held", "held")
    assert asked["reason"] == "the recipient can write in a workspace that the sender cannot"
    assert create(rig, sender, "Deeper", rig.workspace("other/sub"))["outcome"] == "held"
    assert rig.send(sender, reader, "it can write nowhere")["outcome"] == "started"
    assert rig.send(free, far, "I can write there myself")["outcome"] == "started"
    rig.idle()
    assert rig.received(far) == ["I can write there myself"]
    assert "New" not in listed(rig, sender, all_workspaces=True)


def test_allow_covers_one_message_and_its_answer_and_always_covers_both_workspaces(start):
    rig = start()
    near, far, neighbour = rig.session("Near"), rig.session("Far", "other"), rig.session("Neighbour")
    rig.decide(near, rig.send(near, far, "a question")["message_id"], allow=True)
    until(lambda: rig.received(far))
    rig.idle()

    assert rig.send(far, near, "the answer")["outcome"] == "started"
    more, beside = rig.send(far, near, "and more"), rig.send(neighbour, far, "me too")
    assert (more["outcome"], beside["outcome"]) == ("held", "held")

    rig.decide(near, more["message_id"], allow=True, always=True)
    until(lambda: rig.state(beside["message_id"]) == "read")
    rig.idle()
    rig.restart()
    assert rig.send(far, neighbour, "unasked")["outcome"] == "resumed"
    assert rig.send(near, rig.session("Third", "third"), "not there")["outcome"] == "held"


def test_a_folder_inside_ones_own_workspace_needs_nobody(start):
    rig = start()
    lead, folder = rig.session("Lead"), rig.workspace("main/packages/api")

    opened = create(rig, lead, "API", folder)
    rig.idle()

    worker = opened["session_id"]
    assert opened["outcome"] == "started"
    assert rig.query("SELECT workspace, cwd FROM sessions WHERE id = ?", worker) == [
        (str(rig.workspace("main")), str(folder))
    ]
    assert {rig.send(worker, lead, text, "context")["outcome"] for text in ("one", "two")} == {"parked"}
    assert create(rig, lead, "API", rig.workspace("main/packages/web"))["session_id"] != worker


def test_trusted_workspaces_write_to_each_other_unasked(start, tmp_path):
    rig = start(main(trustedWorkspaces=[str(tmp_path / "home/work/team")]))
    first, second = rig.session("A", "team/a"), rig.session("B", "team/b")
    outsider, wide = rig.session("C", "teams"), rig.session("D", "team/b", Rights.FULL_ACCESS)

    outcomes = [rig.send(*pair, "hi")["outcome"] for pair in ((first, second), (first, outsider), (outsider, second))]

    assert outcomes == ["started", "held", "held"]
    assert rig.send(first, wide, "rights still count")["outcome"] == "held"
