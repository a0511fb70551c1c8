"""What is particular to DSH's sessions: sub-agents, forks, presets, edits and prompts."""

import sqlite3
from contextlib import closing, suppress

import pytest

from session_messaging import Rights
from session_messaging.messaging.outbox import ATTEMPT_PAUSES
from session_messaging.testing import Call, until
from tests.cli.support import cli
from tests.support import listed, main, python_children, refused

CONTROL = "const control = ctx.get('sessionController');"


def test_sub_agents_neither_see_nor_call_our_tools_even_if_they_came_first(start_dsh):
    rig = start_dsh({"session-messaging": None})
    parent = rig.session("Parent")
    rig.model.scripts[parent] = lambda step: (
        "delegate" in step.text and Call("subagent", description="help", prompt="be a helper")
    )
    switched_on = []

    def helper_script(step):
        if step.result is None:
            until(lambda: switched_on)
            return Call("session_send_message", session_id=parent, message="from a sub-agent")
        return None

    rig.model.script = helper_script
    rig.prompt(parent, "delegate")
    existing = until(lambda: [step.session for step in rig.model.steps if step.session != parent])[0]
    rig.configure({})
    switched_on.append(True)
    rig.idle()
    rig.prompt(parent, "delegate again")
    rig.idle()

    steps = [step for step in rig.model.steps if step.session != parent]
    assert len({step.session for step in steps}) == 2
    assert not [name for step in steps for name in step.tools if name.startswith("session_")]
    assert [step.result.startswith("Error") for step in steps if step.result] == [True, True]
    assert rig.query("SELECT count(*) FROM messages") == [(0,)]
    assert listed(rig, parent) == {}
    with refused("subagent"):
        rig.send(parent, existing, "hi")


def test_a_new_session_has_its_creators_model_preset_and_permissions(start_dsh):
    rig = start_dsh()
    default = rig.js("return ctx.get('agentDefaultModel').currentSelection()")
    model = default | {"model": "deepseek-v4-pro", "reasoningEffort": "low"}
    creator, preset = rig.js(
        CONTROL
        + """const presets = ctx.get('agentPresets'), usual = (await presets.resolve()).id
        const agentPreset = (await presets.list()).map(({ id }) => id).find(id => id !== usual && id !== 'ptc')
        const workspace = await ctx.get('workspaceRegistry').create(a.cwd)
        const agent = ctx.agents.get((await control.create({ workspaceId: workspace.id, agentPreset })).sessionId)
        control.agents.selectForNextRequest(agent, a.model)
        ctx.get('permissionPresets').set(agent.session, 'read-only')
        return [agent.id, agentPreset]""",
        cwd=str(rig.workspace("main")),
        model=model,
    )
    rig.prompt(creator, "hello")
    rig.idle()

    opened = rig.call(creator, "session_create", title="新会话", message="begin", reply=False).value["session_id"]
    rig.idle()
    rig.restart()
    rig.send(creator, opened, "again")
    rig.idle()

    first, *others = [step for step in rig.model.steps if step.session in (creator, opened)]
    assert first.request["model"] == "deepseek-v4-pro"
    assert [(step.tools, step.request["model"]) for step in others] == [(first.tools, "deepseek-v4-pro")] * 2
    kinds = [event["type"] for event in rig.events(opened)]
    assert kinds.index("session/title") < kinds.index("turn/start")
    assert rig.js(
        """const agent = ctx.agents.get(a.id)
        return [ctx.get('agentPresets').composedPreset(agent.ctx), ctx.get('permissionPresets').current(agent.session),
                agent.session.requestHeader().config.reasoningEffort, ctx.get('agentDefaultModel').currentSelection(),
                ctx.get('workspaceRegistry').list()[0].sessionIds.includes(a.id)]""",
        id=opened,
    ) == [preset, "read-only", "low", default, True]


@pytest.mark.parametrize("event", ["session/created", "session/title", "model/selection", "turn/start"])
def test_a_create_that_is_killed_leaves_one_session_with_one_message(start_dsh, event):
    rig = start_dsh()
    creator = rig.session("Lead", rights=Rights.READ_ONLY)
    rig.js(
        """const die = () => process.kill(process.pid, 'SIGKILL')
        if (a.event === 'session/created') ctx.on(a.event, () => void setTimeout(die, 20))
        else ctx.on('session/event', (log, { type }) => type === a.event && ctx.sessions.flush(log).then(die))""",
        event=event,
    )
    with suppress(ConnectionError):
        rig.call(creator, "session_create", title="New", message="first")
    rig.dsh.process.wait(30)

    rig.restart()

    [(opened,)] = rig.query("SELECT id FROM sessions WHERE creator = ?", creator)
    until(lambda: rig.query("SELECT state FROM messages WHERE kind = 'create'") == [("read",)])
    rig.idle()
    assert rig.received(opened) == ["first"]
    sessions = rig.js(CONTROL + "return (await control.list({})).items.map(({ projections }) => projections.values)")
    assert sorted((each["title"], each["permissions"]["currentValue"]) for each in sessions) == [
        ("Lead", "read-only"),
        ("New", "read-only"),
    ]


def test_a_persons_edit_and_promotion_survive_a_quit(start_dsh):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    edited, promoted = (rig.send(sender, recipient, body, "queue")["message_id"] for body in ("rough", "urgent"))

    rig.update_queue(recipient, edited, {"kind": "edit", "content": [{"type": "text", "text": "polished"}]})
    rig.update_queue(recipient, promoted, {"kind": "steer"})
    rig.restart()
    rig.model.resume(recipient)

    until(lambda: rig.state(edited) == rig.state(promoted) == "read")
    assert sorted(rig.received(recipient)) == ["polished", "urgent"]
    logged = cli("log", "--home", rig.home, "--grep", "polished").output
    assert all(words in logged for words in ("edited", "A person changed it to: polished", "It was sent as: rough"))
    assert rig.notices(sender) == []


def test_a_fork_is_an_ordinary_session_that_inherits_no_mail_and_no_authority(start_dsh):
    rig = start_dsh()
    sender, origin = rig.session("A"), rig.session("B")
    rig.send(sender, origin, "only for the origin", "context")
    last = rig.events(origin)[-1]["seq"]
    fork = rig.js(
        CONTROL + "return (await control.fork({ sessionId: a.id, atSeq: a.last })).sessionId", id=origin, last=last
    )

    rig.send(origin, fork, "hello, fork")
    rig.idle()
    rig.send(fork, origin, "hello, origin")
    rig.idle()

    assert rig.received(fork) == ["hello, fork"]
    assert rig.received(origin) == ["only for the origin", "hello, origin"]
    [relay] = [entry for entry in rig.history(fork) if entry.role == "relay"]
    assert (relay.source["senderSessionId"], relay.source["sender"]) == (f"peer:{origin}", origin)


def test_sessions_from_before_the_plugin_are_listed_and_blank_ones_are_not(start_dsh):
    rig = start_dsh({"session-messaging": None})
    me, old = rig.session("Me"), rig.session("旧会话", rights=Rights.FULL_ACCESS)
    rig.archive(rig.session("Archived"))
    rig.quit()
    rig.patch.write_text("[]")
    rig.start()
    rig.js(CONTROL + "await control.create({ cwd: a.cwd })", cwd=str(rig.workspace("main")))

    assert {title: row["status"] for title, row in listed(rig, me).items()} == {"旧会话": "stored"}
    assert rig.send(me, old, "half an emoji: \ud83d")["outcome"] == "held"
    assert rig.query("SELECT body FROM messages") == [("half an emoji: \ufffd",)]


def test_a_reload_does_not_disturb_a_session_that_we_resumed(start_dsh):
    rig = start_dsh(installed=True)
    sender, recipient = rig.session("A"), rig.session("B")
    rig.restart()
    rig.model.pause(recipient)
    rig.send(sender, recipient, "work")
    until(lambda: rig.model.seen(recipient, "work"))
    [child] = python_children(rig)

    rig.configure({"session-messaging": None})
    rig.configure({})
    rig.model.resume(recipient)
    rig.idle()

    assert python_children(rig) != [child]
    assert [event["data"]["reason"]["kind"] for event in rig.events(recipient, "turn/end")] == ["completed"] * 2


def test_a_message_that_always_fails_is_retried_with_pauses_and_ends_as_failed(start_dsh):
    rig = start_dsh()
    sender, recipient = rig.session("A"), rig.session("B")
    rig.js("ctx.agents.get(a.id).ctx.on('agent/request', () => { throw new Error('no model') })", id=recipient)

    message = rig.send(sender, recipient, "doomed")["message_id"]

    until(lambda: len(rig.events(recipient, "turn/end")) == 1 + 3)
    first, second, third = (event["time"] / 1000 for event in rig.events(recipient, "turn/end")[1:4])
    assert (second - first >= ATTEMPT_PAUSES[0], third - second >= ATTEMPT_PAUSES[1]) == (True, True)
    with closing(sqlite3.connect(rig.home / "session-messaging/messages.db")) as store, store:
        store.execute("UPDATE messages SET attempts = ?", (len(ATTEMPT_PAUSES),))  # In place of five minutes.
    [notice] = until(lambda: rig.notices(sender))
    assert "every attempt to deliver it failed" in notice
    assert rig.state(message) == "failed"


def test_the_creator_is_told_when_an_opened_session_stalls_on_a_person(start_dsh):
    rig = start_dsh()
    creator = rig.session("Lead", rights=Rights.READ_ONLY)
    escalation = {"sandbox_permissions": "workspace-write", "justification": "to write the file"}
    rig.model.script = lambda step: (
        "write it" in step.text and step.session != creator and Call("write", file_path="x", content="x", **escalation)
    )

    rig.call(creator, "session_create", title="Writer", message="write it")

    [notice] = until(lambda: rig.notices(creator))
    assert "is waiting for a person" in notice
    assert "| waiting for a person |" in rig.call(creator, "session_list").text


def test_a_persons_answer_covers_what_the_question_showed(start_dsh):
    rig = start_dsh(main(inbound="hold"))
    sender, recipient = rig.session("A"), rig.session("B")
    rig.js(
        """globalThis.asked = []
        const hear = request => new Promise(answer => asked.push({ request, answer }))
        ctx.on('user-questions/request', hear, { prepend: true })"""
    )

    rig.send(sender, recipient, "one ``` ![x](y)")
    until(lambda: rig.js("return asked.length"))
    rig.send(sender, recipient, "two")
    rig.idle()

    [(where, question)] = rig.js("return asked.map(({ request }) => [request.agent.id, request.questions[0]])")
    assert (where, question["detail"][:9]) == (sender, "````text\n")
    assert question["detail"].endswith("\n\none ``` ![x](y)\n````")
    assert '"two"' in rig.command(sender, "/messages")["text"]
    rig.js("asked[0].answer({ answers: [{ id: 'allow', selected: [a.label] }] })", label="Allow / 允许")
    second = until(lambda: rig.js("return asked[1]?.request.questions[0].detail"))
    rig.idle()
    assert "\n\ntwo\n" in second
    assert rig.received(recipient) == ["one ``` ![x](y)"]


def test_a_session_opened_in_a_subfolder_starts_there(start_dsh):
    rig = start_dsh()
    lead, folder = rig.session("Lead"), rig.workspace("main/子目录")
    rig.model.script = lambda step: step.relays and Call("write", file_path="f.txt", content="here")

    rig.call(lead, "session_create", title="Sub", message="write f.txt", workspace=str(folder))

    assert until(lambda: list(rig.home.rglob("f.txt"))) == [folder / "f.txt"]
    assert rig.js("return ctx.get('workspaceRegistry').list().length") == 1
