from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.support import TRUSTING, listed, main, refused
from tests.third_party.small_host.rig import SmallRig


def create(rig, creator, title, **more):
    return rig.call(creator, "session_create", title=title, message=f"work on {title}", reply=False, **more).value


def test_a_new_session_has_its_title_and_rights_but_not_its_creators_conversation(start):
    rig = start()
    creator = rig.session("Lead", rights=Rights.READ_ONLY)
    rig.prompt(creator, "a private remark")
    rig.idle()

    opened = create(rig, creator, "写 CHANGELOG")
    assert create(rig, creator, "写 CHANGELOG") == opened | {"repeat": True}

    rig.idle()
    session = opened["session_id"]
    assert opened["outcome"] == "started"
    assert [(entry.role, entry.body) for entry in rig.history(session)] == [
        ("relay", "work on 写 CHANGELOG"),
        ("agent", ""),
    ]
    assert "a private remark" not in str(rig.model.seen(session)[0].request)
    assert list(listed(rig, creator)) == ["写 CHANGELOG"]
    assert rig.query("SELECT rights FROM sessions WHERE id = ?", session) == [(Rights.READ_ONLY,)]


def test_the_budget_covers_a_chain_and_survives_a_restart(start):
    rig = start(main(createLimit=3))
    root, other = rig.session("Root"), rig.session("Other")
    rig.model.script = lambda step: (
        step.relays and Call("session_create", title="Next", message="open another", reply=False)
    )

    create(rig, root, "First")
    until(lambda: [step for step in rig.model.steps if "create_limit" in (step.result or "")])
    rig.idle()
    rig.model.script = lambda step: None
    rig.restart()

    assert rig.query("SELECT count(*) FROM sessions WHERE creator IS NOT NULL") == [(3,)]
    with refused("create_limit", "retry in 23h"):
        create(rig, root, "One more")
    assert create(rig, other, "Its own budget")["outcome"] == "started"


def test_an_unknown_workspace_needs_a_persons_yes(start):
    rig = start(TRUSTING)
    creator, _ = rig.session("Lead"), rig.session("Neighbour", "known")

    assert create(rig, creator, "Known", workspace=str(rig.workspace("known")))["outcome"] == "started"
    allowed = create(rig, creator, "Allowed", workspace=str(rig.workspace("new")))
    denied = create(rig, creator, "Denied", workspace=str(rig.workspace("newer")))
    assert (allowed["outcome"], denied["outcome"]) == ("held", "held")
    assert set(listed(rig, creator, all_workspaces=True)) == {"Neighbour", "Known"}

    rig.decide(creator, allowed["message_id"], allow=True)
    rig.decide(creator, denied["message_id"], allow=False)

    until(lambda: rig.model.seen(allowed["session_id"], "work on Allowed"))
    assert listed(rig, creator, all_workspaces=True)["Allowed"]["workspace"] == str(rig.workspace("new"))
    assert rig.query("SELECT 1 FROM sessions WHERE id = ?", denied["session_id"]) == []


def test_bad_titles_and_workspaces_open_nothing(start):
    rig = start()
    creator = rig.session("Lead")

    for title in ("", " \n\u200b"):
        with refused("bad_title"):
            create(rig, creator, title)
    for workspace in ("relative", str(rig.home / "missing"), "/\0"):
        with refused("bad_workspace"):
            create(rig, creator, "New", workspace=workspace)
    with refused("too_large"):
        rig.call(creator, "session_create", title="New", message="x" * 70_000)

    assert rig.query("SELECT count(*) FROM sessions") == [(1,)]


def test_another_sessions_mail_does_not_open_a_session_that_is_held(start):
    rig = start(TRUSTING)
    creator, other = rig.session("Lead"), rig.session("Other")
    held = create(rig, creator, "Elsewhere", workspace=str(rig.workspace("new")))

    receipt = rig.send(other, held["session_id"], "get going")
    rig.idle()
    assert (receipt["outcome"], rig.model.seen(held["session_id"])) == ("queued", [])

    rig.decide(creator, held["message_id"], allow=True)
    until(lambda: rig.state(receipt["message_id"]) == "read")
    assert rig.received(held["session_id"]) == ["work on Elsewhere", "get going"]


def test_rights_only_narrow_and_a_host_refuses_what_it_cannot_do(start):
    rig = start()
    creator = rig.session("Lead")

    with refused("wider_rights", "read-only or workspace-write"):
        create(rig, creator, "Wider", rights="full-access")
    assert create(rig, creator, "Same", rights="workspace-write")["outcome"] == "started"
    if isinstance(rig, SmallRig):
        for option, value in {"rights": "read-only", "model": "any", "worktree": True}.items():
            with refused("unsupported", f"Leave out {option}"):
                create(rig, creator, "Other", **{option: value})
    else:
        narrower = create(rig, creator, "Same", rights="read-only")["session_id"]
        rig.idle()
        assert rig.query("SELECT rights FROM sessions WHERE id = ?", narrower) == [(Rights.READ_ONLY,)]
