"""A DSH home that an earlier release was killed in opens whole. `record.py` shows what is in it."""

import json
import re
from collections import Counter

import pytest

from session_messaging.testing import Call, until
from tests.cli.support import cli, logged
from tests.formats import snapshot
from tests.hapi.space import Agent
from tests.support import listed, refused
from tests.tasks.team import diligent

TASKS = {
    "t1": "done",
    "t2": "failed",
    "t3": "blocked",
    "t4": "cancelled",
    "t5": "blocked",
    "t6": "running",
    "t7": "queued",
    "t8": "queued",
    "t9": "awaiting-approval",
}
FROM_PEER = [f"from the peer: 第{number}条" for number in range(6)]


def message(rig, body):
    [(key,)] = rig.query("SELECT id FROM messages WHERE body = ?", body)
    return key


def tasks(rig):
    return {task["id"]: task["state"] for task in logged(rig, "--tasks")}


def with_phrase(texts, phrase):
    return [text for text in texts if phrase in text]


def relays(rig, session):
    return [entry.body for entry in rig.history(session) if entry.role == "relay"]


def finish_tasks(step):
    if "Carry on" in step.text and "Task t6: 登录接口" in json.dumps(step.request, ensure_ascii=False):
        return Call("session_report", status="done", summary="接口好了。")
    return diligent(step)


def start_with_worker_busy(home):
    """The running task stays as it was stored."""
    home.rig.model.pause(home.ids["Worker"])
    home.rig.start()
    until(lambda: home.rig.model.seen(home.ids["Worker"]))


def release_everything(home):
    """Do all that a person must do before the stored mail is read."""
    rig, ids = home.rig, home.ids
    for (key,) in rig.query("SELECT min(id) FROM messages WHERE state = 'held' GROUP BY sender, recipient"):
        [(sender, recipient)] = rig.query("SELECT sender, recipient FROM messages WHERE id = ?", key)
        rig.decide(sender if recipient == ids["新同事"] else recipient, key, allow=True)
    home.peer.decide(ids["Guarded"].removesuffix("@peer"), message(home.peer, "to the peer: held there"), allow=True)
    rig.prompt(ids["Stopped"], "Go on.")


@pytest.mark.parametrize("first_start", ["every row", "the main row alone"])
def test_every_message_is_read_once_and_a_failed_one_never(home, first_start):
    rig, ids = home.rig, home.ids
    stored = rig.query("SELECT id, recipient, state, body FROM messages ORDER BY seq")
    assert {state for _, _, state, _ in stored} == {"held", "queued", "parked", "delivered", "read", "failed"}
    here = {key for (key,) in rig.query("SELECT id FROM sessions WHERE machine IS NULL")}
    local = [(key, recipient, state, body) for key, recipient, state, body in stored if recipient in here]
    rig.model.script = finish_tasks
    if first_start == "the main row alone":
        rig.patch.write_text("[]")
        rig.start()
        until(lambda: rig.received(ids["Locked"]))
        rig.idle()
        rig.configure(home.rows)
    else:
        rig.start()
    rig.idle()

    release_everything(home)
    until(lambda: all(rig.state(key) in ("read", "failed") for key, *_ in local), 60)
    rig.idle()
    rig.restart()
    rig.idle()

    read = Counter((session, body) for session in here for body in relays(rig, session))
    counts = {body: read[recipient, body] for _, recipient, _, body in local}
    assert counts == {body: 0 if state == "failed" else 1 for _, _, state, body in local}
    assert with_phrase(rig.received(ids["Busy"]), "delivered: 第") == ["delivered: 第一", "delivered: 第二"]
    assert len(rig.resumptions(ids["Expert"])) == 1


def test_held_and_parked_mail_waits_for_a_person(home):
    rig, ids = home.rig, home.ids
    lead, wide = ids["组长"], ids["Wide"]
    rig.model.script = finish_tasks
    rig.start()
    until(lambda: rig.received(ids["Locked"]))
    rig.idle()
    assert rig.received(wide) == []
    assert rig.received(ids["Stopped"]) == ["read: its turn was stopped"]
    assert "新同事" not in listed(rig, lead, all_workspaces=True)

    rig.decide(wide, message(rig, "held: to be refused"), allow=False)
    rig.decide(lead, message(rig, "held: for rights 权限"), allow=True)
    rig.decide(lead, message(rig, "held: a new workspace"), allow=True)
    rig.prompt(ids["Stopped"], "Go on.")
    rig.prompt(ids["审阅者"], "Any news?")
    until(lambda: "新同事" in listed(rig, lead, all_workspaces=True))
    rig.idle()

    assert rig.received(wide) == ["held: for rights 权限", "held: behind it"]
    assert rig.received(ids["新同事"]) == ["held: a new workspace"]
    assert listed(rig, lead, all_workspaces=True)["新同事"]["workspace"] == str(rig.workspace("new"))
    assert rig.received(ids["Stopped"])[1:] == ["parked: by the Stop", "parked: 背景资料"]
    [notice] = with_phrase(rig.notices(ids["审阅者"]), "held: to be refused")
    assert "a person refused it" in notice


def test_interrupted_turns_and_open_questions_are_followed_up(home):
    rig, ids = home.rig, home.ids
    lead, reviewer = ids["组长"], ids["审阅者"]
    rig.model.script = finish_tasks
    rig.start()
    until(lambda: rig.notices(ids["Asker"]) and with_phrase(rig.notices(reviewer), "几点？"))
    rig.idle()

    # The old format does not say whether a person wrote in the turn that carries on, so its words stay there.
    [no_answer] = with_phrase(relays(rig, ids["Asker"]), 'No answer from "Expert"')
    assert "working for someone else" in no_answer
    assert len(with_phrase(rig.notices(reviewer), "几点？")) == 1
    assert with_phrase(rig.notices(lead), "read: its turn is in progress") == []
    assert len(rig.resumptions(ids["Busy"])) == 1
    assert len(with_phrase(rig.notices(ids["Reader"]), "no verdict")) == 1
    # What had been followed up before the kill is not followed up again.
    assert len(with_phrase(rig.notices(lead), "no verdict")) == 2
    assert len(with_phrase(rig.notices(lead), "No answer from")) == 1
    assert len(with_phrase(rig.notices(lead), "read: its turn was interrupted")) == 1

    rig.call(reviewer, "session_verdict", verdict="confirmed", rationale="Checked.")
    rig.call(ids["Busy"], "session_verdict", verdict="declined", rationale="No time.")
    rig.call(ids["Reader"], "session_reply", message="收到。", message_id=message(rig, "read: 还没有回复"))
    until(lambda: "收到。" in rig.received(lead))
    rig.idle()

    assert "confirmed" in with_phrase(rig.received(lead), "The cache is safe.")[0]
    assert "declined" in with_phrase(rig.received(ids["Reader"]), "The index is used.")[0]


def test_the_board_is_whole_and_its_queues_go_on(home):
    rig, ids = home.rig, home.ids
    lead, worker = ids["组长"], ids["Worker"]
    rig.model.script = finish_tasks
    start_with_worker_busy(home)

    assert tasks(rig) == TASKS
    board = rig.call(lead, "session_board").text
    assert all(title in board for title in ("Filed", "Doomed", "Orphan", "Dropped", "Stuck", "登录接口", "Afterwards"))
    assert "需要密钥。" in rig.call(lead, "session_board", task_id="t5").text
    assert "已归档。" in rig.call(lead, "session_inbox").text

    rig.model.resume()
    rig.decide(ids["Wide"], message(rig, "Task t9: Deploy\n\n请完成。"), allow=True)
    rig.call(ids["审阅者"], "session_report", status="done", summary="Found the key.")
    added = rig.call(lead, "session_task", to=["@后端"], title="New", message="Do it.", after=["t1", "t8"])
    done = dict.fromkeys(("t5", "t6", "t7", "t8", "t9", "t10"), "done")
    until(lambda: tasks(rig) == TASKS | done)
    rig.idle()

    assert added.value["tasks"][0]["task_id"] == "t10"
    assert re.findall(r"(?m)^Task (t\d+):", "\n".join(rig.received(worker))) == ["t1", "t2", "t6", "t7", "t10"]
    reports = re.findall(r'(?m)^Task (t\d+) ".*" done', "\n".join(rig.received(lead)))
    assert sorted(reports) == ["t10", "t5", "t6", "t7", "t8"]
    assert len(with_phrase(rig.received(ids["Reader"]), 'Task t9 "Deploy" done')) == 1


def test_cards_claims_statuses_and_decisions_still_count(home):
    rig, ids = home.rig, home.ids
    lead, reader, worker = ids["组长"], ids["Reader"], ids["Worker"]
    start_with_worker_busy(home)

    assert "Archived" not in listed(rig, lead)
    assert list(listed(rig, lead, query="Builds the API")) == ["Worker"]
    sessions = rig.call(lead, "session_list").text
    assert all(phrase in sessions for phrase in ("后端", "正在写接口", "Needs the API"))
    assert "Sent to 2 of 2" in rig.call(lead, "session_broadcast", to=["#服务"], message="大家好").text
    with refused("alias_taken"):
        rig.call(lead, "session_card", alias="docs")
    with refused("claimed", "重写登录"):
        rig.call(lead, "session_claim", resource="api/x.py")
    with refused("claimed", "Worker"):
        rig.call(lead, "session_claim", resource="发布", topic=True)
    in_force = rig.call(lead, "session_decisions", about="api/x.py").text
    assert "令牌一小时后过期。" in in_force and "Tokens last a day." not in in_force
    assert "Tokens last a day." in rig.call(lead, "session_decisions", history=True).text
    assert "d3" in rig.call(lead, "session_decide", statement="Tokens last a minute.", supersedes="d2").text

    rig.call(worker, "session_status", state="done", summary="Finished")

    until(lambda: with_phrase(rig.notices(reader), 'No longer claimed: "api/login.py"'))
    until(lambda: with_phrase(rig.notices(reader), "no longer blocked"))


def test_mail_between_machines_goes_on_in_both_directions(home):
    rig, peer, ids = home.rig, home.peer, home.ids
    far, guarded = (ids[title].removesuffix("@peer") for title in ("远程", "Guarded"))
    rig.model.script = finish_tasks
    rig.start()

    rig.send(ids["组长"], ids["远程"], "to the peer: new")
    rig.decide(ids["Wide"], message(rig, "from the peer: held"), allow=True)
    peer.decide(guarded, message(peer, "to the peer: held there"), allow=True)

    # Each sender learns that all of its mail was read.
    unread = "SELECT 1 FROM messages WHERE instr(body, ?) = 1 AND state != 'read'"
    until(lambda: not rig.query(unread, "to the peer") and not peer.query(unread, "from the peer"), 60)
    rig.idle()
    sent = ["read", "read, and not confirmed", "未发出", "new"]
    assert with_phrase(peer.received(far), "to the peer") == [f"to the peer: {text}" for text in sent]
    assert peer.received(guarded) == ["to the peer: held there"]
    assert with_phrase(rig.received(ids["Busy"]), "from the peer") == FROM_PEER
    assert with_phrase(rig.received(ids["Reader"]), "from the peer") == ["from the peer: not taken"]
    assert rig.received(ids["Wide"]) == ["from the peer: held"]


def test_mail_through_the_hub_goes_on_in_both_directions(home):
    rig, space, ids = home.rig, home.space, home.ids
    sessions_before = len(space.request("GET", "/api/sessions")["sessions"])
    rig.model.script = finish_tasks
    agent = Agent(space, ids["Codex"])
    rig.start()
    agent.beat()

    until(lambda: rig.state(message(rig, "hub: not posted")) == "delivered")
    agent.tell("messages-consumed", localIds=[row["localId"] for row in space.rows(agent.id)])
    space.write(space.published("Reader"), "from the hub: new")

    until(lambda: not rig.query("SELECT 1 FROM messages WHERE recipient = ? AND state != 'read'", agent.id), 90)
    until(lambda: "from the hub: new" in rig.received(ids["Reader"]))
    rig.idle()
    on_hub = "\n".join(row["content"]["content"]["text"] for row in space.rows(agent.id))
    posted = re.findall(r"(?m)^hub: (.*)$", on_hub)
    assert posted == ["taken", "posted 已发出", "not posted"]
    from_hub = ["from the hub: read", "from the hub: 还在那里", "from the hub: new"]
    assert with_phrase(rig.received(ids["Reader"]), "from the hub") == from_hub
    assert with_phrase(rig.received(ids["Busy"]), "from the hub") == ["from the hub: delivered"]
    assert len(space.request("GET", "/api/sessions")["sessions"]) == sessions_before


@pytest.mark.parametrize("moment", ["before the upgrade", "after the upgrade"])
def test_the_commands_work_on_the_store(home, moment):
    rig = home.rig
    stored = dict(rig.query("SELECT id, body FROM messages"))
    if moment == "after the upgrade":
        start_with_worker_busy(home)
        rig.quit()
    versions = rig.query("SELECT * FROM versions")

    assert stored.items() <= {each["id"]: each["body"] for each in logged(rig, "-n", 0)}.items()
    assert "held: for rights 权限" in cli("log", "--home", rig.home, "--state", "held", "--session", "Wide").stdout
    assert tasks(rig) == TASKS
    export = cli("log", "--home", rig.home, "--markdown").stdout
    assert "queued: 排队" in export and "登录接口" in export
    report = json.loads(cli("report", "--home", rig.home, "--json").stdout)
    assert (report["collisions"], report["refutations"]) == (2, 1)
    patches = [f"--patch={patch}" for patch in snapshot.PATCHES]
    assert "is sound" in cli("doctor", "--home", rig.home, *patches).stdout
    assert rig.query("SELECT * FROM versions") == versions


@pytest.mark.parametrize("moment", ["before the upgrade", "after the upgrade"])
def test_purge_takes_only_what_is_over(home, moment):
    rig, ids = home.rig, home.ids
    if moment == "after the upgrade":
        start_with_worker_busy(home)
        rig.quit()
        rig.model.resume()
    unread = rig.query("SELECT id FROM messages WHERE settled IS NULL")

    cli("purge", "--home", rig.home, "--yes")

    assert set(unread) <= set(rig.query("SELECT id FROM messages"))
    assert not {"failed: refused", "read: its turn failed"} & {each["body"] for each in logged(rig, "-n", 0)}
    # The report on t1 is unread, and t3 comes after t2.
    assert tasks(rig) == {key: state for key, state in TASKS.items() if key != "t4"}

    rig.model.script = finish_tasks
    rig.start()
    until(lambda: tasks(rig)["t7"] == tasks(rig)["t8"] == "done")
    until(lambda: "from the hub: 还在那里" in rig.received(ids["Reader"]))
    rig.idle()
    assert rig.received(ids["Reader"]).count("from the hub: read") == 1
    assert rig.received(ids["Locked"]) == ["queued: 排队"]
    assert len(with_phrase(rig.notices(ids["Asker"]), "No answer from")) == 1
    assert "已归档。" in rig.call(ids["组长"], "session_inbox").text
