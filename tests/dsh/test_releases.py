"""Newer DSH releases, imitated on the real runtime, and releases that lack something."""

import json

import pytest

from session_messaging import patch_path
from session_messaging.testing import Call, until
from tests.cli.support import cli
from tests.coordination.support import ON, claim
from tests.imitations import FOLDER, without
from tests.support import listed, refused


@pytest.fixture
def imitate(monkeypatch):
    return lambda release: monkeypatch.setenv("SESSION_MESSAGING_DSH_PATCH", str(FOLDER / f"{release}.yml"))


def test_the_imitations_break_what_the_releases_break(start_dsh, imitate):
    imitate("0.2.3")
    rig = start_dsh()

    assert rig.js("return typeof ctx.get('sessionController').agents.selectForNextRequest") == "undefined"
    assert rig.js("return typeof ctx.get('profileContext').overlays") == "undefined"
    assert rig.js("return ctx.tools.get('session_send_message').description") == "DSH's own."
    with pytest.raises(RuntimeError, match='"root"'):
        rig.js("return ctx.root")
    with pytest.raises(RuntimeError, match="calls is not iterable"):
        rig.js("return ctx.tools.execute({ name: 'session_list', arguments: {} })")


@pytest.mark.parametrize("release", ["0.2.2", "0.2.3"])
def test_list_send_and_create_lose_nothing_over_a_kill(start_dsh, imitate, release):
    imitate(release)
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    rig.send(sender, recipient, "before the kill")
    opened = rig.call(sender, "session_create", title="C", message="a job").value["session_id"]

    rig.kill()
    rig.model.resume()
    rig.start()

    assert until(lambda: rig.received(recipient)) == ["before the kill"]
    assert until(lambda: rig.received(opened)) == ["a job"]
    assert rig.events(opened, "model/selection")
    assert sorted(listed(rig, sender)) == ["B", "C"]
    assert rig.page("health")["troubles"] == []


def test_agents_get_our_send_tool_when_dsh_registers_its_own_first(start_dsh, imitate):
    imitate("0.2.3")
    rig = start_dsh(installed=True)
    sender, recipient = rig.session("A"), rig.session("B")
    rig.model.script = lambda step: "delegate" in step.text and Call("subagent", description="help", prompt="assist")

    def offered():
        return rig.js("return ctx.tools.get('session_send_message', ctx.agents.get(a.id)).description", id=sender)

    assert rig.send(sender, recipient, "hello")["outcome"] == "started"
    [tool] = [tool for tool in rig.model.steps[0].request["tools"] if tool["name"] == "session_send_message"]
    assert tool["description"] == offered() != "DSH's own."
    rig.prompt(sender, "delegate")
    [helper] = until(lambda: [step for step in rig.model.steps if "assist" in step.text])
    assert not [name for name in helper.tools if name.startswith("session_")]
    rig.configure({"session-messaging": None})
    assert offered() == "DSH's own."


def test_agents_get_our_send_tool_when_dsh_registers_its_own_later(start_dsh, tmp_path):
    (tmp_path / "own.mjs").write_text(
        """export const inject = ['tools', 'sessionMessaging']
        const output = { schema: { type: 'object' }, render: () => [] }, parameters = { type: 'object' }
        export const apply = ctx => ctx.tools.register({ name: 'session_send_message', parameters, output })"""
    )
    own = tmp_path / "own.yml"
    own.write_text(json.dumps([{"insert": [{"id": "own", "name": (tmp_path / "own.mjs").as_uri()}]}]))
    rig = start_dsh(patches=[patch_path(), own])

    assert rig.send(rig.session("A"), rig.session("B"), "hello")["outcome"] == "started"


def test_claims_bind_every_file_tool_and_follow_a_move(start_dsh, imitate):
    imitate("0.2.3")
    rig = start_dsh(ON)  # Under --patch, so this row is on only if the overlay's file is understood.
    holder, other, folder = rig.session("后端"), rig.session("前端"), rig.workspace("main/api")
    (folder / "old.py").write_text("kept")
    claim(rig, holder, "api")

    for change in ({"write": "api/new.py"}, {"write": "free.py", "delete": "api/old.py"}):
        with refused("claimed", "后端"):
            rig.call(other, "apply_patch", **change)
    assert [path.name for path in folder.parent.rglob("*.py")] == ["old.py"]
    rig.call(holder, "apply_patch", delete="api/old.py")
    assert not list(folder.iterdir())

    rig.call(other, "working_directory", cd="api")
    with refused("claimed", '"api/x.py"'):
        claim(rig, other, "x.py")


def test_an_overlay_file_is_reloaded_and_one_that_does_not_parse_stops_messaging(start_dsh, imitate, tmp_path):
    imitate("0.2.3")
    (overlay := tmp_path / "overlay.yml").write_text("[]")
    rig = start_dsh({"team": {}}, patches=[patch_path(), overlay])
    session = rig.session("A")
    rig.call(session, "session_card")

    overlay.write_text("- {id: session-messaging-team, disabled: true}")
    until(lambda: not rig.js("return Boolean(ctx.tools.get('session_card'))"))
    overlay.write_text("- {id: session-messaging, config: {crossWorkspace: false")
    until(lambda: rig.page("health")["troubles"])
    with refused("invalid_config", "overlay.yml"):
        rig.call(session, "session_list")


def test_the_settings_form_knows_a_computed_value(start_dsh, imitate, tmp_path):
    imitate("0.2.3")
    (tmp_path / "home").mkdir()
    (tmp_path / "home/cordis.patch.yml").write_text("- {id: session-messaging, config: {maxHops: !!js 2 + 2}}")
    rig = start_dsh(installed=True)
    rig.call(rig.session("A"), "session_list")

    form = rig.page("form", row="session-messaging")

    assert [field["key"] for field in form["fields"] if field["computed"]] == ["maxHops"]
    assert form["errors"] == {}


def test_a_side_chat_is_no_member(start_dsh, imitate):
    imitate("0.2.3")
    rig = start_dsh()
    session = rig.session("A")
    rig.js("await ctx.get('sessionController').create(a)", sessionId="side-1", cwd=str(rig.workspace("main")))
    rig.prompt("side-1", "hello")

    [step] = until(lambda: rig.model.seen("side-1"))

    assert not [name for name in step.tools if name.startswith("session_")]
    assert listed(rig, session) == {}
    with refused("subagent", "side chat"):
        rig.send(session, "side-1", "hello")


def test_without_a_way_to_open_sessions_none_is_made_and_the_rest_works(start_dsh, tmp_path):
    rig = start_dsh(patches=without(tmp_path, "approval", "overrideOf"))
    sender, recipient = rig.session("A"), rig.session("B")

    with refused("unsupported", "Opening sessions", "approval.overrideOf", "Upgrade"):
        rig.call(sender, "session_create", title="C", message="a job")

    assert rig.js("return ctx.agents.list().length") == 2
    assert rig.send(sender, recipient, "hello")["outcome"] == "started"
    [lack] = rig.page("health")["troubles"]
    assert lack["title"] == {"en": "Opening sessions", "zh": "新建会话"}
    rig.quit()
    report = cli("doctor", "--home", rig.home, "--patch", patch_path(), status=1).output
    assert "When DSH last ran the plugin: Opening sessions does not work" in report


def test_no_message_is_accepted_for_a_host_that_cannot_deliver(start_dsh, start_embedded, tmp_path):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    earlier = rig.send(sender, recipient, "accepted earlier")["message_id"]
    rig.quit()
    rig.model.resume()
    rig.patches = without(tmp_path, "agent", "followup")
    rig.start()
    program = start_embedded()
    outsider = program.session("Program")

    with refused("unsupported", "Sending and receiving", "agent.followup"):
        rig.send(sender, recipient, "from DSH")
    with refused("unsupported", "agent.followup"):
        program.send(outsider, recipient, "from another process")
    assert sorted(listed(rig, sender)) == ["B", "Program"]
    assert rig.state(earlier) != "failed"

    rig.quit()
    rig.patches = [patch_path()]
    rig.start()
    assert until(lambda: rig.received(recipient)) == ["accepted earlier"]
    assert program.send(outsider, recipient, "works again")["message_id"]


def test_without_a_way_to_resume_only_loaded_sessions_take_mail(start_dsh, tmp_path):
    rig = start_dsh()
    stored = rig.session("Stored")
    rig.quit()
    rig.patches = without(tmp_path, "sessionController", "resolveAgent")
    rig.start()
    sender, live = rig.session("A"), rig.session("B")

    with refused("unsupported", "Waking stored sessions"):
        rig.send(sender, stored, "hello")
    assert rig.send(sender, live, "hello")["outcome"] == "started"


def test_without_a_list_the_sessions_that_are_known_stay(start_dsh, tmp_path):
    rig = start_dsh()
    sender, stored = rig.session("A"), rig.session("Stored")
    rig.idle()
    rig.quit()
    rig.patches = without(tmp_path, "sessionController", "list")
    rig.start()

    assert rig.send(sender, stored, "hello")["outcome"] == "resumed"
    assert [lack["title"]["en"] for lack in rig.page("health")["troubles"]] == ["Listing stored sessions"]


def test_a_break_that_no_check_foresaw_is_an_error_and_not_a_queued_message(start_dsh):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.js("ctx.agents.get(a.id).steer = message => message.parts.length", id=recipient)

    with refused("unsupported", "reading 'length'", "Upgrade"):
        rig.send(sender, recipient, "hello")
