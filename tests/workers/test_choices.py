"""The model and the rights of a new session."""

import json

import pytest

from session_messaging import Messaging, Rights, declared_tools
from session_messaging.messaging.choices import choose_model
from session_messaging.testing import until
from tests.support import need, refused
from tests.workers.support import shell


def create(rig, creator, title="Worker", **more):
    return rig.call(creator, "session_create", title=title, message="go", **more).value["session_id"]


def model_of(rig, session):
    return until(lambda: rig.model.seen(session))[-1].request["model"]


def test_the_default_tools_keep_to_their_budget():
    definitions = [tool.definition for tool in declared_tools(Messaging)]
    assert len(json.dumps(definitions, separators=(",", ":"), ensure_ascii=False).encode()) <= 2000


def test_a_model_is_named_with_or_without_its_provider():
    models = ["one/small", "one/large", "two/large", "two/maker/Tiny"]

    assert [choose_model(name, models) for name in ("one/large", " SMALL ", "tiny")] == [
        "one/large",
        "one/small",
        "two/maker/Tiny",
    ]
    with refused("bad_model", "More than one", "one/large", "two/large") as caught:
        choose_model("large", models)
    assert "small" not in caught.value.text
    with refused("bad_model", *models):
        choose_model("all", models)
    with refused("bad_model", "Choose from: p/model-70,", "the nearest of 100"):
        choose_model("p/modle-70", [f"p/model-{number}" for number in range(100)])


@pytest.mark.parametrize("profile", ["web", "sdk"])
def test_dsh_runs_the_chosen_model_after_a_restart_too_and_changes_no_other(start_dsh, profile):
    rig = start_dsh(profile=profile)
    lead = rig.session("Lead")
    usual = model_of(rig, lead)
    with refused("bad_model", usual, "deepseek-v4-pro"):
        create(rig, lead, model="gpt-nothing")

    chosen = create(rig, lead, model="deepseek-v4-pro")
    assert model_of(rig, chosen) == "deepseek-v4-pro" != usual
    assert model_of(rig, create(rig, lead)) == usual

    rig.idle()
    rig.restart()
    later = rig.session("Later")
    rig.send(later, chosen, "again")
    assert until(lambda: rig.model.seen(chosen, "again"))[0].request["model"] == "deepseek-v4-pro"
    assert model_of(rig, later) == usual


def test_narrowing_on_dsh_binds_the_shell_and_keeps_the_creators_approval_policy(start_dsh):
    need("bwrap")
    rig = start_dsh()
    never_asks, asks = rig.session("Free", rights=Rights.FULL_ACCESS), rig.session("Usual")

    def permissions(session):
        last = {event["type"]: event["data"] for event in rig.events(session, "sandbox/mode", "approval/policy")}
        return last["sandbox/mode"]["mode"], last["approval/policy"]["policy"]

    writer, reader = create(rig, never_asks, rights="workspace-write"), create(rig, asks, rights="read-only")
    rig.idle()
    rig.restart()

    assert [permissions(writer), permissions(reader)] == [("workspace-write", "never"), ("read-only", "ask")]
    assert "Read-only file system" in shell(rig, reader, "touch file")
    assert not (rig.workspace("main") / "file").exists()
    with refused("wider_rights"):
        create(rig, writer, rights="full-access")


def test_a_dsh_profile_with_no_presets_does_not_pretend_to_narrow(start_dsh):
    rig = start_dsh(profile="sdk-minimal")
    lead = rig.js(
        """const meta = { cwd: a.cwd }, agentOptions = { provider: 'deepseek-official', model: 'deepseek-flash' }
        return (await ctx.agents.create({ sessionId: 'lead', meta, agentOptions })).agent.id""",
        cwd=str(rig.workspace("main")),
    )
    with refused("unsupported", "no permission presets"):
        create(rig, lead, rights="read-only")


def test_auto_review_is_not_full_access(start_embedded):
    rig = start_embedded()
    with refused("wider_rights", "read-only or workspace-write"):
        create(rig, rig.session("Lead", rights=Rights.AUTO), rights="full-access")
